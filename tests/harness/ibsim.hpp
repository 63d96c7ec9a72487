// Debian's fabric simulator, with a generated fabric.
#pragma once

#include <optional>

#include "harness/process.hpp"

namespace lab {

// Each leaf has 18 hosts and 18 cables to the spines, which are half as many: 100 leaves make 7,200 ports.
// The leaves are Quantum-2 switches.
std::string fat_tree(size_t leaf_count = 100);
// Three levels. Each pod has 18 leaves, 18 spines and 324 hosts, and adds 1,944 ports.
std::string fat_tree_of_pods(size_t pods);
// One host, and switches of 250 ports that are all cabled to each other.
std::string mesh_of_switches(size_t switches);

class SimulatedFabric {
 public:
  // Returns once OpenSM has routed it. That goes on running on the first host, and sweeps only when told to.
  explicit SimulatedFabric(const std::string& topology, std::string_view opensm_flags = "");

  // A command for ibsim's console, such as Unlink "host3".
  void console(std::string_view command) const;
  void set_counter(std::string_view node, size_t port, std::string_view counter, uint64_t value) const;
  // Whatever was in either port is unplugged first.
  void plug(std::string_view node, int port, std::string_view to, int its_port) const;
  void route() const;
  void stop_manager() const;
  // In place of the one that runs.
  void start_manager(std::string_view opensm_flags = "") const;
  // The command for another OpenSM, on that host.
  std::string manager_on(std::string_view host, std::string_view opensm_flags) const;
  pid_t manager_pid() const { return manager_ ? manager_->pid() : 0; }

  // The command, made to run on the fabric's first host.
  std::string attach(std::string_view command) const;
  Result run(std::string_view command) const { return run_command(attach(command)); }
  std::string must(std::string_view command) const { return output_of(attach(command)); }
  // In the folder where commands run.
  std::string file(std::string_view name) const { return files_ / name; }

 private:
  std::string environment() const;

  void await_sweep(size_t sweeps_before) const;
  size_t sweeps() const { return occurrences(read_text(files_ / "opensm.log"), "SUBNET UP"); }

  TempDir files_;
  Process simulator_;
  mutable std::optional<Process> manager_;
  mutable size_t failed_sweeps_ = 0;
};

}  // namespace lab

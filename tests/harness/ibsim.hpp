// Debian's fabric simulator, with a generated fabric.
#pragma once

#include "harness/process.hpp"

namespace lab {

// Each leaf has 18 hosts and 18 cables to the spines, which are half as many: 100 leaves make 7,200 ports.
// The leaves are Quantum-2 switches.
std::string fat_tree(size_t leaf_count = 100);
// One host, and switches of 250 ports that are all cabled to each other.
std::string mesh_of_switches(size_t switches);

class SimulatedFabric {
 public:
  // Returns once OpenSM has routed it.
  explicit SimulatedFabric(const std::string& topology);

  // A command for ibsim's console, such as Unlink "host3".
  void console(std::string_view command) const;
  void set_counter(std::string_view node, size_t port, std::string_view counter, uint64_t value) const;
  // Whatever was in either port is unplugged first.
  void plug(std::string_view node, int port, std::string_view to, int its_port) const;
  void route() const;

  // The command, made to run on the fabric's first host.
  std::string attach(std::string_view command) const;
  Result run(std::string_view command) const { return run_command(attach(command)); }
  std::string must(std::string_view command) const { return output_of(attach(command)); }
  // In the folder where commands run.
  std::string file(std::string_view name) const { return files_ / name; }

 private:
  std::string environment() const;

  TempDir files_;
  Process simulator_;
};

}  // namespace lab

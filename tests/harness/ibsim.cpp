#include "harness/ibsim.hpp"

#include <csignal>
#include <fstream>
#include <vector>

namespace lab {
namespace {

constexpr size_t kHostsPerLeaf = 18;

std::string cable(size_t port, std::string_view kind, size_t number, size_t its_port) {
  return fmt::format("[{}] \"{}{}\"[{}]\n", port, kind, number, its_port);
}

std::string simulator_arguments(const TempDir& files, const std::string& topology) {
  write_text(files / "topology", topology);
  lab::must("mkfifo {}", files / "console");
  return fmt::format("--start -N 9000 -S 1200 -P 80000 {} <>{}", files / "topology", files / "console");
}

std::string opensm_command(std::string_view log, std::string_view flags) {
  return fmt::format(R"(sh -c 'export LD_PRELOAD={}/tests/libopensm_host.so:$LD_PRELOAD; exec "$@"' - )"
                     "/usr/sbin/opensm --config opensm.conf -f {} {}",
                     PMAD_BUILD_DIR, log, flags);
}

}  // namespace

std::string fat_tree(size_t leaf_count) {
  std::string text;
  std::vector<std::string> leaves(leaf_count);
  std::vector<std::string> spines(leaf_count / 2);
  for (size_t host = 0; host < leaves.size() * kHostsPerLeaf; ++host) {
    const size_t leaf = host / kHostsPerLeaf;
    const size_t down = 1 + (host % kHostsPerLeaf);
    const size_t up = down + kHostsPerLeaf;
    const size_t spine = host % spines.size();
    const size_t spine_port = 1 + (host / spines.size());
    text += fmt::format("Hca 1 \"host{}\"\n{}\n", host, cable(1, "leaf", leaf, down));
    leaves[leaf] += cable(down, "host", host, 1) + cable(up, "spine", spine, spine_port);
    spines[spine] += cable(spine_port, "leaf", leaf, up);
  }
  for (size_t spine = 0; spine < spines.size(); ++spine)
    text += fmt::format("Switch 36 \"spine{}\"\n{}\n", spine, spines[spine]);
  for (size_t leaf = 0; leaf < leaves.size(); ++leaf)
    text += fmt::format("vendid=0x2c9\ndevid=0xd2f2\nSwitch 36 \"leaf{}\"\n{}\n", leaf, leaves[leaf]);
  return text;
}

std::string fat_tree_of_pods(size_t pods) {
  constexpr size_t kHalf = kHostsPerLeaf;
  std::string text;
  std::vector<std::string> leaves(pods * kHalf);
  std::vector<std::string> spines(pods * kHalf);
  std::vector<std::string> cores(kHalf * kHalf);
  // There are as many cables on each level as there are hosts.
  for (size_t host = 0; host < leaves.size() * kHalf; ++host) {
    const size_t leaf = host / kHalf;
    const size_t pod = leaf / kHalf;
    const size_t down = 1 + (host % kHalf);
    const size_t spine = (pod * kHalf) + (host % kHalf);
    const size_t spine_port = 1 + (leaf % kHalf);
    const size_t core = (host % kHalf * kHalf) + (leaf % kHalf);
    text += fmt::format("Hca 1 \"host{}\"\n{}\n", host, cable(1, "leaf", leaf, down));
    leaves[leaf] += cable(down, "host", host, 1) + cable(down + kHalf, "spine", spine, spine_port);
    spines[spine] +=
        cable(spine_port, "leaf", leaf, down + kHalf) + cable(spine_port + kHalf, "core", core, pod + 1);
    cores[core] += cable(pod + 1, "spine", spine, spine_port + kHalf);
  }
  for (size_t number = 0; number < leaves.size(); ++number)
    text += fmt::format("Switch 36 \"leaf{0}\"\n{1}\nSwitch 36 \"spine{0}\"\n{2}\n", number, leaves[number],
                        spines[number]);
  for (size_t core = 0; core < cores.size(); ++core)
    text += fmt::format("Switch {} \"core{}\"\n{}\n", pods, core, cores[core]);
  return text;
}

std::string mesh_of_switches(size_t switches) {
  constexpr size_t kHalf = 125;
  std::string text = "Hca 1 \"host0\"\n" + cable(1, "switch", 0, (2 * kHalf) + 1);
  for (size_t number = 0; number < switches; ++number) {
    text += fmt::format("\nSwitch {} \"switch{}\"\n", (2 * kHalf) + (number == 0 ? 1 : 0), number);
    for (size_t step = 1; step <= kHalf; ++step) {
      text += cable(step, "switch", (number + step) % switches, kHalf + step);
      text += cable(kHalf + step, "switch", (number + switches - step) % switches, step);
    }
    if (number == 0) text += cable((2 * kHalf) + 1, "host", 0, 1);
  }
  return text;
}

SimulatedFabric::SimulatedFabric(const std::string& topology, std::string_view opensm_flags)
    : simulator_(
          fmt::format("{} stdbuf -oL ibsim {}", environment(), simulator_arguments(files_, topology))) {
  if (!eventually([&] { return occurrences(simulator_.out(), "sim> ") > 0; }, 120s)) {
    throw std::runtime_error("ibsim did not start:\n" + simulator_.out() + simulator_.err());
  }
  write_text(files_ / "opensm.conf", "sweep_on_trap FALSE\nsweep_interval 0\nforce_log_flush TRUE\n");
  write_text(files_ / "opensm.log", "");
  start_manager(opensm_flags);
}

void SimulatedFabric::console(std::string_view command) const {
  const size_t prompts = occurrences(simulator_.out(), "sim> ");
  std::ofstream(files_ / "console") << command << '\n';
  if (!eventually([&] { return occurrences(simulator_.out(), "sim> ") > prompts; }, 30s)) {
    throw std::runtime_error("ibsim's console does not answer:\n" + simulator_.out());
  }
}

void SimulatedFabric::set_counter(std::string_view node, size_t port, std::string_view counter,
                                  uint64_t value) const {
  const bool is_traffic = counter.ends_with("Data");
  console(fmt::format("PerformanceSet \"{}\"[{}] PortCounters{}.{}={}", node, port,
                      is_traffic ? "Extended" : "", counter, value));
}

void SimulatedFabric::plug(std::string_view node, int port, std::string_view to, int its_port) const {
  console(fmt::format(R"(Unlink "{}"[{}])", node, port));
  console(fmt::format(R"(Unlink "{}"[{}])", to, its_port));
  console(fmt::format(R"(Link "{}"[{}] "{}"[{}])", node, port, to, its_port));
}

void SimulatedFabric::route() const {
  const size_t before = sweeps();
  if (!manager_) throw std::runtime_error("no OpenSM runs");
  manager_->signal(SIGHUP);
  await_sweep(before);
}

void SimulatedFabric::stop_manager() const {
  if (manager_) manager_->stop(SIGTERM);
  manager_.reset();
}

void SimulatedFabric::start_manager(std::string_view opensm_flags) const {
  stop_manager();
  const size_t before = sweeps();
  manager_.emplace(attach(opensm_command("opensm.log", opensm_flags)));
  await_sweep(before);
}

std::string SimulatedFabric::manager_on(std::string_view host, std::string_view opensm_flags) const {
  return attach(fmt::format("env SIM_HOST='{}' {}", host, opensm_command("other.log", opensm_flags)));
}

// A sweep that meets a moved cable can end with errors. OpenSM leaves that to its timer, which is off here.
void SimulatedFabric::await_sweep(size_t sweeps_before) const {
  const auto failures = [&] {
    return occurrences(read_text(files_ / "opensm.log"), "Errors during initialization");
  };
  const auto is_over = [&] {
    if (!manager_ || !manager_->running()) return true;
    for (; failed_sweeps_ < failures(); ++failed_sweeps_) manager_->signal(SIGHUP);
    return sweeps() > sweeps_before;
  };
  eventually(is_over, 240s);
  if (sweeps() == sweeps_before)
    throw std::runtime_error("OpenSM did not route the fabric:\n" + read_text(files_ / "opensm.log"));
}

// Its sockets are abstract, so the folder's name keeps two runs apart.
std::string SimulatedFabric::environment() const {
  return fmt::format("env -C {0} IBSIM_SOCKNAME={0} OSM_TMP_DIR={0} OSM_CACHE_DIR={0}",
                     files_.path().string());
}

std::string SimulatedFabric::attach(std::string_view command) const {
  return fmt::format("{} ibsim-run {}", environment(), command);
}

}  // namespace lab

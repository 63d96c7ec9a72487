#include "harness/ibsim.hpp"

#include <vector>

namespace lab {
namespace {

constexpr size_t kLeaves = 100;
constexpr size_t kSpines = 50;
constexpr size_t kHostsPerLeaf = 18;

std::string fat_tree() {
  std::string hosts;
  std::vector<std::string> leaves(kLeaves);
  std::vector<std::string> spines(kSpines);
  const auto cable = [](size_t port, std::string_view kind, size_t number, size_t its_port) {
    return fmt::format("[{}] \"{}{}\"[{}]\n", port, kind, number, its_port);
  };
  for (size_t host = 0; host < kLeaves * kHostsPerLeaf; ++host) {
    const size_t leaf = host / kHostsPerLeaf;
    const size_t down = 1 + (host % kHostsPerLeaf);
    const size_t up = down + kHostsPerLeaf;
    const size_t spine = host % kSpines;
    const size_t spine_port = 1 + (host / kSpines);
    hosts += fmt::format("Hca 1 \"host{}\"\n{}\n", host, cable(1, "leaf", leaf, down));
    leaves[leaf] += cable(down, "host", host, 1) + cable(up, "spine", spine, spine_port);
    spines[spine] += cable(spine_port, "leaf", leaf, up);
  }
  for (size_t leaf = 0; leaf < kLeaves; ++leaf)
    hosts += fmt::format("Switch 36 \"leaf{}\"\n{}\n", leaf, leaves[leaf]);
  for (size_t spine = 0; spine < kSpines; ++spine)
    hosts += fmt::format("Switch 36 \"spine{}\"\n{}\n", spine, spines[spine]);
  return hosts;
}

std::string written_topology(const TempDir& files) {
  write_text(files / "topology", fat_tree());
  return files / "topology";
}

}  // namespace

SimulatedFatTree::SimulatedFatTree()
    : simulator_(fmt::format("{} stdbuf -oL ibsim --start --no-console {}", environment(),
                             written_topology(files_))) {
  if (!eventually([&] { return occurrences(simulator_.out(), "simulator ready") > 0; }, 30s)) {
    throw std::runtime_error("ibsim did not start:\n" + simulator_.out() + simulator_.err());
  }
  output_of(attach("timeout 120 /usr/sbin/opensm --once --config /dev/null -f opensm.log"));
  output_of(attach("/usr/sbin/ibnetdiscover --cache " + cache()));
}

// Its sockets are abstract, so the folder's name keeps two runs apart.
std::string SimulatedFatTree::environment() const {
  return fmt::format("env -C {0} IBSIM_SOCKNAME={0} OSM_TMP_DIR={0} OSM_CACHE_DIR={0}",
                     files_.path().string());
}

std::string SimulatedFatTree::attach(std::string_view command) const {
  return fmt::format("{} ibsim-run {}", environment(), command);
}

}  // namespace lab

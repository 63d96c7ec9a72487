// pmactl sweep --phy on ibsim, beside mstlink on a sample of the same ports.
#include "bench/figures.hpp"
#include "harness/simulated_cables.hpp"

int main() try {
  using namespace lab;
  constexpr int kLeaves = 42;
  constexpr int kPorts = kLeaves * 72;
  const std::string mstlink = mstlink_command();
  const SimulatedCables cables(kLeaves);
  int sampled = 0;
  const auto theirs = [&] {
    ++sampled;
    const int lid = cables.lid_of(fmt::format("leaf{}", 5 * sampled));
    return seconds_of(
        [&] { cables.must(fmt::format("{} -d lid-{} -p {} -m -c", mstlink, lid, 5 * sampled)); });
  };
  const auto ours = [&] {
    return seconds_of([&] {
      const std::string report = cables.must("pmactl sweep --phy -t 10000");
      if (occurrences(report, fmt::format("read at {0} of {0} cable ends", kPorts)) != 1)
        throw std::runtime_error(report);
    });
  };
  const Interleaved seconds(7, {{"theirs", theirs}, {"ours", ours}});
  print_row("`sweep --phy` of 3,024 ports on ibsim, against `mstlink` for each",
            "{:.0f}x as fast ({:.2f} s, against {:.2f} s for each of 7 sampled ports)",
            kPorts * seconds.median_ratio("theirs", "ours"), seconds.median_of("ours"),
            seconds.median_of("theirs"));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

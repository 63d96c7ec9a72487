// How a sweep's time and memory grow with the fabric: fat trees of 3,888 to 46,656 ports on ibsim.
#include "bench/figures.hpp"
#include "harness/ibsim.hpp"

namespace lab {
namespace {

constexpr size_t kPortsOfAPod = 1944;
constexpr int kRuns = 3;

struct Cost {
  double seconds = 0;
  double megabytes = 0;
};

Cost cost_of(const SimulatedFabric& fabric, std::string_view flags) {
  std::vector<double> seconds;
  double kibibytes = 0;
  for (int run = 0; run < kRuns; ++run) {
    seconds.push_back(seconds_of(
        [&] { fabric.must(fmt::format("/usr/bin/time -f %M -o peak pmactl sweep --no-phy {}", flags)); }));
    kibibytes = std::max(kibibytes, std::stod(read_text(fabric.file("peak"))));
  }
  return {median(seconds), kibibytes * 1024 / 1e6};
}

std::string text_of(Cost cost) { return fmt::format("{:.2f} s, {:.0f} MB", cost.seconds, cost.megabytes); }

void measure(size_t pods) {
  const SimulatedFabric fabric(fat_tree_of_pods(pods));
  fabric.must("pmactl sweep --csv --all --output plan");
  const Cost plain = cost_of(fabric, "");
  const Cost planned = cost_of(fabric, "--plan plan");
  const Cost first = cost_of(fabric, "--record record");
  const Cost three = cost_of(fabric, "--record record -i 0.001 -c 3");
  print_row(std::to_string(pods * kPortsOfAPod), "{} | {} | {} | {}", text_of(plain), text_of(planned),
            text_of(first), text_of({(three.seconds - first.seconds) / 2, three.megabytes}));
}

}  // namespace
}  // namespace lab

int main() try {
  for (const size_t pods : {2, 6, 24}) lab::measure(pods);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

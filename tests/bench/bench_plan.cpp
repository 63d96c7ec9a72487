// What a plan adds to a sweep, on ibsim: a fat tree, or the fabric in a file from ibnetdiscover.
#include "bench/figures.hpp"
#include "harness/ibsim.hpp"

int main(int argc, char** argv) try {
  using namespace lab;
  const SimulatedFabric fabric(argc > 1 ? read_text(argv[1]) : fat_tree());
  write_text(fabric.file("ibnetdiscover"), fabric.must("/usr/sbin/ibnetdiscover"));
  fabric.must("pmactl sweep --csv --all --output table");
  const auto timed = [&](const std::string& flags) {
    return [&fabric, flags] { return seconds_of([&] { fabric.must("pmactl sweep" + flags); }); };
  };
  const Interleaved seconds(9, {{"none", timed("")},
                                {"ibnetdiscover", timed(" --plan ibnetdiscover")},
                                {"table", timed(" --plan table")}});
  for (const char* plan : {"ibnetdiscover", "table"}) {
    print_row(fmt::format("Sweep on ibsim with a plan ({})", plan),
              "{:.2f}x the time without ({:.2f} s against {:.2f} s)", seconds.median_ratio(plan, "none"),
              seconds.median_of(plan), seconds.median_of("none"));
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

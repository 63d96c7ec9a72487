// pmactl sweep beside ibqueryerrors: on ibsim, or with the argument `lab`, in a lab of 35 HCAs. Another
// argument is a file from ibnetdiscover, to simulate in place of the generated fat tree.
#include "bench/figures.hpp"
#include "harness/fabric.hpp"
#include "harness/ibsim.hpp"

namespace lab {
namespace {

using Attach = std::function<std::string(std::string)>;

// `status` is what the sweep must exit with.
void compare(std::string_view figure, int rounds, const Attach& attach, const std::string& flags,
             int status = 0) {
  const auto timed = [&](const std::string& program, std::optional<int> expected = {}) {
    return [=] {
      return seconds_of([&] {
        const Result result = run_command(attach(fmt::format("{} -t 1000 {}", program, flags)));
        if (expected && result.status != expected) throw std::runtime_error(result.err);
      });
    };
  };
  const Interleaved seconds(rounds, {{"errors", timed("/usr/sbin/ibqueryerrors --skip-sl")},
                                     {"links", timed("/usr/sbin/iblinkinfo")},
                                     {"ours", timed("pmactl sweep --skip-sl", status)}});
  const double beside_errors = seconds.median_ratio("errors", "ours");
  print_row(fmt::format("{}, against `ibqueryerrors`", figure), "{:.1f}x as fast ({:.2f} s against {:.2f} s)",
            beside_errors, seconds.median_of("ours"), seconds.median_of("errors"));
  print_row("- against that and `iblinkinfo`", "{:.1f}x as fast",
            beside_errors + seconds.median_ratio("links", "ours"));
}

void on_ibsim(std::string_view figure, const std::string& topology) {
  const SimulatedFabric fabric(topology);
  compare(figure, 9, [&](const std::string& command) { return fabric.attach(command); }, "");
}

void in_lab() {
  const Subnet subnet;
  wire("hca1", "driver_pma", 1);
  wire("sw0", "pma_delay_us", 2000);
  for (int hca = 0; hca < 35; ++hca) wire(fmt::format("hca{}", hca), "pma_delay_us", 2000);
  compare("Sweep of 35 HCAs that take 2 ms a request", 11, std::identity(), "-C hca0");
  for (int hca = 10; hca < 20; ++hca) wire(fmt::format("hca{}", hca), "drop_every", 1);
  compare("The same with ten silent", 3, std::identity(), "-C hca0", 3);
}

}  // namespace
}  // namespace lab

int main(int argc, char** argv) try {
  const std::string argument = argc > 1 ? argv[1] : "";
  if (argument == "lab") {
    lab::in_lab();
  } else if (argument.empty()) {
    lab::on_ibsim("Sweep of 7,200 ports on ibsim", lab::fat_tree());
  } else {
    lab::on_ibsim("Sweep of " + argument, lab::read_text(argument));
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

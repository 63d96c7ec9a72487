// pmactl sweep beside ibqueryerrors: on ibsim, or with the argument `lab`, in a lab of 35 HCAs.
#include "bench/figures.hpp"
#include "harness/fabric.hpp"
#include "harness/ibsim.hpp"

namespace lab {
namespace {

using Attach = std::function<std::string(std::string)>;

// `status` is what the sweep must exit with. Without --skip-sl, ibqueryerrors would also wait for the SA.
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
                                     {"ours", timed("pmactl sweep", status)}});
  const double beside_errors = seconds.median_ratio("errors", "ours");
  print_row(fmt::format("{}, against `ibqueryerrors`", figure), "{:.1f}x as fast ({:.2f} s against {:.2f} s)",
            beside_errors, seconds.median_of("ours"), seconds.median_of("errors"));
  print_row("- against that and `iblinkinfo`", "{:.1f}x as fast",
            beside_errors + seconds.median_ratio("links", "ours"));
}

void on_ibsim() {
  const SimulatedFabric fabric(fat_tree());
  compare(
      "Sweep of 7,200 ports on ibsim", 9, [&](const std::string& command) { return fabric.attach(command); },
      "");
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

int main(int argc, char** /*argv*/) try {
  argc > 1 ? lab::in_lab() : lab::on_ibsim();
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

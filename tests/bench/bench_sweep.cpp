// pmactl sweep beside ibqueryerrors: on ibsim, or with the argument `lab`, in a lab of 35 HCAs.
#include "bench/figures.hpp"
#include "harness/fabric.hpp"
#include "harness/ibsim.hpp"

namespace lab {
namespace {

using Attach = std::function<std::string(std::string)>;

// `status` is what the sweep must exit with. Without --skip-sl, ibqueryerrors would also wait for the SA.
void compare(std::string_view figure, std::string_view goal, int rounds, const Attach& attach,
             const std::string& flags, int status = 0) {
  const auto stock = [&] {
    run_command(attach("/usr/sbin/ibqueryerrors --counters --skip-sl -t 1000 " + flags));
  };
  const auto ours = [&] {
    const Result result = run_command(attach("pmactl sweep --all -t 1000 " + flags));
    if (result.status != status) throw std::runtime_error(result.err);
  };
  const Interleaved seconds(
      rounds, {{"stock", [&] { return seconds_of(stock); }}, {"ours", [&] { return seconds_of(ours); }}});
  print_row(figure, goal, "{:.2f} s: {:.1f}x as fast as {:.2f} s", seconds.median_of("ours"),
            seconds.median_ratio("stock", "ours"), seconds.median_of("stock"));
}

void on_ibsim() {
  const SimulatedFatTree fabric;
  const Attach attach = [&](const std::string& command) { return fabric.attach(command); };
  compare("Sweep of 7,200 ports on ibsim, from a cache", "2x ibqueryerrors", 9, attach,
          "--load-cache " + fabric.cache());
  compare("The same, with discovery", "", 9, attach, "");
}

void in_lab() {
  const Subnet subnet;
  const TempDir files;
  wire("hca1", "driver_pma", 1);
  wire("sw0", "pma_delay_us", 2000);
  for (int hca = 0; hca < 35; ++hca) wire(fmt::format("hca{}", hca), "pma_delay_us", 2000);
  must("ibnetdiscover -C hca0 --cache {}", files / "cache");
  const std::string flags = "-C hca0 --load-cache " + files / "cache";
  compare("Sweep of 35 HCAs that take 2 ms a request", "", 5, std::identity(), flags);
  wire("hca10", "drop_every", 1);
  compare("The same, with one silent", "", 3, std::identity(), flags, 3);
  for (int hca = 11; hca < 20; ++hca) wire(fmt::format("hca{}", hca), "drop_every", 1);
  compare("The same, with ten silent", "15x ibqueryerrors", 3, std::identity(), flags, 3);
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

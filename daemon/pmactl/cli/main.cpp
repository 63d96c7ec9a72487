#include <sstream>

#include "base/text.hpp"
#include "cli/flags.hpp"
#include "os/fd.hpp"

namespace pmad {
namespace {

constexpr int kExitNagiosUnknown = 3;

int run(int argc, char** argv) {
  CLI::App app("Reads InfiniBand and RoCE port counters, and controls pmad.", "pmactl");
  app.set_version_flag("--version", "pmactl " PMAD_VERSION);
  app.require_subcommand(1);
  app.footer("Examples:\n  pmactl sweep\n  pmactl -C mlx5_0/1 query\n  pmactl sweep --help");
  CommandLine line{app};
  app.add_option("--socket", line.daemon.socket, "The daemon's control socket")
      ->type_name("PATH")
      ->capture_default_str();
  add_local_port(app, line.send);
  add_timeout(app, line.send);
  add_local_commands(line);
  add_port_commands(line);
  add_fabric_commands(line);
  add_record_commands(line);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return 0;
    // To Nagios, 2 means critical.
    return std::count(argv, argv + argc, std::string_view("--nagios")) > 0 ? kExitNagiosUnknown : kExitUsage;
  }
  const int status = line.chosen();
  checked(std::fflush(stdout), "cannot write the output");
  return status;
}

}  // namespace
}  // namespace pmad

int main(int argc, char** argv) try { return pmad::run(argc, argv); } catch (const std::exception& error) {
  std::istringstream lines(error.what());
  for (std::string line; std::getline(lines, line);) std::cerr << "pmactl: " << pmad::printable(line) << '\n';
  return pmad::kExitFailure;
}

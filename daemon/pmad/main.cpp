#include <malloc.h>
#include <sys/prctl.h>

#include <CLI/CLI.hpp>

#include "base/text.hpp"
#include "config/keys.hpp"
#include "supervisor/config_fallback.hpp"
#include "supervisor/daemon.hpp"

namespace pmad {
namespace {

constexpr int kExitUsage = 2;
constexpr int kExitBadConfig = 78;  // EX_CONFIG, after which systemd does not try again

void add_flags(CLI::App& app, DaemonOptions& options) {
  app.footer(
      "Examples:\n"
      "  pmad --check-config             Check /etc/pmad/pmad.toml\n"
      "  pmad --port mlx5_0 --port rxe0  Serve these two devices only");
  app.set_version_flag("--version", "pmad " PMAD_VERSION);
  app.add_option("--config", options.config.file,
                 fmt::format("Read this file (default {})", kDefaultConfigFile))
      ->type_name("FILE");
  app.add_option_function<std::vector<std::string>>(
         "--port",
         [&](const std::vector<std::string>& texts) {
           for (const std::string& text : texts) {
             const auto pattern = PortPattern::parse(text);
             if (!pattern) {
               throw CLI::ValidationError(
                   "--port", fmt::format("\"{}\" is not {}", printable(text), PortPattern::kForms));
             }
             options.config.ports.push_back(*pattern);
           }
         },
         "Serve these ports only; repeatable. RoCE ports and virtual functions must be named")
      ->type_name("DEVICE[/N]");
  const std::string levels = fmt::to_string(fmt::join(kLogLevels, ", "));
  app.add_option_function<std::string>(
         "--log-level",
         [&options, levels](const std::string& text) {
           const auto level = parse_log_level(text);
           if (!level) throw CLI::ValidationError("--log-level", "must be one of " + levels);
           options.config.log_level = *level;
         },
         "One of " + levels)
      ->type_name("LEVEL");
  app.add_option("--state-dir", options.state_dir, "Keep totals and baselines here")
      ->type_name("DIR")
      ->capture_default_str();
  app.add_option("--memory-dir", options.memory_dir, "Keep events and what is expected of each port here")
      ->type_name("DIR")
      ->envname("STATE_DIRECTORY")
      ->capture_default_str();
  app.add_option("--socket", options.socket, "Listen for pmactl here")
      ->type_name("PATH")
      ->capture_default_str();
}

// Threads come and go with devices. By default glibc would keep an arena for each, with the buffer rings
// that it once held.
void keep_memory_flat() {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // or a thread's stack may cost a huge page
  mallopt(M_ARENA_MAX, 1);                // NOLINT(concurrency-mt-unsafe): no thread has started
  mallopt(M_MMAP_THRESHOLD, 32 * 1024);   // NOLINT(concurrency-mt-unsafe)
}

int run(int argc, char** argv) {
  CLI::App app("An InfiniBand performance management agent that serves port counters on a UD QP.", "pmad");
  DaemonOptions options;
  add_flags(app, options);
  bool check_only = false;
  app.add_flag("--check-config", check_only,
               "Check the configuration, print the effective settings and exit");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitUsage;
  }

  UmadFdStore registrations;
  Config config;
  std::string config_error;
  try {
    config = options.config.load();
  } catch (const std::runtime_error& error) {
    const std::vector<PortId> registered = registrations.registered_ports();
    if (check_only || registered.empty()) {
      fmt::print(stderr, "{}\n", error.what());
      return kExitBadConfig;
    }
    config = last_good_config(options.state_dir, registered);
    config_error = error.what();
  }
  if (check_only) {
    fmt::print("{}", format_config(config));
    return 0;
  }

  keep_memory_flat();
  Daemon::block_signals();
  set_log_level(config.top.log_level);
  Daemon(options, config, config_error, registrations).run();
  return 0;
}

}  // namespace
}  // namespace pmad

int main(int argc, char** argv) try { return pmad::run(argc, argv); } catch (const std::exception& error) {
  pmad::daemon_log()->critical("{}", error.what());
  return 1;
}

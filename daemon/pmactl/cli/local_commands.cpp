#include "cli/flags.hpp"
#include "health/health_commands.hpp"

namespace pmad {
namespace {

void add_text(CLI::App& app, const std::string& name, std::optional<std::string>& into,
              const std::string& type, const std::string& help) {
  app.add_option_function<std::string>(
         name, [&into](const std::string& text) { into = text; }, help)
      ->type_name(type);
}

void add_host_ports(CLI::App& app, HealthFlags& flags, std::string_view default_ports) {
  app.add_option("-C,--Ca", flags.ports,
                 fmt::format("These ports; repeatable, with globs (default: {})", default_ports))
      ->type_name("DEVICE[/PORT]")
      ->allow_extra_args(false);
}

void add_inquiry(CLI::App& app, HealthFlags& flags, std::string_view default_ports,
                 std::string_view default_since) {
  add_host_ports(app, flags, default_ports);
  add_text(app, "--since", flags.since, "WHEN",
           fmt::format("A span such as 90s, 15m or 7d, @EPOCH, or ISO 8601 (default: {})", default_since));
  add_text(app, "--until", flags.until, "WHEN", "The end of the window, in the same forms (default: now)");
}

void add_other_host(CLI::App& app, Options& options, HealthFlags& flags) {
  CLI::Option* target = add_target_name(app, options);
  target->description(
      "Ask pmad at this port of another host, named as for query; -C then names the local port");
  CLI::Option* devices =
      add_target_devices(app, options, "These ports of TARGET's host; repeatable, with globs");
  devices->needs(target);
  app.add_flag("--whole-host", flags.whole_host, "The ports of TARGET's host that it would choose itself")
      ->needs(target)
      ->excludes(devices);
  add_route(app, options);
}

void add_health_commands(CLI::App& app, Options& options, Run& chosen) {
  const auto flags = std::make_shared<HealthFlags>();
  CLI::App& check =
      add_command(app, chosen, "check", "Say whether this host's links are good, and were in a window",
                  [&options, flags] { return check_command(options, *flags); });
  add_inquiry(check, *flags, "the rails", "what is known of 15m");
  add_other_host(check, options, *flags);
  add_text(check, "--expect-rate", flags->expect_rate, "GBPS", "A slower link is unhealthy");
  add_text(check, "--threshold-file", flags->threshold_file, "FILE", "Thresholds, as for ibqueryerrors");
  add_suppress(check, options);
  check.add_flag("-v,--verbose", flags->verbose, "List every port and finding");
  check.add_flag("--unknown-fails", flags->unknown_fails, "Exit as for unhealthy if the verdict is unknown");
  CLI::Option* json = add_json(check, options);
  check.add_flag("--nagios", flags->nagios, "Exit statuses and performance data for Nagios")->excludes(json);
  check.footer(
      "Exits 0 if healthy or with warnings, 1 if unhealthy, and 2 if unknown.\n\nExamples:\n"
      "  pmactl check\n"
      "  pmactl check --since 2026-03-01T22:00 --until 2026-03-02T04:30\n"
      "  pmactl check node042 --device mlx5_3\n"
      "  pmactl check -v -C 'mlx5_[0-7]' --expect-rate 400 --since 2h");

  CLI::App& events = add_command(app, chosen, "events", "Show what has happened to this host's links",
                                 [&options, flags] { return events_command(options, *flags); });
  add_inquiry(events, *flags, "all", "all that is kept");
  add_other_host(events, options, *flags);
  events.add_flag("-f,--follow", flags->follow, "Keep printing new events")->excludes("--until");
  add_json(events, options);
  events.footer(
      "Examples:\n"
      "  pmactl events -C mlx5_0/1 --since 1d\n"
      "  pmactl events --follow --json");

  CLI::App& forget =
      add_command(app, chosen, "forget", "Accept this host's ports as they are, after a planned change",
                  [&options, flags] { return forget_command(options, *flags); });
  add_host_ports(forget, *flags, "all");
  forget.footer(
      "It needs root, and keeps the events.\n\nExamples:\n"
      "  pmactl forget\n"
      "  pmactl forget -C mlx5_3");
}

}  // namespace

void add_local_commands(CLI::App& app, Options& options, Run& chosen) {
  add_health_commands(app, options, chosen);
  add_json(add_command(app, chosen, "status", "Show what the daemon is doing",
                       [&] { return status_command(options); }),
           options);
  add_command(app, chosen, "reload", "Make the daemon read its configuration again",
              [&] { return reload_command(options); });

  CLI::App& doctor = add_command(
      app, chosen, "doctor", "Find who answers PerfMgt on each port, and what to mend",
      [&] { return options.target.empty() ? doctor_command(options) : remote_doctor_command(options); });
  add_target_name(doctor, options)
      ->description("Examine this port of another host from the wire, named as for query");
  add_local_port(doctor, options);
  add_route(doctor, options);
  add_json(doctor, options);
}

}  // namespace pmad

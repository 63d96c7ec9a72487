// The flags of check, events, forget, status, reload and doctor.
#include <fmt/format.h>

#include <string_view>

#include "cli/flags.hpp"
#include "health/health_commands.hpp"
#include "local/local_commands.hpp"

namespace pmad {
namespace {

void add_host_ports(CLI::App& app, InquiryOptions& options, std::string_view default_ports) {
  app.add_option("-C,--Ca", options.ports,
                 fmt::format("These ports; repeatable, with globs (default: {})", default_ports))
      ->type_name("DEVICE[/PORT]")
      ->allow_extra_args(false);
}

void add_inquiry(CLI::App& app, SendOptions& send, InquiryOptions& options, std::string_view default_ports,
                 std::string_view default_since) {
  add_host_ports(app, options, default_ports);
  add_text(app, "--since", options.since, "WHEN",
           fmt::format("A span such as 90s, 15m or 7d, @EPOCH, or ISO 8601 (default: {})", default_since));
  add_text(app, "--until", options.until, "WHEN", "The end of the window, in the same forms (default: now)");
  CLI::Option* target = add_target(app, options);
  target->description(
      "Ask pmad at this port of another host, named as for query; -C then names the local port");
  CLI::Option* devices =
      add_target_devices(app, options.target_devices, "These ports of TARGET's host; repeatable, with globs")
          ->needs(target);
  app.add_flag("--whole-host", options.whole_host, "The ports of TARGET's host that it would choose itself")
      ->needs(target)
      ->excludes(devices);
  add_route(app, send);
  add_json(app, options.json);
}

void add_check_flags(CLI::App& check, SendOptions& send, CheckOptions& options) {
  add_inquiry(check, send, options, "the rails", "what is known of 15m");
  add_text(check, "--expect-rate", options.expect_rate, "GBPS", "A slower link is unhealthy");
  add_text(check, "--threshold-file", options.threshold_file, "FILE", "Thresholds, as for ibqueryerrors");
  add_suppress(check, options.suppressed);
  check.add_flag("-v,--verbose", options.verbose, "List every port and finding");
  check.add_flag("--unknown-fails", options.unknown_fails, "Exit as for unhealthy if the verdict is unknown");
  check.add_flag("--nagios", options.nagios, "Exit statuses and performance data for Nagios")
      ->excludes("--json");
  add_examples(check,
               {"", "--since 2026-03-01T22:00 --until 2026-03-02T04:30", "node042 --device mlx5_3",
                "-v -C 'mlx5_[0-7]' --expect-rate 400 --since 2h"},
               "Exits 0 if healthy or with warnings, 1 if unhealthy, and 2 if unknown.");
}

void add_events_flags(CLI::App& events, SendOptions& send, EventsOptions& options) {
  add_inquiry(events, send, options, "all", "all that is kept");
  events.add_flag("-f,--follow", options.follow, "Keep printing new events")->excludes("--until");
  add_examples(events, {"-C mlx5_0/1 --since 1d", "--follow --json"});
}

void add_forget_flags(CLI::App& forget, InquiryOptions& options) {
  add_host_ports(forget, options, "all");
  add_examples(forget, {"", "-C mlx5_3"}, "It needs root, and keeps the events.");
}

void add_status_flags(CLI::App& status, StatusOptions& options) {
  add_json(status, options.json);
  add_examples(status, {"", "--json"});
}

int either_doctor(const DoctorOptions& options) {
  return options.target.empty() ? doctor_command(options) : remote_doctor_command(options);
}

void add_doctor_flags(CLI::App& doctor, SendOptions& send, DoctorOptions& options) {
  add_target(doctor, options)
      ->description("Examine this port of another host from the wire, named as for query");
  add_sending(doctor, send);
  add_vs_keys(doctor, options.vs_key_file);
  add_json(doctor, options.json);
  add_examples(doctor, {"", "-C mlx5_0/1", "node042"});
}

}  // namespace

void add_local_commands(CommandLine& line) {
  line.add("check", "Say whether this host's links are good, and were in a window", check_command,
           add_check_flags);
  line.add("events", "Show what has happened to this host's links", events_command, add_events_flags);
  line.add("forget", "Accept this host's ports as they are, after a planned change", forget_command,
           add_forget_flags);
  line.add("status", "Show what the daemon is doing", status_command, add_status_flags);
  line.add("reload", "Make the daemon read its configuration again", reload_command,
           [](CLI::App& reload, SocketOptions& /*options*/) { add_examples(reload, {""}); });
  line.add("doctor", "Find who answers PerfMgt on each port, and what to mend", either_doctor,
           add_doctor_flags);
}

}  // namespace pmad

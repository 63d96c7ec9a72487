// The flags of sweep, audit, route and cable.
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags.hpp"

namespace pmad {
namespace {

// `live_only` are the flags that make no sense without a fabric.
void add_round(CLI::App& app, SendOptions& send, RoundOptions& options,
               const std::vector<const char*>& live_only) {
  add_sending(app, send);
  add_thresholds(app, options.threshold_file);
  CLI::Option* from = add_file(app, "--from", options.from, "Read this saved sweep, in place of the fabric");
  for (const char* flag : live_only) from->excludes(flag);
}

void add_sweep_reading(CLI::App& sweep, SweepOptions& options) {
  add_repeating(sweep, options);
  sweep.add_flag("--skip-sl", options.skip_sl, "Send on SL 0, without asking the subnet manager for the SLs");
  add_file(sweep, "--load-cache", options.topology_cache,
           "Expect the cables in this `ibnetdiscover --cache`");
  add_file(sweep, "--since", options.since,
           "Show only what is new since this saved sweep, or output of --json");
  add_file(sweep, "--plan", options.plan,
           "Hold the cables against this table, saved sweep or output of ibnetdiscover");
  add_suppress(sweep, options.suppressed);
  sweep.add_flag("--no-fec,!--fec", options.no_fec, "Do not read FEC's counters");
  CLI::Option* check = sweep.add_flag(
      "--check", options.check, "Exit with 4 if there is a fault; through pmad, ask for each host's verdict");
  sweep
      .add_option("--window", options.verdict_window,
                  "The window of those verdicts, as `check --since` (default 15m)")
      ->type_name("WHEN")
      ->needs(check);
  add_choice<std::optional<AgentChoice>>(
      sweep, "--agent", options.agent, {{"pmad", AgentChoice::pmad}, {"standard", AgentChoice::standard}},
      "Read hosts through pmad where there is one (default: only with --hosts)");
  add_file(sweep, "--hosts", options.hosts, "Sweep the RoCE addresses, names and ranges in this file")
      ->excludes("--load-cache")
      ->excludes("--plan");
  sweep.add_flag("--phy", options.phy, "Also judge every cable's bit error rates and optics")
      ->excludes("--hosts");
  sweep.add_flag("--no-phy", options.no_phy, "Ask no device for its physical layer, even for a faulty cable")
      ->excludes("--phy");
  add_vs_keys(sweep, options.vs_key_file);
  sweep.add_flag("--clear-errors", options.clear_errors,
                 "After the report, clear every port's error counters");
}

void add_sweep_outputs(CLI::App& sweep, SweepOptions& options) {
  sweep.add_flag("-a,--all", options.all, "List every cable and every note");
  add_formats(sweep, options.format,
              {{OutputFormat::json, "Print JSON"},
               {OutputFormat::csv, "Print CSV; with --all, a plan of the fabric as it is"},
               {OutputFormat::prometheus, "Print Prometheus text"},
               {OutputFormat::html, "Print one page, with the findings and a map"}});
  add_file(sweep, "--output", options.output, "Replace this file after each round, instead of printing");
  sweep
      .add_option("--subnet", options.subnet,
                  "The subnet's name in metrics and in the record (default: the record's own name, or for "
                  "fabric.db the local port's)")
      ->type_name("NAME");
  CLI::Option* save =
      add_file(sweep, "--save", options.save, "Also write all that was read to this file, for --from");
  sweep.add_flag("--anonymize", options.anonymize, "Replace names, GUIDs and serial numbers in that file")
      ->needs(save);
  CLI::Option* record =
      add_file(sweep, "--record", options.record, "Keep the fabric's history in this file, and judge by it")
          ->excludes("--since")
          ->excludes("--clear-errors");
  add_number<uint32_t>(sweep, "--record-days", options.record_days, 1, 3650,
                       "How long history is kept (default 90)")
      ->needs(record);
  add_number<uint32_t>(sweep, "--record-size", options.record_megabytes, 1, 1'000'000,
                       "The record's greatest size in MB (default 2000)")
      ->needs(record);
}

void add_sweep_flags(CLI::App& sweep, SendOptions& send, SweepOptions& options) {
  add_sweep_reading(sweep, options);
  add_sweep_outputs(sweep, options);
  add_round(sweep, send, options,
            {"--interval", "--count", "--load-cache", "--agent", "--window", "--hosts", "--clear-errors",
             "--record"});
  add_examples(sweep, {"", "--save good.sweep", "--since good.sweep --check", "-i 10 -c 2",
                       "--agent pmad --check --window 2h", "--hosts roce-hosts", "--plan cables.csv --check",
                       "--html --output fabric.html", "--from good.sweep --all",
                       "-s PortRcvSwitchRelayErrors --clear-errors"});
}

void add_audit_flags(CLI::App& audit, SendOptions& send, AuditOptions& options) {
  audit.add_flag("-a,--all", options.all, "List every note");
  add_formats(audit, options.format,
              {{OutputFormat::json, "Print JSON"},
               {OutputFormat::prometheus, "Print Prometheus text"},
               {OutputFormat::html, "Print one page, with the findings and a map"}});
  add_file(audit, "--output", options.output, "Replace this file, instead of printing");
  audit.add_option("--subnet", options.subnet, "The subnet's name in metrics (default: the local port's)")
      ->type_name("NAME");
  add_vs_keys(audit, options.vs_key_file);
  add_round(audit, send, options, {});
  for (const char* flag : {"--qp", "--threshold-file"}) audit.remove_option(audit.get_option(flag));
  add_examples(audit, {"", "--from fabric.sweep", "--html --output audit.html"},
               "Exits 0 for no fault, 4 for a fault, and 3 if something could not be read.");
}

void add_route_flags(CLI::App& route, SendOptions& send, RouteOptions& options) {
  route.add_option("A", options.a, "A host, or a node's name, LID or GUID")->type_name("")->required();
  route.add_option("B", options.b, "The other end")->type_name("")->required();
  add_text(route, "--at", options.at, "WHEN", "From the record, as it was then (default: the live fabric)");
  add_records(route, options.records);
  add_round(route, send, options, {"--at", "--record"});
  add_formats(route, options.format, {{OutputFormat::json, "Print JSON"}});
  add_examples(route, {"gpu001 gpu064", "--at '2026-03-01 03:09' 'gpu001 mlx5_2' 412"});
}

void add_cable_flags(CLI::App& cable, SendOptions& send, CableOptions& options) {
  CLI::Option* target =
      add_target_text(cable, options.target, options.port,
                      "A LID, a GUID, a GID or a node's name; on RoCE, an interface of this host");
  cable.add_flag("-G,--Guid")->description("TARGET is a port GUID")->needs(target);
  add_number<uint8_t>(cable, "PORT", options.port, 1, 254, "Its port number, which a switch needs");
  add_seconds(cable, "-i,--interval", options.interval_s,
              "Read twice, and give the rates of the time between");
  add_vs_keys(cable, options.vs_key_file);
  add_number<uint8_t>(cable, "--plane", options.plane, 1, 15,
                      "Read one plane of an XDR adapter's port, and not all");
  add_round(cable, send, options, {"--interval", "--plane"});
  cable.remove_option(cable.get_option("--qp"));
  add_formats(cable, options.format, {{OutputFormat::json, "Print JSON"}});
  add_examples(cable, {"", "leaf-7 12", "-i 600 --json node042"});
}

}  // namespace

void add_fabric_commands(CommandLine& line) {
  line.add("sweep", "Find the subnet's bad cables", sweep_command, add_sweep_flags);
  line.add("audit", "Check the subnet's managers, routes, partitions and settings", audit_command,
           add_audit_flags);
  line.add("route", "Show the path each way between two nodes", route_command, add_route_flags);
  line.add("cable", "Show a cable's serial number, optics and bit error rates", cable_command,
           add_cable_flags);
}

}  // namespace pmad

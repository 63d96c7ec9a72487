#include "cli/flags.hpp"

namespace pmad {

void add_sweep_flags(CLI::App& sweep, Options& options) {
  add_sending(sweep, options);
  add_repeating(sweep, options);
  sweep.add_flag("--skip-sl", options.skip_sl, "Send on SL 0, without asking the subnet manager for the SLs");
  add_file(sweep, "--load-cache", options.topology_cache,
           "Expect the cables in this `ibnetdiscover --cache`");
  add_file(sweep, "--since", options.since, "Show only what is new since this output of --json");
  add_file(sweep, "--plan", options.plan, "Hold the cables against this table, or output of ibnetdiscover");
  add_file(sweep, "--threshold-file", options.threshold_file,
           "Counts that are no fault, as for ibqueryerrors");
  add_suppress(sweep, options);
  sweep.add_flag("--no-fec,!--fec", options.no_fec, "Do not read FEC's counters");
  CLI::Option* check = sweep.add_flag(
      "--check", options.check, "Exit with 4 if there is a fault; through pmad, ask for each host's verdict");
  sweep
      .add_option("--window", options.verdict_window,
                  "The window of those verdicts, as `check --since` (default 15m)")
      ->type_name("WHEN")
      ->needs(check);
  add_choice<std::optional<AgentChoice>>(
      sweep, "--agent", options.sweep_agent,
      {{"pmad", AgentChoice::pmad}, {"standard", AgentChoice::standard}},
      "Read hosts through pmad where there is one (default: only with --hosts)");
  add_file(sweep, "--hosts", options.hosts, "Sweep the RoCE addresses, names and ranges in this file");
  sweep.get_option("--hosts")->excludes("--load-cache")->excludes("--plan");
  sweep.add_flag("--clear-errors", options.clear_errors,
                 "After the report, clear every port's error counters");
  sweep.add_flag("-a,--all", options.all_ports, "List every cable and every note");
  CLI::Option* json = add_json(sweep, options);
  sweep.add_flag("--prometheus", options.prometheus, "Print Prometheus text")->excludes(json);
  sweep.add_flag("--csv", options.csv, "Print CSV; with --all, a plan of the fabric as it is")
      ->excludes(json)
      ->excludes("--prometheus");
  sweep.add_flag("--html", options.html, "Print one page, with the findings and a map")
      ->excludes(json)
      ->excludes("--prometheus")
      ->excludes("--csv");
  add_file(sweep, "--output", options.output, "Replace this file after each round, instead of printing");
}

}  // namespace pmad

#include "cli/record_commands.hpp"

#include "record/record_commands.hpp"

namespace pmad {
namespace {

CLI::Option* add_word(CLI::App& app, const std::string& name, std::optional<std::string>& into,
                      const std::string& type, const std::string& help) {
  return app.add_option_function<std::string>(
                name, [&into](const std::string& text) { into = text; }, help)
      ->type_name(type);
}

void add_recording(CLI::App& sweep, Options& options) {
  add_file(sweep, "--record", options.record, "Keep the fabric's history in this file, and judge by it");
  CLI::Option* record =
      sweep.get_option("--record")->excludes("--since")->excludes("--hosts")->excludes("--clear-errors");
  add_number<uint32_t>(sweep, "--record-days", options.record_days, 1, 3650,
                       "How long history is kept (default 90)")
      ->needs(record);
  add_number<uint32_t>(sweep, "--record-size", options.record_megabytes, 1, 1'000'000,
                       "The record's greatest size in MB (default 2000)")
      ->needs(record);
}

void add_record_file(CLI::App& app, RecordFlags& flags) {
  add_file(app, "--record", flags.file, "The record to read (default: that of pmad-sweep.service)");
}

CLI::Option* add_node_and_port(CLI::App& app, Options& options, RecordFlags& flags, const std::string& help) {
  CLI::Option* node = add_word(app, "NODE", flags.node, "", help);
  add_number<uint8_t>(app, "PORT", flags.port, 0, 254, "Its port number");
  add_record_file(app, flags);
  add_file(app, "--node-name-map", options.node_name_map, "Name nodes from this file");
  return node;
}

void add_explain(CLI::App& explain, Options& options, RecordFlags& flags) {
  CLI::Option* node =
      add_node_and_port(explain, options, flags, "Tell the story of one cable, at this name, LID or GUID");
  CLI::Option* hosts =
      add_word(explain, "-w,--nodelist", flags.hosts, "HOSTS", "The links that these hosts may use")
          ->excludes(node);
  add_word(explain, "-j,--job", flags.job, "ID", "The hosts and times of this Slurm job, from sacct")
      ->excludes(node)
      ->excludes(hosts);
  add_word(explain, "--since", flags.since, "WHEN",
           "A span such as 2h or 7d, @EPOCH, or ISO 8601 (default: 1h with -w, and else 7d, or all for one "
           "cable)");
  add_word(explain, "--until", flags.until, "WHEN", "The same for the end (default: now)");
  add_file(explain, "--threshold-file", options.threshold_file, "Thresholds, as for ibqueryerrors");
  explain.add_flag("-a,--all", flags.all, "List every note");
  CLI::Option* json = add_json(explain, options);
  explain.add_flag("--html", options.html, "Print one page, with a time line and a map")->excludes(json);
  explain.footer(
      "Exits 0 for no fault, 4 for a fault, and 3 if part of the time or of the hosts was not "
      "recorded.\n\nExamples:\n"
      "  pmactl explain --job 4711\n"
      "  pmactl explain -w 'gpu[001-064]' --since '2026-03-01 02:00' --until '2026-03-01 03:15'\n"
      "  pmactl explain --since 30d\n"
      "  pmactl explain leaf3 21");
}

void add_route_command(CLI::App& route, Options& options, RecordFlags& flags) {
  add_word(route, "A", flags.node, "", "A host, or a node's name, LID or GUID")->required();
  add_word(route, "B", flags.other_node, "", "The other end")->required();
  add_word(route, "--at", flags.at, "WHEN", "From the record, as it was then (default: the live fabric)");
  add_record_file(route, flags);
  add_file(route, "--threshold-file", options.threshold_file, "Thresholds, as for ibqueryerrors");
  add_local_port(route, options);
  add_route(route, options);
  add_json(route, options);
  route.footer(
      "Examples:\n  pmactl route gpu001 gpu064\n  pmactl route --at '2026-03-01 03:09' 'gpu001 mlx5_2' 412");
}

}  // namespace

void add_record_commands(CLI::App& app, Options& options, Run& chosen) {
  add_recording(*app.get_subcommand("sweep"), options);
  const auto flags = std::make_shared<RecordFlags>();
  const auto add = [&](const std::string& name, const std::string& help,
                       int (*run)(const Options&, const RecordFlags&)) -> CLI::App& {
    return add_command(app, chosen, name, help, [&options, flags, run] { return run(options, *flags); });
  };
  add_explain(add("explain", "Say from the fabric's record whether it was the network", explain_command),
              options, *flags);
  add_route_command(add("route", "Show the path each way between two nodes", route_command), options, *flags);
  CLI::App& forget = add("forget-cable", "Make the recorder forget a cable that was removed on purpose",
                         forget_cable_command);
  add_node_and_port(forget, options, *flags, "A name, LID or GUID; without PORT, all its dead cables")
      ->required();
  forget.footer("Examples:\n  pmactl forget-cable leaf3 21\n  pmactl forget-cable gpu017");
}

}  // namespace pmad

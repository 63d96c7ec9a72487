// The flags of the subcommands that need only the record.
#include <cstdint>
#include <string>

#include "cli/flags.hpp"
#include "record/record_commands.hpp"

namespace pmad {
namespace {

void add_records_and_names(CLI::App& app, RecordOptions& options) {
  add_records(app, options.records);
  add_file(app, "--node-name-map", options.node_name_map, "Name nodes from this file");
}

CLI::Option* add_node_and_port(CLI::App& app, RecordOptions& options, const std::string& help) {
  CLI::Option* node = add_text(app, "NODE", options.node, "", help);
  add_number<uint8_t>(app, "PORT", options.port, 0, 254, "Its port number");
  add_records_and_names(app, options);
  return node;
}

void add_faults_flags(CLI::App& faults, FaultsOptions& options) {
  add_records_and_names(faults, options);
  faults.add_flag("-a,--all", options.all, "Give each host a row of its own");
  add_formats(faults, options.format,
              {{OutputFormat::json, "Print JSON"},
               {OutputFormat::csv, "Print CSV, for a ticket system"},
               {OutputFormat::html, "Print one page, with the faults and a map"}});
  faults.add_flag("--drain", options.drain, "Print the hosts to drain, and those that may return")
      ->excludes("--json")
      ->excludes("--csv")
      ->excludes("--html");
  add_file(faults, "--output", options.output, "Replace this file, instead of printing");
  add_examples(
      faults, {"", "--csv", "--drain"},
      "Exits 4 for an open fault that is not known, and 3 if a record is stale or a link cannot be judged.");
}

void add_explain_flags(CLI::App& explain, ExplainOptions& options) {
  CLI::Option* node =
      add_node_and_port(explain, options, "Tell the story of one cable, at this name, LID or GUID");
  CLI::Option* hosts =
      add_text(explain, "-w,--nodelist", options.hosts, "HOSTS", "The links that these hosts may use")
          ->excludes(node);
  add_text(explain, "-j,--job", options.job, "ID", "The hosts and times of this Slurm job, from sacct")
      ->excludes(node)
      ->excludes(hosts);
  add_text(explain, "--since", options.since, "WHEN",
           "A span such as 2h or 7d, @EPOCH, or ISO 8601 (default: 1h with -w, and else 7d, or all for one "
           "cable)");
  add_text(explain, "--until", options.until, "WHEN", "The same for the end (default: now)");
  explain.add_flag("--wait", options.wait, "Wait for the round that covers the end, as in a job's epilog");
  add_thresholds(explain, options.threshold_file);
  explain.add_flag("-a,--all", options.all, "List every note");
  add_formats(explain, options.format,
              {{OutputFormat::json, "Print JSON"},
               {OutputFormat::html, "Print one page, with a time line and a map"}});
  add_file(explain, "--output", options.output, "Replace this file, instead of printing");
  add_examples(
      explain,
      {"--job 4711", "-w 'gpu[001-064]' --since '2026-03-01 02:00' --until '2026-03-01 03:15'", "--since 30d",
       "leaf3 21"},
      "Exits 0 for no fault, 4 for a fault, and 3 if part of the time or of the hosts was not recorded.");
}

void add_author(CLI::App& app, std::optional<std::string>& into) {
  add_text(app, "--author", into, "NAME", "Who says so (default: you)");
}

void add_signature(CLI::App& app, CommentOptions& options) {
  add_text(app, "-m,--comment", options.text, "TEXT", "A note, such as a ticket's number");
  add_author(app, options.author);
}

void add_ack_flags(CLI::App& ack, CommentOptions& options) {
  add_node_and_port(ack, options, "A name, LID, GUID or host list; without PORT, all its open faults")
      ->required();
  add_text(ack, "--until", options.until, "WHEN", "A span from now such as 7d, @EPOCH, or ISO 8601")
      ->required();
  add_signature(ack, options);
  add_examples(ack, {"leaf3 21 --until 7d -m 'spare on order'", "gpu017 --until 2026-03-09"},
               "The fault returns when that time has passed, or when it gets worse.");
}

void add_downtime_flags(CLI::App& downtime, CommentOptions& options) {
  downtime.add_option("NODES", options.nodes, "Hosts and switches: names, GUIDs or host lists")
      ->type_name("")
      ->required();
  add_text(downtime, "--since", options.since, "WHEN",
           "A span ago such as 2h, @EPOCH, or ISO 8601 (default: now)");
  add_text(downtime, "--until", options.until, "WHEN", "The same, but a span is from now on (default: now)");
  add_signature(downtime, options);
  add_records_and_names(downtime, options);
  add_examples(downtime,
               {"'spine[1-4]' --until 3h -m 'firmware upgrade'",
                "'gpu[01-08]' --since '2026-03-01 06:00' --until '2026-03-01 07:00'"},
               "What has not come back as it was by the end is a fault.");
}

void add_resolve_flags(CLI::App& resolve, CommentOptions& options) {
  add_node_and_port(resolve, options, "A name, LID, GUID or host list; without PORT, all its open faults")
      ->required();
  resolve.add_flag("--rate-is-right", options.rate_is_right, "The link is meant to run as it does now");
  add_signature(resolve, options);
  add_examples(resolve, {"leaf3 21 -m 'cleaned both ends'", "store1 --rate-is-right"});
}

void add_comments_flags(CLI::App& comments, CommentsOptions& options) {
  add_records(comments, options.records);
  comments.add_flag("-a,--all", options.all, "Also list those that were deleted, or ended over a week ago");
  add_json(comments, options.json);
  add_text(comments, "--expire", options.to_expire, "ID", "End this ack or downtime now")->excludes("--json");
  add_text(comments, "--delete", options.to_delete, "ID", "Take this back, as if it had never been said")
      ->excludes("--json")
      ->excludes("--expire");
  add_author(comments, options.author);
  add_examples(comments, {"", "--expire 3fa91c"});
}

void add_forget_cable_flags(CLI::App& forget, RecordOptions& options) {
  add_node_and_port(forget, options, "A name, LID or GUID; without PORT, all its dead cables")->required();
  add_examples(forget, {"leaf3 21", "gpu017"});
}

}  // namespace

void add_record_commands(CommandLine& line) {
  line.add("faults", "List what is wrong now, from the fabric's record", faults_command, add_faults_flags);
  line.add("explain", "Say from the fabric's record whether it was the network", explain_command,
           add_explain_flags);
  line.add("ack", "Acknowledge a fault, so that it raises no alert for a time", ack_command, add_ack_flags);
  line.add("downtime", "Say that hosts or switches are under maintenance", downtime_command,
           add_downtime_flags);
  line.add("resolve", "Say that a cable was mended, or that its rate is right", resolve_command,
           add_resolve_flags);
  line.add("comments", "List or take back what ack, downtime and resolve have said", comments_command,
           add_comments_flags);
  line.add("forget-cable", "Make the recorder forget a cable that was removed on purpose",
           forget_cable_command, add_forget_cable_flags);
}

}  // namespace pmad

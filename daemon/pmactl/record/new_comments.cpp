// ack, downtime and resolve.
#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>
#include <utility>

#include "assess/fault_comments.hpp"
#include "assess/repairs.hpp"
#include "base/text.hpp"
#include "model/directory.hpp"
#include "model/name_forms.hpp"
#include "model/port_names.hpp"
#include "port/site_files.hpp"
#include "record/comment_access.hpp"
#include "record/record_access.hpp"
#include "record/record_commands.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

constexpr size_t kLongestComment = 1000;
constexpr size_t kLongestAuthor = 100;
constexpr Millis kLongestComing = 24h * 366;

Comment new_comment(const CommentOptions& options, Comment::Kind kind) {
  const WallTime now = read_clocks().wall;
  Comment comment{.id = fmt::format("{:06x}", std::random_device()() & 0xffffffU),
                  .kind = kind,
                  .author = author_from(options.author),
                  .text = options.text.value_or(""),
                  .written = now,
                  .when = {now, now}};
  if (comment.text.size() > kLongestComment) fail("--comment has more than {} bytes", kLongestComment);
  if (comment.author.size() > kLongestAuthor) fail("--author has more than {} bytes", kLongestAuthor);
  if (options.since) comment.when.since = moment_from("--since", *options.since, now);
  if (options.until) comment.when.until = moment_from("--until", *options.until, now, SpanIs::ahead);
  if (comment.has_period() && !options.since && !options.until) fail("say until when, with --until");
  // In `pmactl explain`, the same two spans would name a period in the past.
  if (options.since && options.until) {
    const WallTime ago = moment_from("--until", *options.until, now);
    if (comment.when.since < ago && ago < comment.when.until &&
        moment_from("--since", *options.since, now, SpanIs::ahead) > now)
      fail("--until {} could be ago or from now; give a date", printable(*options.until));
  }
  if (comment.has_period() && comment.when.since >= comment.when.until)
    fail("it would end at {}, which is not after its start at {}", iso_8601(comment.when.until, local_zone),
         iso_8601(comment.when.since, local_zone));
  if (comment.when.until - now > kLongestComing) fail("--until is more than a year ahead");
  return comment;
}

// A record's nodes as they are now. The plan adds those that were never seen.
struct PresentNodes {
  explicit PresentNodes(const Timeline& timeline) : snapshot(with_faulty_ends(timeline)) {}

  static FabricSnapshot with_faulty_ends(const Timeline& timeline) {
    FabricSnapshot snapshot = timeline.snapshot_at(timeline.last_round());
    std::set<PortRef> absent;
    for (const auto& [key, fault] : timeline.faults) {
      for (const PortRef& end : fault.life.closed ? std::vector<PortRef>() : ends_of(fault.subject)) {
        if (end.port != 0 && find_port(snapshot.ports, end) == nullptr) absent.insert(end);
      }
    }
    for (const PortRef& end : absent) snapshot.ports.push_back({end});
    sort_ports(snapshot.ports);
    return snapshot;
  }

  const FabricSnapshot snapshot;
  const Directory directory{snapshot.ports, snapshot.routes.lmc};
  const PortNames name_of{snapshot.ports};
};

// A port selects its cable, and a node every subject at that node. An outage is selected by the nodes that
// are gone, and not by their neighbours.
bool is_at(const Subject& subject, const NamedPorts& named, bool is_one_port) {
  const auto is_named = [&](const PortRef& end) {
    return std::ranges::any_of(named.ports, [&](const Port* port) {
      return is_one_port ? port->self == end : port->self.whole_node() == end.whole_node();
    });
  };
  if (!subject.outage || is_one_port) return std::ranges::any_of(ends_of(subject), is_named);
  return std::ranges::any_of(subject.outage->nodes, [&](const NodePtr& node) { return is_named({node}); });
}

std::string name_of_fault(const Fault& fault, const PortNames& name_of) {
  const Subject& subject = fault.subject;
  if (subject.outage) return subject.outage->name;
  if (!subject.is_cable()) return name_of(*subject.near.node);
  return name_of(subject.near) + (subject.far ? " - " + name_of(*subject.far) : "");
}

// A host list names many hosts. Any other text is one name, which may have spaces.
std::vector<std::string> names_in(const std::string& text) {
  return text.find_first_of("[,") != std::string::npos ? expand_hosts(text) : std::vector{text};
}

// Gives the comment the open faults at the options' nodes.
void add_faults(Comment& comment, const Timeline& timeline, const PresentNodes& nodes,
                const CommentOptions& options) {
  std::vector<std::string> subjects;
  for (const std::string& name : names_in(options.node.value_or(""))) {
    NamedPorts named = nodes.directory.look_up(name, options.port);
    std::erase_if(named.ports,
                  [&](const Port* port) { return options.port && port->self.port != options.port; });
    for (const auto& [key, fault] : timeline.faults) {
      const Node& node = *fault.subject.near.node;
      const bool has_that_name =
          node.role == Role::subnet && name_key(node.name) == name_key(options.node.value_or(""));
      if (!fault.life.closed &&
          (has_that_name || is_at(fault.subject, named, options.port || named.is_port)) &&
          comment.faults.emplace(fault.life.id, fault.life.worsenings).second)
        subjects.push_back(name_of_fault(fault, nodes.name_of));
    }
  }
  comment.subject = subjects.size() == 1 ? subjects.front()
                                         : fmt::format("{} at {}", counted(subjects.size(), "fault"),
                                                       options.node.value_or(""));
}

CommentsByFile comments_on_faults(OpenRecords& records, const Comment& comment,
                                  const CommentOptions& options) {
  CommentsByFile comments;
  for (const OpenRecord& record : records) {
    Comment own = comment;
    add_faults(own, record.timeline, PresentNodes(record.timeline), options);
    if (!own.faults.empty()) comments.emplace_back(record.file, std::move(own));
  }
  if (comments.empty()) {
    fail("there is no open fault at \"{}\"{}; pmactl faults lists them", printable(options.node.value_or("")),
         options.port ? fmt::format(" port {}", *options.port) : "");
  }
  return comments;
}

CommentsByFile comment_on_rate(OpenRecords& records, Comment comment, const CommentOptions& options) {
  const std::string name = options.node.value_or("");
  const OpenRecord& record = record_with(records, name, options.port);
  const PresentNodes nodes(record.timeline);
  const Port& port = nodes.directory.find_one(name, options.port);
  if (!port.peer || !port.link || !port.link->rate || port.link->state != PortState::active)
    fail("{} has no active link, and so no rate", printable(nodes.name_of(port.self)));
  const auto [first, last] =
      record.timeline.faults.equal_range(key_of({.near = port.self, .far = port.peer}));
  for (const auto& [key, fault] : std::ranges::subrange(first, last)) {
    // Errors on the same cable stay a fault.
    const auto is_of_the_rate = [](const Finding& one) { return one.kind == "rate"_kind || is_loss(one); };
    if (!fault.life.closed && std::ranges::all_of(fault.findings(), is_of_the_rate))
      comment.faults.emplace(fault.life.id, fault.life.worsenings);
  }
  comment.ends = {{port.self.node->guid, port.self.port}, {port.peer->node->guid, port.peer->port}};
  comment.rate = port.link->rate;
  comment.subject = fmt::format("{} - {} at {}", nodes.name_of(port.self), nodes.name_of(*port.peer),
                                port.link->rate->name());
  return {{record.file, std::move(comment)}};
}

// Tells the operator which faults stay open because the last round still saw them.
void tell_of_faults_that_last(OpenRecords& records, const CommentsByFile& comments) {
  for (const auto& [file, comment] : comments) {
    Timeline& timeline = std::ranges::find(records, file, &OpenRecord::file)->timeline;
    apply_comments(timeline.faults, {comment}, comment.written, timeline.longest_gap);
    for (const auto& [key, fault] : timeline.faults) {
      if (comment.faults.contains(fault.life.id) && !fault.life.closed)
        fmt::print("{}\n", printable(fmt::format("{} stays open until a round sees that it is over",
                                                 name_of_fault(fault, {}))));
    }
  }
}

}  // namespace

int ack_command(const CommentOptions& options) {
  const Comment comment = new_comment(options, Comment::Kind::ack);
  OpenRecords records = open_records(options.records, load_node_names(options.node_name_map));
  store_and_print(comments_on_faults(records, comment, options));
  return 0;
}

int resolve_command(const CommentOptions& options) {
  const Comment comment =
      new_comment(options, options.rate_is_right ? Comment::Kind::rate : Comment::Kind::resolve);
  OpenRecords records = open_records(options.records, load_node_names(options.node_name_map));
  const CommentsByFile comments = (options.rate_is_right ? comment_on_rate(records, comment, options)
                                                         : comments_on_faults(records, comment, options));
  store_and_print(comments);
  tell_of_faults_that_last(records, comments);
  return 0;
}

int downtime_command(const CommentOptions& options) {
  Comment comment = new_comment(options, Comment::Kind::downtime);
  std::vector<std::string> names;
  for (const std::string& list : options.nodes) std::ranges::move(names_in(list), std::back_inserter(names));
  comment.subject = fold_hosts(names);
  std::set<std::string> unknown(names.begin(), names.end());
  CommentsByFile comments;
  for (const OpenRecord& record : open_records(options.records, load_node_names(options.node_name_map))) {
    const PresentNodes nodes(record.timeline);
    Comment own = comment;
    for (const std::string& name : names) {
      const NamedPorts named = nodes.directory.look_up(name);
      if (named.is_port)
        fail("\"{}\" is a port, and a downtime is for whole hosts and switches", printable(name));
      for (const Port* port : named.ports) {
        const Node& node = *port->self.node;
        unknown.erase(name);
        if (node.has_guid()) own.nodes.insert(node.guid);
        // A replacement is recognised by its name, so a name that several nodes share is not stored.
        if ((named.is_host || node.is_switch() || node.is_listed()) && !is_nameless(node.name) &&
            !nodes.directory.is_shared(node.name))
          own.machines.insert(machine_key(node));
      }
    }
    if (!own.nodes.empty() || !own.machines.empty()) comments.emplace_back(record.file, std::move(own));
  }
  if (!unknown.empty())
    fail("no record has {}", shortened(printable(fold_hosts({unknown.begin(), unknown.end()})), 200));
  store_and_print(comments);
  return 0;
}

}  // namespace pmad

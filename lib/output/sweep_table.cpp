#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "health/congestion.hpp"
#include "health/fabric_causes.hpp"
#include "output/cable_rows.hpp"
#include "output/finding_text.hpp"
#include "output/phy_inventory.hpp"
#include "output/sweep_report.hpp"
#include "topology/host_ranges.hpp"

namespace pmad {
namespace {

constexpr size_t kNotesOfAKind = 5;
// With the heading, the busiest port and the summary, they fill a screen of 24.
constexpr size_t kLinesOfNotes = 17;
constexpr size_t kCausesOfANote = 3;
// A host list is not broken into lines, so that it can be pasted.
constexpr size_t kLongestHostList = 400;

size_t count_lines(const std::vector<CableRow>& rows) {
  size_t lines = 0;
  write_cable_rows(rows, [&](std::string_view text) { lines += std::ranges::count(text, '\n'); });
  return lines;
}

// Nodes are told apart by GUID where their names cannot do it.
class EndNames {
 public:
  explicit EndNames(const Ports& ports) {
    std::map<std::string_view, Guid> owners;
    for (const FabricPort& port : ports) {
      const Node& node = *port.self.node;
      if (owners.try_emplace(node.name, node.guid).first->second != node.guid) shared_.insert(node.name);
    }
  }

  std::string operator()(const CableEnd& end) const {
    return end.node->is_listed ? shortened(printable(end.node->name), kWidestCell)
                               : of_node(*end.node, fmt::format(" port {}", end.port));
  }

  std::string of_node(const Node& node, std::string tail = "") const {
    if (has_guid(node) && (node.name.empty() || shared_.contains(node.name)))
      tail.insert(0, " " + to_string(node.guid));
    return std::string(trimmed(shortened(printable(node.name), kWidestCell - tail.size()) + tail));
  }

 private:
  std::set<std::string_view> shared_;
};

// A cause that is too long for a line is broken at its commas.
std::vector<std::string> fitted(const std::vector<std::string>& causes, size_t longest) {
  std::vector<std::string> parts;
  for (std::string_view cause : causes) {
    for (size_t comma = 0;
         cause.size() > kWidestCell - 3 && (comma = cause.find(", ")) != std::string::npos;) {
      parts.push_back(shortened(std::string(cause.substr(0, comma)), longest));
      cause.remove_prefix(comma + 2);
    }
    parts.push_back(shortened(std::string(cause), longest));
  }
  return parts;
}

void add_outage_causes(const Outage& outage, std::vector<std::string>& causes) {
  if (outage.switches_beyond > 0)
    causes.push_back(fmt::format("{} more switch{} beyond", outage.switches_beyond,
                                 outage.switches_beyond > 1 ? "es" : ""));
  if (!outage.hosts_cut_off.empty())
    causes.push_back(printable((outage.is_silent ? "hosts beyond: " : "hosts cut off: ") +
                               fold_hosts(outage.hosts_cut_off)));
  if (!outage.hosts_weakened.empty())
    causes.push_back(
        printable((outage.is_silent ? "hosts with a link beyond: " : "hosts that lost a link: ") +
                  fold_hosts(outage.hosts_weakened)));
}

class SweepTable {
 public:
  explicit SweepTable(const SweepReport& report)
      : report_(report), ports_(report.round.ports), name_of_(ports_) {}

  void add_findings(bool all) {
    const auto& findings = report_.findings;
    if (all || !findings.empty())
      rows_.push_back({"", "PORT", lists_hosts() ? "HOST" : "CABLED TO", {"CAUSE"}});
    std::vector<const CableFinding*> notes;
    for (const CableFinding& cable : findings) {
      if (all || cable.is_fault() || cannot_be_judged(cable)) {
        rows_.push_back(row_of(cable, all));
      } else {
        notes.push_back(&cable);
      }
    }
    size_t of_a_kind = kNotesOfAKind;
    while (of_a_kind > 0 && count_lines(rows_of_notes(notes, of_a_kind)) > kLinesOfNotes) --of_a_kind;
    std::ranges::move(rows_of_notes(notes, of_a_kind), std::back_inserter(rows_));
  }

  std::vector<std::string> facts_of(const FabricPort& port, const FabricPort* far) const {
    std::vector<std::string> facts;
    if (port.link && port.link->rate) facts.push_back(port.link->rate->name());
    if (const auto change = report_.criteria.last_interval(port); change && !port.is_down()) {
      facts.insert(facts.end(),
                   {"sent " + change->rate_text(kXmitData), "received " + change->rate_text(kRcvData)});
    }
    if (port.pmad || (far != nullptr && far->pmad)) facts.emplace_back("through pmad");
    return facts;
  }

  void add_sound_cables() {
    std::set<const FabricPort*> listed;
    for (const CableFinding& finding : report_.findings) {
      if (!finding.is_about_node()) listed.insert(finding.port);
    }
    for (const FabricPort& port : ports_) {
      const FabricPort* far = far_end_of(ports_, port);
      if (listed.contains(&port) || (far != nullptr && (listed.contains(far) || far->key() < port.key())))
        continue;
      const bool unread = !port.error.empty() || (far != nullptr && !far->error.empty());
      const std::string_view idle = port.peer ? "down" : "empty";
      add(unread ? "unread" : std::string(port.is_down() ? idle : "ok"), port, facts_of(port, far));
    }
  }

  void add_busiest() {
    const FabricPort* busiest = nullptr;
    Change most;
    for (const FabricPort& port : ports_) {
      const auto change = report_.criteria.last_interval(port);
      if (!change || (!port.peer && !lists_hosts()) ||
          change->per_second(kXmitData) <= most.per_second(kXmitData).value_or(0))
        continue;
      busiest = &port;
      most = *change;
    }
    if (busiest == nullptr) return;
    std::vector<std::string> facts{most.rate_text(kXmitData)};
    if (const auto load = share_sending(*busiest, most)) facts.push_back("load " + percent(*load));
    add("(busiest)", *busiest, facts);
  }

  void write(const TextSink& sink) const {
    write_cable_rows(rows_, sink);
    std::string line;
    for (const std::string& clause : summary_of(report_)) {
      const size_t column = line.size() - (line.rfind('\n') + 1);
      if (!line.empty()) line += column + 2 + clause.size() > kLineWidth ? ";\n" : "; ";
      line += clause;
    }
    if (report_.round.has_phy) sink(phy_summary(ports_));
    sink(line + '\n');
  }

 private:
  bool lists_hosts() const { return !ports_.empty() && ports_.front().self.node->is_listed; }

  // A listed host's cable is unknown, so this column shows the host's name and port instead.
  std::string second_cell(const FabricPort& port) const {
    if (port.peer) return name_of_(*port.peer);
    if (lists_hosts() && port.pmad && !port.pmad->port.empty())
      return shortened(port.pmad->host + " " + port.pmad->port, kWidestCell);
    return port.unexplored.empty() ? "-" : "?";
  }

  CableRow row_of(std::string kind, const FabricPort& port, const std::vector<std::string>& causes) const {
    return {std::move(kind), name_of_(port.self), second_cell(port), fitted(causes, kWidestCell - 3)};
  }

  static std::string kind_of(const CableFinding& cable) {
    return cable.is_fault() ? std::string(to_string(cable.trouble))
                            : fmt::format("({})", to_string(cable.trouble));
  }

  CableRow row_of(const CableFinding& cable, bool whole = false) const {
    if (!cable.is_about_node()) return row_of(kind_of(cable), *cable.port, causes_of(cable));
    return {kind_of(cable), name_of_.of_node(*cable.port->self.node), "-",
            fitted(causes_of(cable), whole ? SIZE_MAX : kLongestHostList)};
  }

  // The largest of each kind, and then how many more there are.
  std::vector<CableRow> rows_of_notes(const std::vector<const CableFinding*>& notes, size_t of_a_kind) const {
    std::vector<CableRow> rows;
    size_t seen = 0;
    for (auto note = notes.begin(); note != notes.end(); ++note) {
      if (++seen <= of_a_kind) {
        std::vector<std::string>& causes = rows.emplace_back(row_of(**note)).causes;
        causes.resize(std::min(causes.size(), kCausesOfANote));
      }
      if (note + 1 != notes.end() && note[1]->trouble == (*note)->trouble) continue;
      if (of_a_kind == 0) {
        rows.push_back({kind_of(**note),
                        counted(seen, (*note)->is_about_node() ? "node" : "cable") + ", which --all lists"});
      } else if (seen > of_a_kind) {
        rows.push_back({"", fmt::format("and {} more, which --all lists", seen - of_a_kind)});
      }
      seen = 0;
    }
    return rows;
  }

  void add(std::string kind, const FabricPort& port, const std::vector<std::string>& causes) {
    rows_.push_back(row_of(std::move(kind), port, causes));
  }

  const SweepReport& report_;
  const Ports& ports_;
  const EndNames name_of_;
  std::vector<CableRow> rows_;
};

// Neighbouring ports of a node that have the same reason share a line.
template <typename Reason>
void write_reasons(const Ports& ports, std::string_view heading, Reason FabricPort::* reason,
                   const TextSink& sink) {
  for (auto first = ports.begin(), end = first; first != ports.end(); first = end) {
    std::vector<unsigned> numbers;
    for (; end != ports.end() && end->self.guid == first->self.guid && (*end).*reason == (*first).*reason;
         ++end) {
      numbers.push_back(end->self.port);
    }
    if (((*first).*reason).empty()) continue;
    const Node& node = *first->self.node;
    const std::string which = fmt::format(" ({}) port{} {}", first->self.guid, numbers.size() > 1 ? "s" : "",
                                          fmt::join(numbers, ","));
    sink(printable(
             fmt::format("{}: {}{}: {}", heading, node.name, node.is_listed ? "" : which, (*first).*reason)) +
         '\n');
  }
}

}  // namespace

std::vector<std::string> causes_of(const CableFinding& cable) {
  std::vector<std::string> causes;
  for (const Side side : {Side::near, Side::far}) {
    std::string lead = side == Side::far ? "far end: " : "";
    for (const Finding& finding : cable.findings) {
      if (finding.side != side) continue;
      const CableEnd& end = side == Side::far && cable.port->peer ? *cable.port->peer : cable.port->self;
      const std::string other_port =
          finding.port == end.name() || cable.is_about_node() ? "" : finding.port + ": ";
      causes.push_back(printable(std::exchange(lead, "") + other_port + cause_text(finding)));
    }
  }
  if (cable.is_fault() || is_physical(cable.findings.front().kind))
    std::ranges::move(ticket_lines(*cable.port, cable.far), std::back_inserter(causes));
  if (cable.outage) add_outage_causes(*cable.outage, causes);
  return causes;
}

void write_table(const SweepReport& report, bool all, const TextSink& sink) {
  SweepTable table(report);
  table.add_findings(all);
  if (all) table.add_sound_cables();
  table.add_busiest();
  table.write(sink);
}

void write_gaps(const Round& round, const TextSink& sink) {
  if (!round.why_not_discovered.empty()) sink("no discovery: " + printable(round.why_not_discovered) + '\n');
  write_reasons(round.ports, "missing", &FabricPort::error, sink);
  write_reasons(round.ports, "unexplored", &FabricPort::unexplored, sink);
}

}  // namespace pmad

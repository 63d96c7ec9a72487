#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "health/congestion.hpp"
#include "output/cable_rows.hpp"
#include "output/sweep_report.hpp"

namespace pmad {
namespace {

constexpr size_t kNotesOfAKind = 5;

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
    const Node& node = *end.node;
    if (node.is_listed) return shortened(printable(node.name), kWidestCell);
    const bool needs_guid = node.name.empty() || shared_.contains(node.name);
    const std::string tail =
        fmt::format("{} port {}", needs_guid ? " " + to_string(node.guid) : "", end.port);
    return std::string(trimmed(shortened(printable(node.name), kWidestCell - tail.size()) + tail));
  }

 private:
  std::set<std::string_view> shared_;
};

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count == 0 ? "no" : std::to_string(count), noun, count > 1 ? "s" : "");
}

class SweepTable {
 public:
  explicit SweepTable(const SweepReport& report)
      : report_(report), ports_(report.round.ports), name_of_(ports_) {}

  void add_findings(bool all) {
    const auto& findings = report_.findings;
    if (all || !findings.empty())
      rows_.push_back({"", "PORT", lists_hosts() ? "HOST" : "CABLED TO", {"CAUSE"}});
    size_t of_its_kind = 0;
    for (auto finding = findings.begin(); finding != findings.end(); ++finding) {
      const std::string_view kind = to_string(finding->trouble);
      if (finding->is_fault) {
        add(std::string(kind), *finding->port, finding->causes);
        continue;
      }
      if (++of_its_kind <= kNotesOfAKind || all)
        add(fmt::format("({})", kind), *finding->port, finding->causes);
      if (finding + 1 != findings.end() && finding[1].trouble == finding->trouble) continue;
      if (of_its_kind > kNotesOfAKind && !all) {
        rows_.push_back({"", fmt::format("and {} more, which --all lists", of_its_kind - kNotesOfAKind)});
      }
      of_its_kind = 0;
    }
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
    for (const CableFinding& finding : report_.findings) listed.insert(finding.port);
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
    const Round& round = report_.round;
    const size_t faults = std::ranges::count(report_.findings, true, &CableFinding::is_fault);
    const auto through_pmad =
        std::ranges::count_if(ports_, [](const FabricPort& port) { return port.pmad != nullptr; });
    std::string line =
        fmt::format("{} of {} ports read{}: {}", ports_.size() - round.missing(), ports_.size(),
                    report_.through_pmad ? fmt::format(", {} through pmad", through_pmad) : "",
                    counted(faults, report_.criteria.since != nullptr ? "new fault" : "fault"));
    const auto append = [&](const std::string& doubt) {
      line += (line.size() + 2 + doubt.size() > kLineWidth ? ";\n" : "; ") + doubt;
    };
    if (round.unexplored() > 0) append("nothing is known beyond " + counted(round.unexplored(), "port"));
    if (!round.why_not_discovered.empty()) append("links were not checked");
    sink(line + '\n');
  }

 private:
  bool lists_hosts() const { return !ports_.empty() && ports_.front().self.node->is_listed; }

  // Nothing is known of a listed host's cable, so it gives its own name in that place.
  std::string second_cell(const FabricPort& port) const {
    if (port.peer) return name_of_(*port.peer);
    if (lists_hosts() && port.pmad && !port.pmad->port.empty())
      return shortened(port.pmad->host + " " + port.pmad->port, kWidestCell);
    return port.unexplored.empty() ? "-" : "?";
  }

  void add(std::string kind, const FabricPort& port, std::vector<std::string> causes) {
    for (std::string& cause : causes) cause = shortened(cause, kWidestCell - 3);
    rows_.push_back({std::move(kind), name_of_(port.self), second_cell(port), std::move(causes)});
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

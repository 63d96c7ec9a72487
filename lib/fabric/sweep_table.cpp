#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "fabric/congestion.hpp"
#include "fabric/sweep_report.hpp"

namespace pmad {
namespace {

constexpr size_t kLineWidth = 80;
constexpr size_t kIndent = 12;  // the longest kind in brackets, and a space
constexpr size_t kWidestColumn = (kLineWidth - kIndent - 2) / 2;
constexpr size_t kNotesOfAKind = 5;

struct Row {
  std::string kind;
  std::string port;
  std::string peer;
  std::vector<std::string> causes;
};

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
    const bool needs_guid = node.name.empty() || shared_.contains(node.name);
    const std::string tail =
        fmt::format("{} port {}", needs_guid ? " " + to_string(node.guid) : "", end.port);
    std::string name = printable(node.name);
    if (const size_t room = kLineWidth - kIndent - tail.size(); name.size() > room) {
      size_t cut = room - 3;
      while ((name[cut] & 0xc0) == 0x80) --cut;  // not within a character
      name = name.substr(0, cut) + "...";
    }
    return std::string(trimmed(name + tail));
  }

 private:
  std::set<std::string_view> shared_;
};

// Each cell starts at its column if it can, and else on the next line.
std::string lay_out(const Row& row, size_t peer_column, size_t cause_column) {
  std::string text;
  std::string line = row.kind;
  const auto place = [&](const std::string& cell, size_t column, size_t gap) {
    if (std::max(column, line.size() + gap) + cell.size() > kLineWidth) {
      text += std::exchange(line, "") + '\n';
      if (column + cell.size() > kLineWidth) column = kIndent;
    }
    line.resize(std::max(column, line.size() + gap), ' ');
    line += cell;
  };
  place(row.port, kIndent, 1);
  if (!row.peer.empty()) place(row.peer, peer_column, 2);
  const bool all_fit = std::ranges::all_of(
      row.causes, [&](const auto& cause) { return cause_column + cause.size() < kLineWidth; });
  if (!all_fit) text += std::exchange(line, "") + '\n';
  for (size_t index = 0; index < row.causes.size(); ++index) {
    place(row.causes[index] + (index + 1 < row.causes.size() ? "," : ""),
          all_fit ? cause_column : kIndent + 2, index == 0 ? 2 : 1);
  }
  return text + line + '\n';
}

void write_rows(const std::vector<Row>& rows, const TextSink& sink) {
  const auto width_of = [&](std::string Row::* cell) {
    size_t width = 0;
    for (const Row& row : rows) {
      if (!row.peer.empty() && (row.*cell).size() <= kWidestColumn)
        width = std::max(width, (row.*cell).size());
    }
    return width + 2;
  };
  const size_t peer_column = kIndent + width_of(&Row::port);
  const size_t cause_column = peer_column + width_of(&Row::peer);
  for (const Row& row : rows) sink(lay_out(row, peer_column, cause_column));
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count == 0 ? "no" : std::to_string(count), noun, count > 1 ? "s" : "");
}

class SweepTable {
 public:
  explicit SweepTable(const SweepReport& report)
      : report_(report), ports_(report.round.ports), name_of_(ports_) {}

  void add_findings(bool all) {
    const auto& findings = report_.findings;
    if (all || !findings.empty()) rows_.push_back({"", "PORT", "CABLED TO", {"CAUSE"}});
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

  void add_sound_cables() {
    std::set<const FabricPort*> listed;
    for (const CableFinding& finding : report_.findings) listed.insert(finding.port);
    for (const FabricPort& port : ports_) {
      const FabricPort* far = far_end_of(ports_, port);
      if (listed.contains(&port) || (far != nullptr && (listed.contains(far) || far->key() < port.key())))
        continue;
      std::vector<std::string> facts;
      if (port.link && port.link->rate) facts.push_back(port.link->rate->name());
      if (const auto change = report_.criteria.last_interval(port); change && port.is_up()) {
        facts.insert(facts.end(),
                     {"sent " + change->rate_text(kXmitData), "received " + change->rate_text(kRcvData)});
      }
      const bool unread = !port.error.empty() || (far != nullptr && !far->error.empty());
      const std::string_view idle = port.peer ? "down" : "empty";
      add(unread ? "unread" : std::string(port.is_down() ? idle : "ok"), port, facts);
    }
  }

  void add_busiest() {
    const FabricPort* busiest = nullptr;
    Change most;
    for (const FabricPort& port : ports_) {
      const auto change = report_.criteria.last_interval(port);
      if (!change || !port.peer || change->per_second(kXmitData) <= most.per_second(kXmitData).value_or(0))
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
    write_rows(rows_, sink);
    const Round& round = report_.round;
    const size_t faults = std::ranges::count(report_.findings, true, &CableFinding::is_fault);
    sink(fmt::format(
        "{} of {} ports read: {}{}", ports_.size() - round.missing(), ports_.size(),
        counted(faults, report_.criteria.since != nullptr ? "new fault" : "fault"),
        round.unexplored() > 0 ? "; nothing is known beyond " + counted(round.unexplored(), "port") : ""));
    sink(round.why_not_discovered.empty() ? "\n" : "; links were not checked\n");
  }

 private:
  void add(std::string kind, const FabricPort& port, const std::vector<std::string>& causes) {
    const std::string_view nobody = port.unexplored.empty() ? "-" : "?";
    rows_.push_back({std::move(kind), name_of_(port.self),
                     port.peer ? name_of_(*port.peer) : std::string(nobody), causes});
  }

  const SweepReport& report_;
  const Ports& ports_;
  const EndNames name_of_;
  std::vector<Row> rows_;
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
    sink(printable(fmt::format("{}: {} ({}) port{} {}: {}", heading, first->self.node->name, first->self.guid,
                               numbers.size() > 1 ? "s" : "", fmt::join(numbers, ","), (*first).*reason)) +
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

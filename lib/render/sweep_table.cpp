#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "judge/finding_text.hpp"
#include "model/congestion.hpp"
#include "render/cable_rows.hpp"
#include "render/host_groups.hpp"
#include "render/outputs.hpp"
#include "render/phy_inventory.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

constexpr size_t kNotesOfAKind = 5;
// With the heading, the busiest port and the summary, they fill a screen of 24.
constexpr size_t kLinesOfNotes = 17;
constexpr size_t kCausesOfANote = 3;
constexpr size_t kLinksOfALargeOutage = 8;

size_t count_lines(const std::vector<CableRow>& rows) {
  size_t lines = 0;
  write_cable_rows(rows, [&](std::string_view text) { lines += std::ranges::count(text, '\n'); });
  return lines;
}

class SweepTable {
 public:
  explicit SweepTable(const Report& report) : report_(report), ports_(report.snapshot->ports) {}

  void add_findings(bool all) {
    subjects_ = all ? report_.subjects : one_for_each_event(report_);
    if (all || !subjects_.empty() || !report_.restarts.empty())
      rows_.push_back({"", "PORT", lists_hosts() ? "HOST" : "CABLED TO", {"CAUSE"}});
    NotesByLabel notes;
    for (const Subject& subject : subjects_) {
      // One missing key file leaves every cable's physical layer unread, so those rows are cut short like
      // notes.
      const bool is_in_doubt = subject.cannot_be_judged() && subject.worst().kind != "phy_unread"_kind;
      if (all || subject.worst().is_fault() || subject.is_known() || is_in_doubt) {
        rows_.push_back(row_of(subject, all));
        if (subject.needs_action()) advised_.push_back(&subject.worst());
        continue;
      }
      const auto like = std::ranges::find(notes, row_kind(subject),
                                          [](const auto& some) { return row_kind(*some.front()); });
      (like != notes.end() ? *like : notes.emplace_back()).push_back(&subject);
    }
    for (const RestartGroup& restarts :
         std::span(report_.restarts).last(std::min(report_.restarts.size(), kNotesOfAKind)))
      rows_.push_back(
          {"(restarted)", shortened(printable(restarts_text(report_, restarts)), kLongestHostList)});
    size_t of_a_kind = kNotesOfAKind;
    while (of_a_kind > 0 && count_lines(rows_of_notes(notes, of_a_kind)) > kLinesOfNotes) --of_a_kind;
    std::ranges::move(rows_of_notes(notes, of_a_kind), std::back_inserter(rows_));
  }

  std::vector<std::string> facts_of(const Port& port, const Port* far) const {
    std::vector<std::string> facts;
    if (port.link && port.link->rate) facts.push_back(port.link->rate->name());
    if (const auto change = change_since(report_.previous, port); change && !port.is_down()) {
      facts.insert(facts.end(),
                   {"sent " + change->rate_text(kXmitData), "received " + change->rate_text(kRcvData)});
    }
    if (port.pmad || (far != nullptr && far->pmad)) facts.emplace_back("through pmad");
    return facts;
  }

  void add_sound_cables() {
    std::set<PortRef> listed;
    for (const Subject& subject : report_.subjects) {
      const Port* port = subject.is_cable() ? find_port(ports_, subject.near) : nullptr;
      if (port != nullptr && (!port->peer || port->peer == subject.far))
        listed.insert({subject.near, subject.far.value_or(subject.near)});
    }
    for (const Port& port : ports_) {
      const Port* far = far_end_of(ports_, port);
      if (listed.contains(port.self) || (far != nullptr && far->self < port.self)) continue;
      const bool unread = !port.error.empty() || (far != nullptr && !far->error.empty());
      const std::string_view idle = port.peer ? "down" : "empty";
      add(unread ? "unread" : std::string(port.is_down() ? idle : "ok"), port, facts_of(port, far));
    }
  }

  void add_busiest() {
    const Port* busiest = nullptr;
    Change most;
    for (const Port& port : ports_) {
      const auto change = change_since(report_.previous, port);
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
    sink(advice_text(advised_));
    if (report_.snapshot->has_phy) sink(phy_summary(ports_));
    sink(summary_text(report_));
  }

 private:
  bool lists_hosts() const { return !ports_.empty() && ports_.front().self.node->is_listed(); }

  using NotesByLabel = std::vector<std::vector<const Subject*>>;

  // A listed host's cable is unknown, so this column shows the host's name and port instead.
  std::string second_cell(const std::optional<PortRef>& peer, const Port* port) const {
    if (peer) return report_.name_of(*peer, kWidestCell);
    if (port != nullptr && lists_hosts() && port->pmad && !port->pmad->port.empty())
      return shortened(printable(port->pmad->host + " " + port->pmad->port), kWidestCell);
    return port != nullptr && port->is_unexplored() ? "?" : "-";
  }

  CableRow row_of(const Subject& subject, bool whole = false) const {
    CableRow row = cable_row(report_, subject, whole);
    row.peer = second_cell(subject.far, subject.is_cable() ? find_port(ports_, subject.near) : nullptr);
    return row;
  }

  // The largest of each kind, and then how many more there are.
  std::vector<CableRow> rows_of_notes(const NotesByLabel& notes, size_t of_a_kind) const {
    std::vector<CableRow> rows;
    for (const std::vector<const Subject*>& alike : notes) {
      for (const Subject* note : std::span(alike).first(std::min(alike.size(), of_a_kind))) {
        std::vector<std::string>& causes = rows.emplace_back(row_of(*note)).causes;
        causes.resize(std::min(causes.size(), kCausesOfANote));
      }
      if (of_a_kind == 0) {
        rows.push_back(
            {row_kind(*alike.back()),
             counted(alike.size(), alike.back()->is_cable() ? "cable" : "node") + ", which --all lists"});
      } else if (alike.size() > of_a_kind) {
        rows.push_back({"", fmt::format("and {} more, which --all lists", alike.size() - of_a_kind)});
      }
    }
    return rows;
  }

  void add(std::string kind, const Port& port, const std::vector<std::string>& facts) {
    rows_.push_back(
        {std::move(kind), report_.name_of(port.self, kWidestCell), second_cell(port.peer, &port), facts});
  }

  const Report& report_;
  const Ports& ports_;
  std::vector<Subject> subjects_;
  std::vector<CableRow> rows_;
  std::vector<const Finding*> advised_;
};

// Neighbouring ports of a node that have the same reason share a line.
void write_reasons(const Ports& ports, std::string_view heading,
                   const std::function<std::string_view(const Port&)>& reason_of, const TextSink& sink) {
  for (auto first = ports.begin(), end = first; first != ports.end(); first = end) {
    const Node& node = *first->self.node;
    const std::string_view reason = reason_of(*first);
    std::vector<unsigned> numbers;
    for (; end != ports.end() && end->self.whole_node() == first->self.whole_node() &&
           end->self.guid == first->self.guid && reason_of(*end) == reason;
         ++end)
      numbers.push_back(end->self.port);
    if (reason.empty()) continue;
    const std::string which = fmt::format(" ({}) port{} {}", first->self.guid, numbers.size() > 1 ? "s" : "",
                                          fmt::join(numbers, ","));
    sink(printable(fmt::format("{}: {}{}: {}", heading, node.name, node.is_listed() ? "" : which, reason)) +
         '\n');
  }
}

}  // namespace

void write_sweep_table(const Report& report, bool all, const TextSink& sink) {
  SweepTable table(report);
  table.add_findings(all);
  if (all) table.add_sound_cables();
  table.add_busiest();
  table.write(sink);
}

void write_unread(const Report& report, const TextSink& sink) {
  const FabricSnapshot& round = *report.snapshot;
  if (!round.why_not_discovered.empty()) sink("no discovery: " + printable(round.why_not_discovered) + '\n');
  std::set<PortRef> told;  // whole nodes
  for (const Subject& subject : one_for_each_event(report)) {
    if (!subject.outage || !subject.worst().lasts || subject.outage->links.size() < kLinksOfALargeOutage)
      continue;
    const size_t before = told.size();
    for (const PortRef& end : ends_of(subject)) {
      const Port* port = find_port(round.ports, end);
      if (port != nullptr && !port->discovered && !port->error.empty()) told.insert(end.whole_node());
    }
    if (told.size() > before)
      sink(printable(fmt::format("missing: {} in the outage of {}", counted(told.size() - before, "node"),
                                 subject.outage->name)) +
           '\n');
  }
  write_reasons(
      round.ports, "missing",
      [&](const Port& port) {
        return told.contains(port.self.whole_node()) ? "" : std::string_view(port.error);
      },
      sink);
  write_reasons(
      round.ports, "unexplored", [](const Port& port) { return kUnexploredTexts[raw(port.unexplored)]; },
      sink);
}

}  // namespace pmad

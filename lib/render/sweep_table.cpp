#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "render/cable_rows.hpp"
#include "render/host_groups.hpp"
#include "render/outputs.hpp"
#include "render/phy_inventory.hpp"
#include "render/report_text.hpp"
#include "render/traffic_text.hpp"

namespace pmad {
namespace {

constexpr size_t kNotesOfAKind = 5;
// With the heading, the busiest port and the summary, they fill a screen of 24.
constexpr size_t kLinesOfNotes = 17;
constexpr size_t kCausesOfANote = 3;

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
      rows_.push_back({"", "PORT", are_listed(ports_) ? "HOST" : "CABLED TO", {"CAUSE"}});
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
    std::ranges::move(traffic_of(report_, port), std::back_inserter(facts));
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
    if (const auto busiest = busiest_port(report_)) add("(busiest)", *busiest->port, busiest->facts);
  }

  void write(const TextSink& sink) const {
    write_cable_rows(rows_, sink);
    sink(advice_text(advised_));
    if (report_.snapshot->has_phy) {
      for (const char* indent = ""; const std::string& line : phy_summary(ports_))
        sink(shortened(std::exchange(indent, "  ") + line, kLineWidth) + '\n');
    }
    sink(summary_text(report_));
  }

 private:
  using NotesByLabel = std::vector<std::vector<const Subject*>>;

  // A listed host's cable is unknown, so this column shows the host's name and port instead.
  std::string second_cell(const std::optional<PortRef>& peer, const Port* port) const {
    if (peer) return report_.name_of.brief(*peer, kWidestCell);
    if (port != nullptr && are_listed(ports_) && port->pmad && !port->pmad->port.empty())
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
    rows_.push_back({std::move(kind), report_.name_of.brief(port.self, kWidestCell),
                     second_cell(port.peer, &port), facts});
  }

  const Report& report_;
  const Ports& ports_;
  std::vector<Subject> subjects_;
  std::vector<CableRow> rows_;
  std::vector<const Finding*> advised_;
};

}  // namespace

void write_sweep_table(const Report& report, bool all, const TextSink& sink) {
  SweepTable table(report);
  table.add_findings(all);
  if (all && !report.is_audit) table.add_sound_cables();
  table.add_busiest();
  table.write(sink);
}

}  // namespace pmad

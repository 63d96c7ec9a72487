#include "base/text.hpp"
#include "output/cable_news_report.hpp"
#include "output/finding_text.hpp"
#include "output/record_report.hpp"
#include "output/table.hpp"
#include "topology/host_ranges.hpp"

namespace pmad {
namespace {

constexpr size_t kNotesOfEachSort = 5;

std::string so_many(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string ordinal_text(size_t number) {
  constexpr auto kWords = std::to_array<std::string_view>({"first", "second", "third", "fourth", "fifth"});
  if (number >= 1 && number <= kWords.size()) return std::string(kWords[number - 1]);
  constexpr auto kEndings = std::to_array<std::string_view>({"th", "st", "nd", "rd"});
  return fmt::format("{}{}", number, kEndings[number % 10 < 4 && number % 100 / 10 != 1 ? number % 10 : 0]);
}

std::string named_port_text(const NamedPort& port) {
  return fmt::format("{} port {}", port.node, port.key.second);
}

class ExplanationText {
 public:
  ExplanationText(const Explanation& explanation, Zone zone, bool all)
      : explanation_(explanation), zone_(zone), all_(all) {}

  std::string text() {
    Table faults("llll");
    for (const CableReport& cable : explanation_.cables) {
      if (explanation_.scope == Explanation::Scope::fabric) {
        add_ranked(faults, cable);
      } else {
        for (const Incident& incident : cable.incidents) add_incident(faults, cable, incident);
      }
    }
    add_doubts();
    add_events();
    add_remarks();
    if (left_out_ > 0) notes_.add({"", "", fmt::format("and {} more; --all lists them", left_out_)});
    return faults.text() + notes_.text() + explanation_summary(explanation_);
  }

 private:
  // Minutes are enough, except for a short window. The date is left out where the whole window has it.
  std::string period_text(Period period, bool lasts = false) const {
    if (period.length() <= 1ms) period.since = period.until;  // the first round has none before it
    const auto day_of = [&](WallTime time) { return iso_8601(time, zone_).substr(0, 10); };
    const auto clock_of = [&](WallTime time) {
      return iso_8601(time, zone_).substr(11, explanation_.window.length() < 10min ? 8 : 5);
    };
    const std::string day = day_of(period.since);
    const bool is_implied =
        day == day_of(explanation_.window.since) && day == day_of(explanation_.window.until);
    const std::string start = (is_implied ? "" : day.substr(5) + " ") + clock_of(period.since);
    if (lasts) return "since " + start;
    if (day != day_of(period.until))
      return fmt::format("{} to {} {}", start, day_of(period.until).substr(5), clock_of(period.until));
    return clock_of(period.since) == clock_of(period.until) ? start : start + "-" + clock_of(period.until);
  }

  // The end with the worst finding comes first.
  static std::array<std::string, 2> cable_and_causes(const CableReport& cable,
                                                     const std::vector<Finding>& findings) {
    const Side side = findings.empty() ? Side::near : findings.front().side;
    return {fmt::format("{} - {}", named_port_text(side == Side::near ? cable.near : cable.far),
                        named_port_text(side == Side::near ? cable.far : cable.near)),
            causes_text(findings, side)};
  }

  void add_incident(Table& table, const CableReport& cable, const Incident& incident) const {
    const auto [ends, causes] = cable_and_causes(cable, incident.findings);
    table.add({period_text(incident.when, incident.lasts), ends, causes,
               link_use_text(explanation_, incident.use)});
    if (incident.ordinal > 1 && explanation_.scope == Explanation::Scope::hosts)
      table.add(
          {"", fmt::format("{} time in {} days", ordinal_text(incident.ordinal), kRecurrenceWindow / 24h)});
  }

  void add_ranked(Table& table, const CableReport& cable) const {
    if (cable.incidents.empty()) return;
    const Incident& latest = cable.incidents.back();
    const auto [ends, causes] = cable_and_causes(cable, latest.findings);
    table.add({so_many(cable.incidents.size(), "fault"), ends, causes,
               (latest.lasts ? "" : "last at ") + period_text(latest.when, latest.lasts)});
  }

  // Takes rows of one sort, the most important first.
  void add_notes(std::vector<std::vector<std::string>> rows, size_t most = kNotesOfEachSort) {
    const size_t shown = all_ ? rows.size() : std::min(rows.size(), most);
    for (size_t row = 0; row < shown; ++row) notes_.add(std::move(rows[row]));
    left_out_ += rows.size() - shown;
  }

  void add_doubts() {
    std::vector<std::vector<std::string>> gaps;
    gaps.reserve(explanation_.gaps.size());
    for (const Period& gap : explanation_.gaps) gaps.push_back({"unknown", period_text(gap), "not recorded"});
    add_notes(std::move(gaps));
    std::vector<std::vector<std::string>> rows;
    for (const CableReport& cable : explanation_.cables) {
      if (!cable.is_in_doubt()) continue;
      auto [ends, causes] = cable_and_causes(cable, cable.remarks);
      if (cable.has_gap)
        causes = fmt::format("not read for part of the time{}{}", causes.empty() ? "" : ", ", causes);
      rows.push_back({"unknown", "", fmt::format("{}: {}", ends, causes)});
    }
    add_notes(std::move(rows));
  }

  // A cable's story is told in order. Elsewhere each kind has a few lines: the worst congestion, and else the
  // latest.
  void add_events() {
    const bool is_story = explanation_.scope == Explanation::Scope::cable;
    std::map<FabricEvent::Kind, std::vector<const FabricEvent*>> by_kind;
    for (const FabricEvent& event : explanation_.events) {
      const bool is_apart = !is_story || event.kind == FabricEvent::Kind::congestion;
      by_kind[is_apart ? event.kind : FabricEvent::Kind::link].push_back(&event);
    }
    for (auto& [kind, events] : by_kind) {
      const size_t shown = all_ ? events.size() : std::min<size_t>(events.size(), is_story ? 20 : 3);
      std::ranges::stable_sort(events, {}, &FabricEvent::share);
      for (const FabricEvent* event : std::span(events).last(shown))
        notes_.add({"note", period_text(event->when), fabric_event_text(explanation_, *event)});
      left_out_ += events.size() - shown;
    }
  }

  void add_remarks() {
    std::vector<const CableReport*> cables;
    for (const CableReport& cable : explanation_.cables) {
      if (!cable.is_in_doubt() && !cable.remarks.empty()) cables.push_back(&cable);
    }
    std::ranges::stable_sort(
        cables, is_worse, [](const CableReport* cable) -> const Finding& { return cable->remarks.front(); });
    const size_t shown = all_ ? cables.size() : std::min(cables.size(), kNotesOfEachSort);
    for (const CableReport* cable : std::span(cables).first(shown)) {
      const auto [ends, causes] = cable_and_causes(*cable, cable->remarks);
      notes_.add({"note", "", fmt::format("{}: {}", ends, causes)});
    }
    left_out_ += cables.size() - shown;
  }

  const Explanation& explanation_;
  const Zone zone_;
  const bool all_;
  Table notes_{"lll"};
  size_t left_out_ = 0;
};

}  // namespace

std::string link_use_text(const Explanation& explanation, const std::optional<LinkUse>& use) {
  if (!use) return "";
  if (use->certainty == LinkUse::Certainty::routed)
    return fmt::format("routed: {} of {} hosts", use->hosts, explanation.hosts);
  return use->certainty == LinkUse::Certainty::own_cable ? "a host's own cable" : "on a shortest path";
}

std::string fabric_event_text(const Explanation& explanation, const FabricEvent& event) {
  const std::string node = event.port ? event.port->node : "";
  const std::string port = event.port ? named_port_text(*event.port) : "";
  const std::string cable = event.peer ? port + " - " + named_port_text(*event.peer) : port;
  const Link link = event.link.value_or(Link{});
  switch (event.kind) {
    case FabricEvent::Kind::manager: return "the subnet manager moved to " + node;
    case FabricEvent::Kind::reroute:
      return fmt::format("routes changed to {}",
                         explanation.scope == Explanation::Scope::hosts
                             ? fmt::format("{} of {} hosts", event.count.value_or(0), explanation.hosts)
                             : so_many(event.count.value_or(0), "LID"));
    case FabricEvent::Kind::restart: return node + " restarted";
    case FabricEvent::Kind::clear: return "someone cleared counters of " + node;
    case FabricEvent::Kind::came: return node + " came";
    case FabricEvent::Kind::went: return node + " went";
    case FabricEvent::Kind::link:
      return fmt::format("{}: {}{}{}", cable,
                         link.state == LinkState::missing ? "not reached" : kLinkStateNames[raw(link.state)],
                         link.rate ? ", " + link.rate->name() : "",
                         is_unicast(link.lid) ? ", LID " + to_string(link.lid) : "");
    case FabricEvent::Kind::cable: return port + ": " + cable_news_text(event.cable.value_or(CableNews{}));
    case FabricEvent::Kind::congestion: break;
  }
  return fmt::format("{}: congested{}{}", cable,
                     event.share ? ", waiting up to " + percent(*event.share) + " of the time" : "",
                     event.use ? "; " + link_use_text(explanation, event.use) : "");
}

std::string explanation_summary(const Explanation& explanation) {
  const size_t faults = explanation.faults();
  std::string text = faults == 0 ? "no fault" : so_many(faults, "fault");
  switch (explanation.scope) {
    case Explanation::Scope::hosts:
      text +=
          fmt::format(" on the {} that these hosts may use", so_many(explanation.link_ends.size(), "link"));
      break;
    case Explanation::Scope::cable:
      text += !explanation.link_ends.empty() ? " on this port's cable" : ", and no cable at this port";
      break;
    case Explanation::Scope::fabric:
      text += " on the fabric's " + so_many(explanation.link_ends.size(), "link");
      break;
  }
  Millis missing{};
  for (const Period& gap : explanation.gaps) missing += gap.length();
  text += explanation.gaps.empty() ? "; all of the time was recorded"
                                   : fmt::format("; {} of {} was not recorded", span_text(missing),
                                                 span_text(explanation.window.length()));
  if (const auto doubts = std::ranges::count_if(explanation.cables, &CableReport::is_in_doubt); doubts > 0)
    text += fmt::format("; {} cannot be judged in full", so_many(static_cast<size_t>(doubts), "link"));
  if (!explanation.unknown_hosts.empty())
    text += "\nnot in the record at that time: " + printable(fold_hosts(explanation.unknown_hosts));
  return text + '\n';
}

std::string causes_text(const std::vector<Finding>& findings, Side side) {
  std::vector<std::string> causes;
  for (const Finding& finding : findings) {
    const bool names_an_end = !finding.counter.empty() && !finding.at_both_ends && finding.side != side;
    causes.push_back((names_an_end ? "far end: " : "") + cause_text(finding));
  }
  return fmt::format("{}", fmt::join(causes, ", "));
}

std::string explanation_text(const Explanation& explanation, Zone zone, bool all) {
  return ExplanationText(explanation, zone, all).text();
}

}  // namespace pmad

#include "weeks/lives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

namespace weeks {
namespace {

using enum Event::Kind;

constexpr double kTerabyte = 1e12;
// Rounds have seen a link's return by then.
constexpr double kSettled = 5 * kMinute;

const ListedFault* open_fault_of(const Listing& listing, size_t cable) {
  const auto found = std::ranges::find_if(
      listing.faults, [&](const ListedFault& fault) { return fault.is_open() && fault.is_of(cable); });
  return found != listing.faults.end() ? &*found : nullptr;
}

std::set<std::string> alerts_of(const Listing& listing, Happening::Subject subject, size_t number) {
  std::set<std::string> series;
  for (const Claim& alert : listing.alerts) {
    if (alert.subject == subject && alert.number == number) series.insert(alert.text);
  }
  return series;
}

class LifeScorer {
 public:
  LifeScorer(Score& score, const std::vector<Listing>& listings, const History& history,
             const Devices& devices, const Deeds& deeds)
      : score_(score),
        listings_(listings),
        history_(history),
        devices_(devices),
        deeds_(deeds),
        truth_(history, devices, deeds) {}

  void run() {
    for (size_t cable = 0; cable < devices_.links.size(); ++cable) check_evidence(cable);
    check_open_faults();
    for (const auto& [number, deed] : deeds_) {
      const Event& event = history_.events[number];
      ++score_.work[std::string(event.name())];
      if (event.kind == repair) check_repair(number, deed);
      if (event.kind == ack) check_ack(event, deed);
    }
    for (const Event& event : history_.events) {
      if (event.kind == left_down) check_left_down(event);
    }
    for (const ListedFault& fault : listings_.back().faults) {
      if (fault.whole.subject == Happening::Subject::cable)
        ++score_.endings[fault.is_open() ? "open" : fault.ending];
    }
  }

 private:
  // Once for each subject.
  void fail(Failure::Kind kind, const std::string& subject, const Listing& listing, const std::string& text) {
    if (told_.emplace(kind, subject).second)
      score_.failures.push_back(
          {kind, kFaultList, fmt::format("{} at {}: {}", subject, time_text(listing.time), text)});
  }
  std::string name_of(size_t cable) const { return history_.layout.cable_name(cable); }
  std::string name_of(const Claim& claim) const {
    return claim.subject == Happening::Subject::cable ? name_of(claim.number)
                                                      : history_.layout.machines[claim.number].name;
  }
  Event::Kind kind_of(const Happening& happening) const { return history_.events[happening.event].kind; }

  std::vector<Listing>::const_iterator first_after(double time) const {
    return std::ranges::upper_bound(listings_, time, {}, &Listing::time);
  }
  auto listings_in(double begin, double end) const {
    return std::ranges::subrange(first_after(begin), first_after(std::max(begin, end)));
  }
  const Listing& first_seeing(double time, const Listing& at_latest) const {
    const auto later = listings_in(time, at_latest.time);
    const auto sure = std::ranges::find_if(later, &Listing::is_sure);
    return sure != later.end() ? *sure : at_latest;
  }
  const Listing& last_before(double time) const { return *std::prev(first_after(time)); }

  // Of the cable itself, and not of the machines at its ends.
  auto happenings_of(size_t cable) const {
    return std::views::filter(devices_.happenings, [cable](const Happening& one) {
      return one.subject == Happening::Subject::cable && one.number == cable;
    });
  }

  // The last time up to `now` at which the cable got a serial number that can be read, or was resolved.
  double last_mended(size_t cable, double now) const {
    double last = 0;
    for (size_t number = 0; number < history_.events.size(); ++number) {
      const Event& event = history_.events[number];
      double time = kNever;
      if (event.kind == repair && history_.layout.gives_serials()) time = event.over();
      if (event.kind == resolve && deeds_.contains(number)) time = deeds_.at(number).time;
      if (event.subject == cable && time <= now) last = std::max(last, time);
    }
    return last;
  }

  // A recorder that starts with its clock ahead cannot tell that it was not stopped for an hour.
  bool has_evidence(const Happening& fault, const Listing& listing) const {
    const size_t cable = fault.number;
    // A cable that counted takes its fault along to another port.
    const auto gives_other_ports = [&](const Event& event) {
      return fault.is_state && event.kind == swapped_adapter && event.subject == cable &&
             event.over() > fault.begin && event.over() < listing.time;
    };
    return last_mended(cable, listing.time) > fault.begin ||
           std::ranges::any_of(history_.events, gives_other_ports) ||
           (std::max(listing.time, listing.dated) - fault.end >=
                kHour - kMinute - truth_.clock_slack(fault.end, listing.time) &&
            listing.bytes[cable] - last_before(fault.end).bytes[cable] >= kTerabyte);
  }

  // A real fault that the list has shown stays in it, if only as a part of an outage.
  void check_evidence(size_t cable) {
    std::vector<Happening> faults = truth_.faults_of(nullptr, true);
    std::erase_if(faults, [&](const Happening& one) {
      return one.subject != Happening::Subject::cable || one.number != cable ||
             truth_.is_masked(one, nullptr);
    });
    const Happening* shown = nullptr;
    for (const Listing& listing : listings_) {
      if (const ListedFault* open = open_fault_of(listing, cable)) {
        for (const Happening& fault : faults) {
          if (fault.begin < listing.time && (shown == nullptr || fault.end > shown->end) &&
              std::ranges::any_of(
                  open->claims, [&](const Claim& one) { return truth_.tells_of(one, fault); }))
            shown = &fault;
        }
      }
      const auto has_it = [&](const ListedFault& one) { return one.is_open() && one.cables.contains(cable); };
      if (shown == nullptr || std::ranges::any_of(listing.faults, has_it)) continue;
      if (!has_evidence(*shown, listing)) {
        fail(Failure::Kind::closed_early, name_of(cable), listing,
             fmt::format("{} at {}", history_.events[shown->event].name(), time_text(shown->begin)));
      }
      shown = nullptr;
    }
  }

  // A fault that came back after clean traffic must stay away for twice as long.
  static double clean_time_for(const ListedFault& fault, const Listing& listing) {
    const ListedFault* last = nullptr;
    for (const ListedFault& other : listing.faults) {
      if (other.is_of(fault.whole.number) && other.id < fault.id && other.ending != "withdrawn" &&
          other.ending != "recovered" && (last == nullptr || other.id > last->id))
        last = &other;
    }
    if (last == nullptr || last->ending != "clean_traffic") return kHour;
    return std::max(kHour, 2 * (fault.whole.begin - last->whole.end));
  }

  // Why the fault should have closed, or nothing.
  std::string why_over(const ListedFault& fault, const Listing& listing) const {
    const double now = listing.time;
    double troubled = 0;
    for (const size_t cable : truth_.cables_of(fault.whole.subject, fault.whole.number))
      troubled = std::max(troubled, truth_.last_trouble(cable, now));
    if (now < troubled + kSettled) return "";
    if (fault.whole.subject != Happening::Subject::cable)
      return fault.whole.is_away || now > troubled + kHour + kSettled ? "its links work" : "";
    const size_t cable = fault.whole.number;
    const double mended = last_mended(cable, now);
    const auto is_later = [&](const Happening& one) { return one.begin < now && one.end > mended; };
    if (mended > 0 && std::ranges::none_of(happenings_of(cable), is_later))
      return "it was mended at " + time_text(mended);
    const Listing& seen = first_seeing(troubled + kMinute, listing);
    const double clean_time = clean_time_for(fault, listing) + kSettled + truth_.clock_slack(troubled, now);
    // Traffic shows nothing while the cable is in doubt, and a clear loses that of its round.
    const Listing* trusted = &listing;
    while (trusted != &seen && !trusted->cables_in_doubt.contains(cable)) --trusted;
    const bool is_tried =
        listing.bytes[cable] - trusted->bytes[cable] > 1.5 * kTerabyte && now > seen.time + clean_time;
    return is_tried && !fault.is_acked ? "it has carried traffic cleanly since " + time_text(troubled) : "";
  }

  // A fault may close one round after its evidence.
  void check_open_faults() {
    std::set<int64_t> overdue;
    for (const Listing& listing : listings_) {
      const std::set<int64_t> were_overdue = std::exchange(overdue, {});
      for (const ListedFault& fault : listing.faults) {
        if (!fault.is_open() || !listing.is_sure) continue;
        const Claim& whole = fault.whole;
        const auto has_alert = [&](const Claim& one) {
          return !alerts_of(listing, one.subject, one.number).empty();
        };
        if (!fault.is_acked && !fault.is_in_downtime && std::ranges::none_of(fault.claims, has_alert))
          fail(Failure::Kind::no_alert, name_of(whole), listing, whole.text);
        const std::string why = why_over(fault, listing);
        if (why.empty()) continue;
        overdue.insert(fault.id);
        if (were_overdue.contains(fault.id))
          fail(Failure::Kind::still_open, name_of(whole), listing, whole.text + "; " + why);
      }
    }
  }

  // Up to the next thing that happens to the cable, its fault and its series are those from before.
  void check_repair(size_t number, const Deed& deed) {
    const Event& event = history_.events[number];
    const size_t cable = event.subject;
    const Listing& before = last_before(event.at);
    double until = event.over() + (2 * kHour);
    for (const Happening& other : devices_.happenings) {
      if (other.event != number && truth_.is_at(other, cable) && other.end > before.time - kMinute)
        until = std::min(until, other.begin);
    }
    const std::set<std::string> series = alerts_of(before, Happening::Subject::cable, cable);
    for (const Listing& listing : listings_in(event.at, until)) {
      const ListedFault* open = open_fault_of(listing, cable);
      if (open != nullptr && open->id != deed.fault)
        fail(Failure::Kind::repair_alerts, name_of(cable), listing, "a new fault: " + open->whole.text);
      // check_ack() has those of a known fault.
      for (const std::string& alert : alerts_of(listing, Happening::Subject::cable, cable)) {
        if (!series.contains(alert) && (open == nullptr || !series.empty()))
          fail(Failure::Kind::repair_alerts, name_of(cable), listing, "a new series: " + alert);
      }
    }
  }

  // Any new trouble may, but not a dead link that stays so, nor a repair that can be told from a flap.
  double may_be_worse_from(size_t cable, double acked) const {
    const double seen = last_before(acked).time - kMinute;
    double from = kNever;
    for (const Happening& one : happenings_of(cable)) {
      const bool is_harmless = kind_of(one) == repair ? truth_.is_plain_repair(one)
                                                      : kind_of(one) == dead_cable && one.begin < seen;
      if (!is_harmless && one.end > seen)
        from = std::min(from, one.begin > seen ? one.begin : one.end - kMinute);
    }
    return from;
  }

  void check_ack(const Event& event, const Deed& deed) {
    const size_t cable = event.subject;
    const double worse = may_be_worse_from(cable, deed.time);
    const auto is_acked_at = [&](double time) {
      return std::ranges::any_of(deeds_, [&](const auto& entry) {
        const Event& other = history_.events[entry.first];
        return other.kind == ack && entry.second.fault == deed.fault && entry.second.time < time &&
               time < other.over() + 1;
      });
    };
    for (const Listing& listing : listings_in(deed.time, kNever)) {
      const ListedFault* open = open_fault_of(listing, cable);
      if (open == nullptr || open->id != deed.fault) return;
      if (!listing.is_sure) continue;
      const bool alerts = !alerts_of(listing, Happening::Subject::cable, cable).empty();
      if (alerts && listing.time < std::min(event.over(), worse))
        fail(Failure::Kind::known_alerts, name_of(cable), listing, open->whole.text);
      if (!alerts && !open->is_in_downtime && !is_acked_at(listing.time))
        fail(Failure::Kind::no_alert, name_of(cable), listing, "its ack has ended");
    }
  }

  void check_left_down(const Event& event) {
    ++score_.work[std::string(event.name())];
    const size_t cable = event.subject;
    const auto is_a_fault = [&](const ListedFault& fault) {
      return fault.is_open() && !fault.is_in_downtime && fault.cables.contains(cable);
    };
    for (const Listing& listing : listings_in(event.at + kSettled, event.over())) {
      if (listing.is_sure && !truth_.is_in_downtime(cable, listing.time) &&
          std::ranges::none_of(listing.faults, is_a_fault))
        fail(Failure::Kind::no_alert, name_of(cable), listing, "it is not back from its downtime");
    }
  }

  Score& score_;
  const std::vector<Listing>& listings_;
  const History& history_;
  const Devices& devices_;
  const Deeds& deeds_;
  const Truth truth_;
  std::set<std::pair<Failure::Kind, std::string>> told_;
};

}  // namespace

void score_lives(Score& score, const std::vector<Listing>& listings, const History& history,
                 const Devices& devices, const Deeds& deeds) {
  LifeScorer(score, listings, history, devices, deeds).run();
}

}  // namespace weeks

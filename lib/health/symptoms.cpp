#include "health/symptoms.hpp"

#include <algorithm>

#include "health/congestion.hpp"

namespace pmad {
namespace {

// Less waiting than this is not worth a note.
constexpr double kNotableShare = 0.01;
constexpr double kNotableTicksPerSecond = 1000;

Trouble trouble_of(Counter counter) {
  constexpr std::array kDiscards{kRcvSwitchRelayErrors, kXmitDiscards, kXmitConstraintErrors,
                                 kRcvConstraintErrors,  kVl15Dropped,  kQp1Dropped};
  if (counter == kXmitWait) return Trouble::congested;
  return std::ranges::count(kDiscards, counter) > 0 ? Trouble::discards : Trouble::errors;
}

// A count that has fallen was reset.
uint64_t rise_from(uint64_t old, uint64_t now) { return now < old ? now : now - old; }

class PortSymptoms {
 public:
  PortSymptoms(const FabricPort& port, const Criteria& criteria, std::vector<Symptom>& symptoms)
      : port_(port),
        criteria_(criteria),
        interval_(criteria.last_interval(port)),
        since_(criteria.change_since(port)),
        baseline_(since_ ? find_port(*criteria.since, port.key()) : nullptr),
        symptoms_(symptoms) {}

  void find() {
    if (const PmadFacts* own = port_.pmad.get(); own != nullptr && own->verdict) {
      take_verdict(*own->verdict, own->port);
    } else {
      for (const auto& counter : kCounters) {
        if (counter.group == Group::error && is_judged(counter.id)) judge_errors(counter);
      }
      judge_fec();
    }
    if (has_fault_) add_details();
    if (is_judged(kXmitWait)) judge_waiting();
  }

 private:
  bool is_judged(Counter counter) const {
    return port_.counters.present[counter] && !criteria_.suppressed[counter];
  }
  bool has_baseline(Counter counter) const {
    return baseline_ != nullptr && baseline_->counters.present[counter];
  }

  std::optional<uint64_t> threshold_of(Counter counter) const {
    const auto found = criteria_.thresholds.find(kCounters[counter].name);
    return found == criteria_.thresholds.end() ? std::nullopt : std::optional(found->second);
  }

  // What is held against the threshold.
  uint64_t count_of(Counter counter) const {
    return since_ && has_baseline(counter) ? since_->counted[counter].value_or(0)
                                           : port_.counters.values[counter];
  }

  uint64_t rise_of(Counter counter) const { return interval_ ? interval_->counted[counter].value_or(0) : 0; }

  std::string count_text(Counter counter) const {
    const uint64_t count = count_of(counter);
    const std::string_view name = kCounters[counter].name;
    const bool stuck = port_.counters.saturated[counter];
    if (!has_baseline(counter) && rise_of(counter) > 0) {
      return fmt::format("{} +{} (now {}{})", name, rise_of(counter), count, stuck ? ", saturated" : "");
    }
    return fmt::format("{} {}{}{}", name, has_baseline(counter) ? "+" : "", count,
                       stuck ? " (saturated)" : "");
  }

  void add(Trouble trouble, bool is_fault, std::string text, double size = 0, double rise = 0) {
    has_fault_ |= is_fault;
    symptoms_.push_back({&port_, trouble, is_fault, std::move(text), size, rise});
  }

  void note_if_saturated(Counter counter) {
    if (!port_.counters.saturated[counter]) return;
    add(Trouble::saturated, false,
        fmt::format("{} {} (saturated)", kCounters[counter].name, port_.counters.values[counter]));
  }

  // It stands in for the counts, since it knows when they were made.
  void take_verdict(const HostFindings& verdict, const std::string& own_name) {
    for (const HostFinding& finding : verdict) {
      if (finding.counter && criteria_.suppressed[*finding.counter]) continue;
      const bool is_elsewhere = !finding.port.empty() && finding.port != own_name;
      add(finding.trouble, finding.trouble == Trouble::unhealthy,
          (is_elsewhere ? finding.port + ": " : "") + finding.text);
    }
  }

  void judge_errors(const CounterInfo& counter) {
    const uint64_t count = count_of(counter.id);
    if (count <= threshold_of(counter.id).value_or(0)) return note_if_saturated(counter.id);
    add(trouble_of(counter.id), true, count_text(counter.id), static_cast<double>(count),
        static_cast<double>(rise_of(counter.id)));
  }

  // They are the symbol errors of a link with FEC.
  void judge_fec() {
    const auto blocks = uncorrectable_blocks(port_.details);
    if (!blocks || criteria_.suppressed[kSymbolErrors]) return;
    const auto old = baseline_ != nullptr ? uncorrectable_blocks(baseline_->details) : std::nullopt;
    const uint64_t count = rise_from(old.value_or(0), *blocks);
    // A baseline without details cannot show that they are new.
    const bool may_be_old = has_baseline(kSymbolErrors) && !old;
    if (count <= threshold_of(kSymbolErrors).value_or(0) || (may_be_old && !has_fault_)) return;
    add(Trouble::errors, true, fmt::format("{}{} uncorrectable FEC blocks", old ? "+" : "", count),
        static_cast<double>(count));
  }

  // They explain a fault, and rank after every other.
  void add_details() {
    for (const auto& [info, value] : port_.details) {
      if (info->layout > DetailLayout::xmit_discards) continue;
      std::optional<uint64_t> old;
      for (const Detail& earlier : baseline_ != nullptr ? baseline_->details : kNone) {
        if (earlier.info == info) old = earlier.value;
      }
      const uint64_t count = rise_from(old.value_or(0), value);
      if (count > 0) add(Trouble::discards, true, fmt::format("{} {}{}", info->name, old ? "+" : "", count));
    }
  }

  void judge_waiting() {
    const auto threshold = threshold_of(kXmitWait);
    const bool is_fault = threshold && count_of(kXmitWait) > *threshold;
    const std::optional<Change>& change = interval_ ? interval_ : since_;
    if (!change || change->counted[kXmitWait].value_or(0) == 0) {
      if (is_fault)
        return add(Trouble::congested, true, count_text(kXmitWait), static_cast<double>(count_of(kXmitWait)));
      if (threshold || change) note_if_saturated(kXmitWait);
      return;
    }
    const auto ticks = static_cast<double>(change->counted[kXmitWait].value_or(0));
    const auto share = share_waiting(port_, *change);
    const auto rate = change->per_second(kXmitWait);
    const bool notable = share ? *share >= kNotableShare : !rate || *rate >= kNotableTicksPerSecond;
    if (!is_fault && !notable) return note_if_saturated(kXmitWait);

    std::string text = count_text(kXmitWait);
    if (!is_fault && rate) text = "PortXmitWait";
    if (rate)
      text += share ? fmt::format(" {} of the time", percent(*share))
                    : fmt::format(" at {}", change->rate_text(kXmitWait));
    add(Trouble::congested, is_fault, text, ticks, share.value_or(0));
    if (const auto load = share_sending(port_, *change))
      add(Trouble::congested, false, "load " + percent(*load));
  }

  static inline const Details kNone;

  const FabricPort& port_;
  const Criteria& criteria_;
  const std::optional<Change> interval_;
  const std::optional<Change> since_;
  const FabricPort* baseline_;
  std::vector<Symptom>& symptoms_;
  bool has_fault_ = false;
};

}  // namespace

void add_counter_symptoms(const FabricPort& port, const Criteria& criteria, std::vector<Symptom>& symptoms) {
  if (port.error.empty()) PortSymptoms(port, criteria, symptoms).find();
}

}  // namespace pmad

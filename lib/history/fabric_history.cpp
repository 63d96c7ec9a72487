#include "history/fabric_history.hpp"

#include <algorithm>
#include <utility>

#include "counters/change.hpp"
#include "counters/step.hpp"

namespace pmad {
namespace {

// Beyond these numbers of rises, neighbours merge. Waiting grows on every busy port, and needs no exact time.
constexpr size_t kMostRises = 256;
constexpr size_t kMostRisesOfWaiting = 4;

void append_rise(CounterFacts& counter, const Rise& rise) {
  std::vector<Rise>& rises = counter.rises;
  rises.push_back(rise);
  if (rises.size() <= (counter.name == kCounters[kXmitWait].name ? kMostRisesOfWaiting : kMostRises)) return;
  const auto span_of_pair = [&](size_t index) { return rises[index + 1].last - rises[index].first; };
  size_t shortest = 0;
  for (size_t index = 1; index + 1 < rises.size(); ++index) {
    if (span_of_pair(index) < span_of_pair(shortest)) shortest = index;
  }
  const Rise& next = rises[shortest + 1];
  rises[shortest] = {rises[shortest].first, next.last, saturating_add(rises[shortest].count, next.count),
                     true};
  rises.erase(rises.begin() + static_cast<ptrdiff_t>(shortest) + 1);
}

// A clear of the errors leaves traffic alone. A restart does not.
bool began_again(const PortReading& before, const PortReading& after) {
  return std::ranges::any_of(std::array{kXmitData, kRcvData}, [&](Counter counter) {
    return before.present[counter] && after.present[counter] &&
           step_between(before.values[counter], after.values[counter], {}, {.reset_must_halve = true}).kind ==
               Step::Kind::reset;
  });
}

void note_rate(PortHistory& history, const FabricPort& port) {
  if (!port.peer) return;
  if (std::exchange(history.peer, port.peer->key()) != port.peer->key()) history.best_rate.reset();
  const auto rate = port.link && port.link->state == PortState::active ? port.link->rate : std::nullopt;
  if (rate && (!history.best_rate || rate->gbps() > history.best_rate->gbps())) history.best_rate = rate;
}

// Adds one reading to a port's history.
class ReadingAdder {
 public:
  ReadingAdder(PortHistory& history, const FabricPort& port, WallTime read_at, FabricNews& news)
      : history_(history), port_(port), read_at_(read_at), news_(news) {}

  void add(std::optional<WallTime> watched_since) {
    const auto totals_id = port_.pmad ? std::optional(port_.pmad->totals_id) : std::nullopt;
    if (history_.reading && history_.totals_id == totals_id) {
      add_rises(*history_.reading);
    } else {
      // pmad's totals begin again with each boot, and a port that is new has just been started.
      if (history_.reading && history_.totals_id && totals_id) note_restart(history_.read_at);
      if (!history_.reading && watched_since) note_restart(*watched_since);
      start_following();
    }
    add_fec();
    for (const auto& counter : kCounters) {
      if (kErrorsAndWait[counter.id] && port_.counters.present[counter.id])
        note_saturation(counter.name, port_.counters.saturated[counter.id]);
    }
    history_.reading = port_.counters;
    history_.read_at = read_at_;
    history_.totals_id = totals_id;
  }

 private:
  void start_following() {
    history_.followed_since = read_at_;
    history_.uncorrectable_blocks.reset();
    for (CounterFacts& counter : history_.counts.counters) counter.undated = 0;
    for (const auto& counter : kCounters) {
      if (kErrorsAndWait[counter.id]) add_undated(counter.name, port_.counters[counter.id].value_or(0));
    }
  }

  void add_rises(const PortReading& before) {
    if (began_again(before, port_.counters)) note_restart(history_.read_at);
    const Change change = Change::between(before, port_.counters);
    for (const auto& counter : kCounters) {
      if (!kErrorsAndWait[counter.id]) continue;
      if (before.present[counter.id]) {
        add_rise(counter.name, change.counted[counter.id].value_or(0));
      } else {
        add_undated(counter.name, port_.counters[counter.id].value_or(0));
      }
    }
  }

  void add_fec() {
    const auto blocks = uncorrectable_blocks(port_.details);
    if (!blocks) return;
    if (const auto before = std::exchange(history_.uncorrectable_blocks, blocks)) {
      add_rise(kUncorrectableBlocks, step_between(*before, *blocks).counted);
    } else {
      add_undated(kUncorrectableBlocks, *blocks);
    }
    note_saturation(kUncorrectableBlocks, std::ranges::any_of(port_.details, [](const Detail& detail) {
                      return detail.info->counts_uncorrectable_blocks &&
                             detail.value == detail.info->field.max();
                    }));
  }

  void add_rise(std::string_view name, uint64_t count) {
    if (count == 0) return;
    const Rise rise{std::min(history_.read_at + 1ms, read_at_), read_at_, count, true};
    append_rise(history_.counts.find_or_add(name), rise);
    news_.counts.push_back({port_.key(), name, rise});
  }

  void add_undated(std::string_view name, uint64_t count) {
    if (count == 0) return;
    history_.counts.find_or_add(name).undated = count;
    const auto words = port_.counters.saturated[kRcvData] ? std::nullopt : port_.counters[kRcvData];
    history_.counts.bits_received = words ? std::optional(static_cast<double>(*words) * 32) : std::nullopt;
  }

  void note_saturation(std::string_view name, bool is_saturated) {
    if (is_saturated || history_.counts.find(name) != nullptr)
      history_.counts.find_or_add(name).is_saturated = is_saturated;
  }

  void note_restart(WallTime after) {
    std::vector<Period>& restarts = history_.counts.restarts;
    if (restarts.size() == kMostRises) restarts.erase(restarts.begin());
    news_.restarts.emplace_back(port_.key(), restarts.emplace_back(Period{after, read_at_}));
  }

  PortHistory& history_;
  const FabricPort& port_;
  const WallTime read_at_;
  FabricNews& news_;
};

}  // namespace

FabricNews FabricHistory::add_round(const Ports& round, Instant now) {
  FabricNews news;
  const std::optional<WallTime> watched_since = began;
  for (const FabricPort& port : round) {
    PortHistory& history = ports.try_emplace(ports.end(), port.key())->second;
    note_rate(history, port);
    if (!port.error.empty()) continue;
    WallTime read_at = std::min(now.wall_of(port.counters.read_at), now.wall);
    if (history.reading) read_at = std::max(read_at, history.read_at + 1ms);
    ReadingAdder(history, port, read_at, news).add(watched_since);
    began = std::min(began.value_or(read_at), read_at);
  }
  return news;
}

void FabricHistory::add_baseline(const Ports& baseline, Instant now) {
  add_round(baseline, now);
  // A baseline without a time is taken to be from within the hour, so its rises are held to the whole limit.
  const auto has_no_time = [&](const FabricPort& port) { return port.counters.read_at > now.time; };
  if (!began || std::ranges::any_of(baseline, has_no_time)) began = now.wall;
  for (auto& [key, history] : ports) {
    history.counts = {};
    history.followed_since = history.read_at = *began;
  }
}

void FabricHistory::forget_before(WallTime time) {
  for (auto& [key, history] : ports) {
    std::erase_if(history.counts.restarts, [&](const Period& restart) { return restart.until < time; });
    for (CounterFacts& counter : history.counts.counters) {
      std::erase_if(counter.rises, [&](const Rise& rise) { return rise.last < time; });
      if (history.followed_since < time) counter.undated = 0;
    }
  }
}

const PortHistory* FabricHistory::find(PortKey key) const {
  const auto found = ports.find(key);
  return found == ports.end() ? nullptr : &found->second;
}

}  // namespace pmad

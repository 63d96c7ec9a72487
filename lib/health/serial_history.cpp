#include "health/serial_history.hpp"

#include <ranges>

#include "health/explanation.hpp"

namespace pmad {
namespace {

using ModuleEntries = std::vector<Dated<RecordedModule>>;

constexpr Millis kTrendWindow = 24h * 7;
constexpr double kRisingFactor = 10;
constexpr double kLeastRisenRawBer = 1e-9;
// The port that a cable left may be read this much later than the one that it came to.
constexpr Millis kReadingCycle = 1h;

// A port and a time at which a serial number was seen to have left it.
struct Departure {
  PortKey port;
  WallTime arrived;
  Period left;
};

class SerialFollower {
 public:
  SerialFollower(RecordedFabric& fabric, Period window, const Thresholds& thresholds)
      : fabric_(fabric), window_(window), thresholds_(thresholds) {
    for (const auto& [key, port] : fabric.ports) {
      for (size_t index = 1; index < port.modules.size(); ++index) {
        const auto& [when, before] = port.modules[index - 1];
        if (before.serial != port.modules[index].value.serial)
          departures_.emplace(before.serial, Departure{key, when.until, port.modules[index].when});
      }
    }
  }

  void add_arrivals(PortKey port, std::vector<CableNews>& news) {
    std::string last;  // a cable that is pulled and put back is no news
    for (const auto& [when, entry] : fabric_.ports.at(port).modules) {
      if (entry.serial.empty() || entry.serial == last) continue;
      CableNews arrival{CableNews::Kind::replaced, when, port, entry.serial,
                        std::exchange(last, entry.serial)};
      if (!overlap(when, window_)) continue;
      const Departure* from = origin_of(arrival);
      // Both ends of one cable show the same change.
      if ((from == nullptr && arrival.old_serial.empty()) || !is_first_end(arrival)) continue;
      if (from != nullptr) {
        arrival.kind = CableNews::Kind::moved;
        arrival.old_port = from->port;
        arrival.old_node = fabric_.name_of(from->port.first, from->left.since);
        arrival.old_faults = faults_before(*from);
      }
      news.push_back(std::move(arrival));
    }
  }

 private:
  bool is_first_end(const CableNews& arrival) {
    const auto [told, is_new] = told_.try_emplace({arrival.serial, arrival.old_serial}, arrival.port);
    return is_new || told->second == arrival.port;
  }

  // Split cables and twin transceivers are in several ports at once, so it must have been seen to leave.
  const Departure* origin_of(const CableNews& arrival) const {
    const Departure* latest = nullptr;
    for (auto [entry, end] = departures_.equal_range(arrival.serial); entry != end; ++entry) {
      const Departure& from = entry->second;
      const bool fits = from.port != arrival.port && from.arrived <= arrival.when.since &&
                        from.left.until <= arrival.when.until + kReadingCycle;
      if (fits && (latest == nullptr || from.left.until > latest->left.until)) latest = &from;
    }
    return latest;
  }

  // The link that went down when the cable was pulled does not count.
  size_t faults_before(const Departure& from) {
    const ModuleEntries& entries = fabric_.ports.at(from.port).modules;
    auto first = std::ranges::find(entries, from.arrived, [](const auto& entry) { return entry.when.until; });
    while (first != entries.begin() && std::prev(first)->value.serial == first->value.serial) --first;
    const WallTime since = first == entries.begin() ? WallTime() : first->when.until;
    const Period there{std::max(since, from.left.since - kRecurrenceWindow), from.left.since - 1ms};
    size_t faults = 0;
    for (const RecordedCable& cable : cables_in(fabric_, there)) {
      if (cable.near != from.port && cable.far != from.port) continue;
      const RecordedCounts counts = fabric_.counts(CableHistory::around(there), {cable.near, cable.far});
      faults += std::ranges::count_if(
          CableHistory(fabric_, cable, counts, thresholds_).incidents(there), [](const Incident& incident) {
            return std::ranges::any_of(incident.findings, [](const Finding& finding) {
              return finding.kind != FindingKind::not_active;
            });
          });
    }
    return faults;
  }

  RecordedFabric& fabric_;
  const Period window_;
  const Thresholds& thresholds_;
  std::multimap<std::string_view, Departure> departures_;
  std::map<std::pair<std::string, std::string>, PortKey> told_;
};

// Goes back from the last entry for as long as each rate is lower than the next.
std::optional<CableNews> rising_rate(PortKey port, const ModuleEntries& entries, WallTime until) {
  std::optional<CableNews> news;
  for (const auto& [when, recorded] : std::views::reverse(entries)) {
    if (when.until > until) continue;
    if (news && recorded.serial != news->serial) break;
    if (!recorded.raw_ber) continue;
    const double rate = *recorded.raw_ber;
    if (!news)
      news = {.kind = CableNews::Kind::rising,
              .when = when,
              .port = port,
              .serial = recorded.serial,
              .old_raw_ber = rate,
              .raw_ber = rate};
    if (rate > news->old_raw_ber) break;
    news->old_raw_ber = rate;
    news->when.since = std::max(when.until, until - kTrendWindow);
    if (when.until <= until - kTrendWindow) break;
  }
  const bool has_risen =
      news && news->raw_ber >= kLeastRisenRawBer && news->raw_ber >= kRisingFactor * news->old_raw_ber;
  return has_risen ? news : std::nullopt;
}

}  // namespace

std::vector<Incident> physical_incidents(const RecordedPort& port, Side side, Period period,
                                         WallTime record_end) {
  std::vector<Incident> incidents;
  for (size_t index = 0; index < port.modules.size(); ++index) {
    const auto& [when, entry] = port.modules[index];
    const bool lasts = index + 1 == port.modules.size();
    // A fault of the first round is in a window that begins with the record.
    const Period faulty{when.since,
                        std::max(when.until + 1ms, lasts ? record_end : port.modules[index + 1].when.since)};
    if (!entry.fault || !overlap(faulty, period)) continue;
    Incident& incident = incidents.emplace_back(Incident{faulty, {*entry.fault}, lasts});
    incident.findings.front().side = side;
  }
  return incidents;
}

std::vector<CableNews> cable_news(RecordedFabric& fabric, const std::vector<PortKey>& ports, Period window,
                                  const Thresholds& thresholds) {
  SerialFollower follower(fabric, window, thresholds);
  std::vector<CableNews> news;
  for (const PortKey& port : ports) {
    follower.add_arrivals(port, news);
    if (auto rising = rising_rate(port, fabric.ports.at(port).modules, window.until))
      news.push_back(std::move(*rising));
  }
  return news;
}

}  // namespace pmad

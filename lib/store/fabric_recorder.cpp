#include "store/fabric_recorder.hpp"

#include <utility>

#include "base/fail.hpp"
#include "health/congestion.hpp"

namespace pmad {
namespace {

// About 64 MB. Beyond this the oldest are lost, in a time that the record shows as not watched.
constexpr size_t kMostUnwrittenCounts = 1'000'000;

// A dead cable goes, with any end that only the memory holds. A live one starts a new history.
void forget_cables(const std::vector<PortKey>& ends, Ports& ports, FabricHistory& history) {
  if (ends.empty()) return;
  const std::set<PortKey> named(ends.begin(), ends.end());
  const auto is_named = [&](const FabricPort& port) {
    return named.contains(port.key()) || (port.peer && named.contains(port.peer->key()));
  };
  for (FabricPort& port : ports) {
    if (!is_named(port)) continue;
    PortHistory& past = history.ports[port.key()];
    past.peer.reset();
    past.best_rate.reset();
    past.counts = {};
  }
  std::erase_if(ports, [&](const FabricPort& port) { return is_named(port) && !port.discovered; });
  std::set<Guid> remaining;
  for (FabricPort& port : ports) {
    if (is_named(port) && (!port.is_up() || !port.unexplored.empty())) port.peer.reset();
    if (port.peer) remaining.insert(port.self.node->guid);
  }
  std::erase_if(ports, [&](const FabricPort& port) {
    return !port.discovered && !remaining.contains(port.self.node->guid);
  });
}

void add_dead_links(Ports& round, const Ports& remembered) {
  std::set<PortKey> swept;
  for (const FabricPort& port : round) swept.insert(swept.end(), port.key());
  remember_cables(round, remembered);
  add_unreached(round, remembered);
  for (FabricPort& port : round) {
    if (port.error.empty() && !swept.contains(port.key())) port.error = "discovery did not reach it";
  }
}

// A recorder may miss a round or be restarted. Single rounds come from a timer, whose period is not known.
Millis longest_gap_for(std::optional<Millis> interval) {
  return interval ? (2 * *interval) + 2min : Millis(15min + 30s);
}

}  // namespace

std::optional<Routes> FabricRecorder::recall(Ports& round, Ports& previous, FabricHistory& history,
                                             Instant now) {
  std::optional<Routes> routes;
  forgotten_.clear();
  attempt([&] {
    if (!writer_) {
      unwritten_ = {};
      RecordWriter writer(settings_.file, settings_.limits);
      if (!writer.is_of(round))
        fail("{} is the record of another fabric; give each subnet a file of its own", settings_.file);
      if (auto memory = writer.recall(now, now.wall - kRecentWindow - 1h)) {
        add_dead_links(round, memory->ports);
        previous = std::move(memory->ports);
        history = std::move(memory->history);
        routes = std::move(memory->routes);
      }
      if (writer.last_round() > now.wall + 1min)
        settings_.complain(fmt::format(
            "the clock is behind the last round in {}; new rounds get that round's time until it catches up",
            settings_.file));
      writer_.emplace(std::move(writer));
    }
    forgotten_ = writer_->ports_to_forget();
    forget_cables(forgotten_, round, history);
  });
  return routes;
}

void FabricRecorder::keep(const Ports& round, const FabricHistory& history, const FabricNews& news,
                          const Criteria& criteria, const Routes& routes, Lid manager, WallTime now) {
  if (!writer_) return;
  // Waiting grows on every busy port, so the record has only the times of congestion.
  std::ranges::copy_if(
      news.counts, std::back_inserter(unwritten_.counts),
      [](const FabricNews::Count& count) { return count.counter != kCounters[kXmitWait].name; });
  unwritten_.restarts.insert(unwritten_.restarts.end(), news.restarts.begin(), news.restarts.end());
  if (unwritten_.counts.size() > kMostUnwrittenCounts)
    unwritten_.counts.erase(unwritten_.counts.begin(), unwritten_.counts.end() - kMostUnwrittenCounts);

  RecordedRound recorded{.time = now,
                         .longest_gap = longest_gap_for(settings_.interval),
                         .is_last = !settings_.interval,
                         .ports = round,
                         .history = history,
                         .news = unwritten_,
                         .routes = routes,
                         .forgotten = forgotten_};
  for (const FabricNews::Count& count : news.counts) {
    const FabricPort* port =
        count.counter == kCounters[kXmitWait].name ? find_port(round, count.port) : nullptr;
    const auto change = port != nullptr ? criteria.last_interval(*port) : std::nullopt;
    if (change && is_congested(*port, *change))
      recorded.congested.emplace_back(count.port, share_waiting(*port, *change));
  }
  const auto host = std::ranges::find_if(
      round, [&](const FabricPort& port) { return port.discovered && port.lid == manager; });
  if (is_unicast(manager) && host != round.end()) recorded.manager = host->key();

  attempt([&, &writer = *writer_] {
    if (writer.keep_up(now, criteria.thresholds) && !std::exchange(has_said_full_, true))
      settings_.complain(fmt::format("{} has reached --record-size, so its oldest history is dropped early",
                                     settings_.file));
    writer.write(recorded);
    unwritten_ = {};
    if (!std::exchange(problem_, "").empty()) settings_.complain("recording again in " + settings_.file);
  });
}

void FabricRecorder::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const SqliteError& error) {
    say(record_problem(settings_.file, error));
    // Someone may move the file away, and a new one is then begun.
    if (error.means_damage()) writer_.reset();
  } catch (const std::runtime_error& error) {
    say(error.what());
  }
}

// Each problem is told once.
void FabricRecorder::say(const std::string& text) {
  has_failed_ = true;
  if (std::exchange(problem_, text) != text) settings_.complain("not recording: " + text);
}

}  // namespace pmad

// Adds rounds to a record. Each round is one transaction, and holds only what differs from the one before.
#pragma once

#include "os/fd.hpp"
#include "store/record_modules.hpp"
#include "store/record_reader.hpp"
#include "store/record_readings.hpp"
#include "store/record_upkeep.hpp"

namespace pmad {

struct RecordedRound {
  WallTime time;
  Millis longest_gap{};  // a longer time since the round before was not watched
  bool is_last = false;  // no other round of this process follows
  const Ports& ports;
  const FabricHistory& history;
  const FabricNews& news;
  std::vector<std::pair<PortKey, std::optional<double>>> congested;  // with the share of time spent waiting
  const Routes& routes;
  std::optional<PortKey> manager;
  std::vector<PortKey> forgotten;  // those of ports_to_forget() that this round has dealt with
};

// What a sweep knew when it wrote its last round.
struct SweepMemory {
  Ports ports;  // with their error counters
  FabricHistory history;
  Routes routes;
};

// Throws SqliteError, or another error whose text names the file.
class RecordWriter {
 public:
  // Makes the file if there is none, and keeps other writers out.
  RecordWriter(const std::string& file, RecordLimits limits);

  // False if these ports share next to nothing with the record's.
  bool is_of(const Ports& ports) const;
  // With the rises since `since`. Empty if the record holds no round.
  std::optional<SweepMemory> recall(Instant now, WallTime since) const;
  std::vector<PortKey> ports_to_forget() const;
  std::optional<WallTime> last_round() const;

  // After a failure the file is as before, and the round's news may be given again.
  void write(const RecordedRound& round);
  // Returns whether history was dropped for want of room.
  bool keep_up(WallTime now, const Thresholds& thresholds) {
    return pmad::keep_up(database_, now, limits_, thresholds);
  }

 private:
  struct StoredPort {
    int64_t id = 0;
    std::optional<RecordedLink> status;
    std::optional<SavedReading> reading;
  };
  // The newest rows of the file.
  struct Latest {
    std::map<PortKey, StoredPort> ports;
    std::map<Guid, std::string> names;
    std::map<std::string, int64_t, std::less<>> counter_ids;
    std::optional<RecordedSubnet> subnet;
    Routes routes;
    ModuleWriter modules;
  };

  void load();
  StoredPort& stored_port(PortKey key);
  void write_links(const RecordedRound& round, Period when);
  void write_readings(const RecordedRound& round);
  void write_news(const RecordedRound& round, Period when);
  void write_routes(const Routes& routes, Period when);
  void write_watch(const RecordedRound& round, Period when);

  Fd lock_;  // closed last, because closing the file drops SQLite's locks on it too
  Database database_;
  RecordLimits limits_;
  Latest latest_;
  bool is_stale_ = false;  // a transaction was undone
};

// Asks the recorder, which may be running, to forget the cables of these ports in its next round.
void ask_to_forget(const std::string& file, const std::vector<PortKey>& ports);

}  // namespace pmad

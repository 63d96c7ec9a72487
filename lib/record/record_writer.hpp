// Adds a timeline's new rounds to a record, in one transaction.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/live_timeline.hpp"
#include "record/record_readings.hpp"
#include "record/record_upkeep.hpp"

namespace pmad {

// Throws SqliteError, or another error whose text names the file.
class RecordWriter {
 public:
  // The caller has the file's RecordLock.
  RecordWriter(const std::string& file, RecordLimits limits);

  // False if these ports share next to nothing with the record's.
  bool is_of(const Ports& ports) const;
  // Puts the record's last `window` in the timeline's place. A record without rounds leaves the timeline as
  // it is, to be written whole.
  void recall(LiveTimeline& timeline, Instant now, Millis window) const;
  void read_comments(LiveTimeline& timeline) const;
  std::vector<PortRef> ports_to_forget() const;

  // Writes what came after the timeline's `stored_until`. After a failure the file is as before. `forgotten`
  // are those of ports_to_forget() that it has dealt with.
  void write(LiveTimeline& timeline, const std::vector<PortRef>& forgotten, bool is_last_round);
  // Returns whether history was dropped for want of room.
  bool prune(const Thresholds& thresholds) { return prune_record(database_, limits_, thresholds); }
  // Returns whether all of SQLite's log is now in the file.
  bool empty_log(Millis wait_for_readers);

 private:
  struct StoredPort {
    int64_t id = 0;
    std::optional<SavedReading> reading;
  };

  void load();
  StoredPort& stored_port(const PortRef& port);
  std::optional<int64_t> id_or_null(const std::optional<PortRef>& port);
  void write_watched(const LiveTimeline& timeline);
  void write_nodes(const LiveTimeline& timeline);
  void write_links(const LiveTimeline& timeline);
  void write_hosts(const LiveTimeline& timeline);
  void write_modules(const LiveTimeline& timeline);
  void write_counts(const LiveTimeline& timeline);
  void write_readings(const LiveTimeline& timeline, bool is_last_round);
  void write_plans(const LiveTimeline& timeline);
  void write_routes(const Routes& routes, Period round);

  Database database_;
  RecordLimits limits_;
  // The newest rows of the file.
  std::map<PortRef, StoredPort> ports_;
  std::map<std::string, int64_t, std::less<>> counter_ids_;
  Routes routes_;
  ExpectationsPtr plan_;
  bool is_stale_ = false;  // a transaction was undone, or has changed their times
};

// Asks the recorder, which may be running, to forget the cables of these ports in its next round.
void ask_to_forget(const std::string& file, const std::vector<PortRef>& ports);

}  // namespace pmad

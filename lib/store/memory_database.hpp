// What a host remembers of its ports, in SQLite. pmad-files(5) describes the tables.
#pragma once

#include "history/history.hpp"
#include "history/port_label.hpp"
#include "store/sqlite.hpp"

namespace pmad {

struct StoredPort {
  int64_t id = 0;
  PortLabel label;
  std::string boot_id;  // whose monotonic clock the history's times are on
  // Added to those times, it gives the stored ones: Unix nanoseconds, unless the clock has been wrong.
  Duration origin{};
  // These say which machine the port belongs to.
  std::string present_in_boot;
  std::vector<Guid> neighbours;
  History history;

  // A port with no history yet.
  static StoredPort make(int64_t id, PortLabel label, std::string boot_id, Instant now);
  // Moves the history of an earlier boot onto this one's clock, before `now`.
  void carry_into(const std::string& new_boot_id, Instant now);
  bool operator==(const StoredPort&) const = default;
};

// The history may leave out the series and the conditions that have not changed.
struct PortChanges {
  StoredPort port;
  bool is_whole = false;
};

// Its content cannot be used, by this release or a later one.
struct DamagedMemory : std::runtime_error {
  using runtime_error::runtime_error;
};

// Every call can throw DamagedMemory, or another runtime_error if the file itself is not at fault.
class MemoryDatabase {
 public:
  // Makes the file if there is none.
  explicit MemoryDatabase(const std::string& file);

  std::vector<StoredPort> load();
  // One transaction, which is on the disk on return. Ports whose ids are not in `kept` are deleted.
  void save(std::span<const PortChanges> changes, std::span<const int64_t> kept);
  // False if another program has removed, moved or changed the file.
  bool is_as_left() const;

 private:
  void save_port(const PortChanges& changes);
  void save_series(const StoredPort& port, std::string_view kind, const std::string& counter,
                   const Series& series);

  Database database_;
  int64_t data_version_ = 0;
};

}  // namespace pmad

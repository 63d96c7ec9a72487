// Reads a record. It needs no right to write, and works beside the recorder.
#pragma once

#include <set>
#include <unordered_map>

#include "store/record_schema.hpp"

namespace pmad {

// Throws SqliteError.
class RecordReader : public RecordedFabric {
 public:
  // The database must outlive this. `watched` is empty if it holds no round.
  explicit RecordReader(const Database& database);

  RecordedCounts counts(Period period, const std::vector<PortKey>& only) override;
  std::vector<Congestion> congestion(Period period) override;
  std::vector<Dated<std::vector<Lid>>> reroutes(Period period) override;
  const Routes& routes_at(WallTime time) override;

  PortKey key_of(int64_t port_id) const;

  std::map<PortKey, int64_t> port_ids;
  std::map<int64_t, std::string> counter_names;

 private:
  void read_ports();
  void read_links();
  void add_counts(Statement& rows, RecordedCounts& counts) const;

  const Database& database_;
  std::unordered_map<int64_t, PortKey> keys_;
  Routes routes_;
  std::optional<WallTime> routes_time_;
};

}  // namespace pmad

// A record as a timeline. It needs no right to write, and works beside the recorder.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "record/record_schema.hpp"

namespace pmad {

// Throws SqliteError.
class RecordReader : public Timeline {
 public:
  // The database must outlive this. `watched` is empty if it holds no round.
  explicit RecordReader(const Database& database);

  PortCounts counts(Period period, const std::vector<PortRef>& only) override;
  std::vector<Congestion> congestion(Period period) override;
  HostFindings host_findings(Period period) override;
  Changes<std::vector<Lid>> reroutes(Period period) override;
  const Routes& routes_at(WallTime time) override;
  ExpectationsPtr plan_at(WallTime time) override;

  const PortRef& port_with_id(int64_t id) const;

  std::map<PortRef, int64_t> port_ids;
  std::map<int64_t, std::string> counter_names;

 private:
  void read_ports();
  PortRef read_listed_host(const Statement& row, int column);
  void read_links();
  void read_modules();
  void add_counts(Statement& rows, PortCounts& counts) const;

  const Database& database_;
  std::unordered_map<int64_t, PortRef> by_id_;
  Routes routes_;
  std::optional<WallTime> routes_time_;
  ExpectationsPtr plan_;
  ptrdiff_t plan_version_ = 0;
};

}  // namespace pmad

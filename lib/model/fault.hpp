// The faults that a recorder follows from round to round.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/subject.hpp"

namespace pmad {

struct Redating;

struct Fault {
  // What an end of the cable has received since the fault last showed.
  struct CleanTraffic {
    double bytes = 0;
    std::optional<uint64_t> reading;  // of PortRcvData
    uint64_t source = 0;              // differs for another port or another agent
  };

  Life life;
  Subject subject;  // without findings; a cable keeps the order of its ends
  // Their sides count from the subject's near end. A later round can still explain a recent finding away.
  std::vector<Finding> recent;
  std::vector<Finding> settled;
  WallTime last_shown;
  WallTime last_lasted;           // the last round that saw a state, such as a link that is down
  bool has_never_worked = false;  // it is a planned cable that was not there

  std::array<CleanTraffic, 2> clean;
  // The worst level seen so far, by measure. The levels are not raised while an ack holds.
  std::map<std::string, double> levels;

  std::vector<Finding> findings() const;
  void name_nodes(const NodeNames& names);
  void redate(const Redating& redated);
};

// A subject has at most one open fault, which is its last. An outage keeps the key that it opened with.
using Faults = std::multimap<SubjectKey, Fault>;

// How much of its subnet a recorder's last round could judge.
struct Coverage {
  std::string subnet;  // empty if the recorder follows no faults
  size_t links = 0;
  size_t cables_in_doubt = 0;
  size_t ports_unread = 0;  // whose links are up
  size_t ports_unexplored = 0;
  std::string why_not_discovered;

  bool is_complete() const {
    return cables_in_doubt + ports_unread + ports_unexplored == 0 && why_not_discovered.empty();
  }
};

}  // namespace pmad

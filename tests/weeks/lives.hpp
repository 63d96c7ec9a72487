// Holds the list of faults and the alerts, as they were from round to round, against the truth.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "weeks/score.hpp"

namespace weeks {

struct ListedFault {
  int64_t id = 0;
  Claim whole;                // from its start to when it last showed
  std::vector<Claim> claims;  // none while it is only work in a downtime
  std::set<size_t> cables;    // its own, or those of an outage
  bool is_acked = false;
  bool is_in_downtime = false;
  std::string ending;  // empty while it is open

  bool is_open() const { return ending.empty(); }
  bool is_of(size_t cable) const {
    return whole.subject == Happening::Subject::cable && whole.number == cable;
  }
};

struct Listing {
  double time = 0;       // at which the round was over
  double dated = 0;      // by the recorder
  bool is_sure = false;  // it saw the fabric, and had the right time
  std::vector<ListedFault> faults;
  std::vector<Claim> alerts;  // the series of cable_fault
  std::set<size_t> cables_in_doubt;
  std::vector<double> bytes;  // that each cable has really carried
};

void score_lives(Score& score, const std::vector<Listing>& listings, const History& history,
                 const Devices& devices, const Deeds& deeds);

}  // namespace weeks

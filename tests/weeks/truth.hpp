// What really happened in a week that has been played, and what an answer should therefore say.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "weeks/devices.hpp"

namespace weeks {

// One thing that an answer says.
struct Claim {
  Happening::Subject subject{};
  size_t number = 0;
  double begin = 0;
  double end = 0;
  bool is_doubt = false;    // and else it is a fault
  bool is_away = false;     // it says only that the subject is down now
  bool is_a_count = false;  // it names a cable for whatever made it count
  std::string text;
  bool is_shared = false;       // it is one outage of several switches
  bool is_in_downtime = false;  // it is shown as known, and raises no alert
  double said = kNever;         // in which round, or else in hindsight
};

// What the operator did.
struct Deed {
  double time = 0;
  int64_t fault = 0;  // the ID of the open one that it was about
};
// By event. Only a cable that had an open fault has a deed for its ack, resolve or repair.
using Deeds = std::map<size_t, Deed>;

class Truth {
 public:
  Truth(const History& history, const Devices& devices, const Deeds& deeds)
      : history_(history), devices_(devices), deeds_(deeds) {}

  // The faults of the job, or without one, of the fabric. Hindsight knows of every downtime.
  std::vector<Happening> faults_of(const Job* job, bool in_hindsight) const;
  bool tells_of(const Claim& claim, const Happening& fault) const;
  bool is_true(const Claim& claim, const Job* job) const;
  // Whether every reading is as it could have been without the fault. docs/rules.md lists these cases.
  bool is_masked(const Happening& fault, const Job* job) const;

  // The cables that the job may use at that time.
  bool uses(const Job& job, size_t cable, double time) const;
  std::vector<size_t> cables_of(Happening::Subject subject, size_t number) const;
  bool is_at(const Happening& happening, size_t cable) const;
  // The end of the last thing to begin by `now` that happened to the cable, or took it down.
  double last_trouble(size_t cable, double now) const;
  // How far off the recorder's dates of that time may be.
  double clock_slack(double begin, double end) const;

  bool is_in_downtime(size_t cable, double time) const;
  // It is the repair of an open fault, and something tells it from a flap.
  bool is_plain_repair(const Happening& happening) const;

 private:
  bool is_under(const Event& downtime, Happening::Subject subject, size_t number) const;
  bool is_loss(const Happening& happening) const;
  std::array<double, 2> rounds_around(const Happening& loss) const;
  bool is_planned(const Happening& loss, double said) const;
  bool is_work(const Happening& happening, double said) const;
  bool joins_an_outage(const Claim& claim) const;
  bool repairs_a_fault(const Happening& repair) const;
  bool may_be_of_the_old_cable(const Happening& fault) const;
  bool is_excused(const Happening& happening, const Claim& claim) const;
  bool is_down(const Claim& claim, const Job* job) const;
  bool may_be_work(const Happening& fault) const;
  bool was_inactive(size_t cable, double begin, double end) const;
  bool is_last_rail(size_t cable, double begin, double end) const;
  bool meet(const Claim& claim, const Happening& happening) const;
  bool hits(const Happening& happening, const Job& job) const;
  std::array<double, 2> readings_around(size_t cable, double time) const;
  bool was_erased(size_t cable, double time) const;
  bool looks_like(const Happening& fault, const Happening& restart, const Job* job) const;
  bool is_masked_deadlock(const Happening& fault) const;

  const History& history_;
  const Devices& devices_;
  const Deeds& deeds_;
};

}  // namespace weeks

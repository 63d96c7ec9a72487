// What the search for switches' restarts and that for hosts' share: the lost links, and which are explained.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "assess/machines.hpp"
#include "assess/restarts.hpp"

namespace pmad {

// A lost link that a restart may explain.
struct Candidate : LinkLoss {
  bool is_taken = false;        // by a restart of its near end
  bool is_of_a_switch = false;  // a restart of its far end explains it

  bool is_its_own() const { return is_certain() && !is_of_a_switch; }
  bool may_be_new() const { return began_again || is_replaced || is_pending; }
};

// What became of a machine's links at the time of one loss.
struct JointLoss {
  std::vector<Candidate*> lost;
  bool one_stayed = false;  // the other fields are then incomplete
  size_t cannot_tell = 0;

  template <typename Member>
  size_t count(Member holds) const {
    return std::ranges::count(lost, true, holds);
  }
  // Whether a round saw one of them go, and none of them active.
  bool was_seen_whole(const Timeline& timeline) const;
};

class RestartSearch {
 public:
  RestartSearch(const Timeline& of, PortCounts& counted, Period period)
      : timeline(of), counts(counted), period_(period) {}

  std::vector<Candidate>& losses_at(const PortRef& port);
  // Those that lasted into the period, or are adjacent to it.
  std::span<Candidate> losses_around(const PortRef& port, Period period);
  // The losses of a machine that call for an explanation.
  std::vector<Candidate*> in_order(const std::vector<PortRef>& ports);
  JointLoss joint_loss(const Candidate& first, const std::vector<PortRef>& ports);

  // The link was there before the loss, and is not just being cabled.
  bool was_cabled(const LinkLoss& loss) const;
  bool has_reason(const LinkLoss& loss, std::string_view reason) const;

  // Assigns the losses to the restart, and gives `cause` to those that have no fault of their own.
  Restart& add(Restart restart, const std::vector<Candidate*>& lost, DownCause cause);
  // Gives `cause` to at most `most` link-downs at the far end.
  void excuse(const LinkLoss& loss, uint64_t most, DownCause cause);

  const Timeline& timeline;
  PortCounts& counts;
  Machines machines{timeline};
  std::vector<Restart> restarts;

 private:
  Candidate* lost_with(const Candidate& first, const PortRef& port);
  bool has_own_fault(const Candidate& loss, const std::vector<Candidate*>& rails) const;

  const Period period_;
  std::map<PortRef, std::vector<Candidate>> losses_;
};

// Each list has the ports of one machine. A switch explains its hosts' losses, so switches come first.
void find_switch_restarts(RestartSearch& search, const std::vector<std::vector<PortRef>>& switches);
void find_host_restarts(RestartSearch& search, const std::vector<PortRef>& ports);

}  // namespace pmad

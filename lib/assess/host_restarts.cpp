// A link-down is a reboot only if the host's other rails went with it.
#include <algorithm>
#include <optional>

#include "assess/restart_search.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

class HostRestarts {
 public:
  HostRestarts(RestartSearch& search, const std::vector<PortRef>& ports)
      : search_(search), timeline_(search.timeline), ports_(ports) {}

  void find() {
    std::vector<Restart>& restarts = search_.restarts;
    std::optional<size_t> last;
    for (Candidate* loss : search_.in_order(ports_)) {
      if (loss->is_taken) continue;
      if (last && is_of_the_boot(restarts[*last], *loss)) {
        add_to_boot(restarts[*last], *loss);
      } else if (add_restart(*loss)) {
        if (last && !restarts.back().parts.empty())
          wait_for_late_links(restarts[*last], restarts.back().parts.front().when);
        last = restarts.size() - 1;
      }
    }
  }

 private:
  // Whether another rail has such a loss around that time.
  bool another_rail(const LinkLoss& loss, Period period, const auto& holds) {
    return std::ranges::any_of(ports_, [&](const PortRef& port) {
      return port != loss.near && std::ranges::any_of(search_.losses_around(port, period), holds);
    });
  }

  bool was_cleared_too(const LinkLoss& loss) const {
    const std::vector<Period>& clears = timeline_.past_of(loss.far).restarts;
    const auto clear = std::ranges::lower_bound(clears, loss.back, {}, &Period::until);
    return clear != clears.end() && clear->since < loss.back;
  }

  bool was_commanded(const LinkLoss& loss) const {
    return !loss.lasts && loss.away <= kBootTime && search_.has_reason(loss, kDownsByCommand);
  }

  // Clearing the whole fabric also zeroes both ends' counters, but it cannot reach a port that is down.
  bool shows_restart(const Candidate& loss) const {
    const bool was_down = loss.seen && timeline_.link_at(loss.near, loss.went.until).state == LinkState::down;
    return was_commanded(loss) ||
           (loss.may_be_new() && (was_down || loss.is_of_a_switch || !was_cleared_too(loss)));
  }

  bool host_restarted(const Candidate& loss, const JointLoss& joint) {
    // Reloading a driver takes the links down on purpose, so only the switches count those link-downs.
    const auto was_intended = [&](const Candidate* one) {
      return !one->lasts && one->downs_at(Side::far) > 0 && one->downs_at(Side::near) == 0 &&
             error_level(search_.counts, one->near, one->period()) <= 1;
    };
    if (joint.count(&Candidate::is_its_own) > 1 &&
        (joint.count(&Candidate::may_be_new) > 0 || std::ranges::all_of(joint.lost, was_intended)))
      return true;
    const auto came_back_anew = [&](const Candidate& other) {
      return other.began_again && other.seen && other.back == loss.back && !was_cleared_too(other);
    };
    return std::ranges::any_of(joint.lost, [&](const Candidate* one) { return shows_restart(*one); }) ||
           another_rail(loss, loss.period(), came_back_anew);
  }

  // The loss of a host's only rail is simply a link that is down.
  bool host_is_off(const Candidate& loss, const JointLoss& joint) const {
    const size_t own = joint.count(&Candidate::is_its_own);
    if (own > 1) return joint.was_seen_whole(timeline_) && search_.was_cabled(loss);
    const auto is_away = [&](const PortRef& port) { return timeline_.link_at(port, loss.back).is_away(); };
    return own == 1 && loss.lasts && std::ranges::count_if(ports_, is_away) > 1;
  }

  // It was a dead link, and not a restart, if it stayed down for long or only a later reboot restored it.
  bool adapter_restarted(const Candidate& loss) {
    const auto restarted_meanwhile = [&](const Candidate& other) {
      return other.may_be_new() && overlap(other.went, loss.period());
    };
    return shows_restart(loss) && loss.away <= kBootTime &&
           !another_rail(loss, loss.period(), restarted_meanwhile);
  }

  // False if the loss is the cable's own.
  bool add_restart(Candidate& loss) {
    const JointLoss joint = loss.is_first ? JointLoss{} : search_.joint_loss(loss, ports_);
    if (loss.is_first || joint.one_stayed) {
      if (!loss.is_first && !adapter_restarted(loss)) return false;
      search_.add({Restart::Of::adapter, true}, {&loss},
                  loss.is_first || was_commanded(loss) ? DownCause::restart : DownCause::reset);
      return true;
    }
    const bool has_restarted = host_restarted(loss, joint);
    if (!has_restarted && !host_is_off(loss, joint)) return false;
    search_.add({Restart::Of::host, has_restarted}, joint.lost, DownCause::restart);
    return true;
  }

  bool is_of_the_boot(const Restart& restart, const Candidate& loss) const {
    // An adapter that was lost again before it could be read shows the boot's counters only now.
    const bool was_never_back = std::ranges::any_of(restart.parts, [&](const Restart::Part& part) {
      return part.loss.far == loss.far && part.loss.seen && part.loss.back > loss.went.since;
    });
    if (!restart.has_restarted || (loss.began_again && !was_never_back) || loss.is_replaced ||
        loss.is_first || loss.is_of_a_switch || loss.away >= kLinkUpTime ||
        search_.has_reason(loss, kDownsForBadSignal))
      return false;
    const auto downs_of = [](const LinkLoss& one) {
      return std::max({one.downs_at(Side::near), one.downs_at(Side::far), uint64_t{1}});
    };
    WallTime booted = WallTime::max();
    uint64_t downs = 1 + downs_of(loss);
    for (const Restart::Part& part : restart.parts) {
      booted = std::min(booted, part.loss.up.value_or(booted));
      if (part.is_of_the_boot && part.loss.far == loss.far) downs += downs_of(part.loss);
    }
    return downs <= kDownsPerBoot && loss.went.until >= booted && loss.went.since - kBootTime <= booted;
  }

  // A driver restarts all of a host's adapters alike, so if only one went down, its errors are uncertain.
  void add_to_boot(Restart& restart, Candidate& loss) {
    const auto stayed_up = [&](const PortRef& port) {
      return timeline_.link_at(port, loss.went.since).state == LinkState::active &&
             search_.losses_around(port, loss.went).empty();
    };
    const bool is_alone = std::ranges::any_of(ports_, stayed_up) && !was_commanded(loss);
    loss.is_taken = true;
    search_.excuse(loss, kDownsPerBoot, is_alone ? DownCause::reset : DownCause::restart);
    restart.parts.push_back(
        {.loss = loss, .when = loss.period(), .lasts = loss.lasts, .is_of_the_boot = true});
    wait_for_late_links(restart, loss.period());
  }

  // The host went down again before all of its links were active.
  void wait_for_late_links(Restart& restart, Period again) const {
    for (Restart::Part& part : restart.parts) {
      if (again.since > part.when.until) continue;
      part.when.until = std::max(part.when.until, std::min(part.loss.back, again.until + kLinkUpTime));
      part.lasts = part.loss.lasts && part.when.until == timeline_.last_round();
    }
  }

  RestartSearch& search_;
  const Timeline& timeline_;
  const std::vector<PortRef>& ports_;
};

}  // namespace

void find_host_restarts(RestartSearch& search, const std::vector<PortRef>& ports) {
  HostRestarts(search, ports).find();
}

}  // namespace pmad

#include "history/observe_ethernet.hpp"

#include <algorithm>
#include <utility>

#include "counters/ethernet.hpp"

namespace pmad {
namespace {

// Beyond this, the addresses that have gone are forgotten.
constexpr size_t kMostKnownGids = 64;

class EthernetComparison {
 public:
  EthernetComparison(const History& history, EthernetReading& seen, const Occurrence& dated)
      : before_(history.ethernet),
        seen_(seen),
        now_(dated.last),
        read_before_(std::min(history.ethernet_read_at.value_or(now_) + 1ns, now_)) {
    if (history.ethernet_failure || dated.unwatched)
      missed_from_ = history.ethernet_failure.value_or(dated).first;
  }

  History::Events run() {
    compare_counts();
    compare_members();
    compare_gids();
    compare_setup();
    return std::move(events_);
  }

 private:
  // A change of a link is read at once, and so has the time of this reading. A count may be as old as the
  // last. After a gap, the counts that a healthy port does not have are dated from the reading that was
  // missed.
  void add(Topic topic, std::string detail = {}, uint64_t count = 1) {
    const bool is_everyday = topic.kind == EventKind::congestion || is_routine(topic.counter);
    const bool is_counted = topic.kind == EventKind::errors || topic.kind == EventKind::gid_moved;
    const Time first = is_everyday ? read_before_ : missed_from_.value_or(is_counted ? read_before_ : now_);
    events_.push_back({std::move(topic), {first, now_, count, missed_from_.has_value(), std::move(detail)}});
  }

  // A counter that is new, or has fallen, only gives a baseline.
  uint64_t increase_of(const std::string& name) const {
    const auto old = before_.counts.find(name);
    const auto now = seen_.counts.find(name);
    if (old == before_.counts.end() || now == seen_.counts.end()) return 0;
    return now->second - std::min(now->second, old->second);
  }

  void compare_counts() {
    for (const auto& [name, total] : seen_.counts) {
      if (const uint64_t count = increase_of(name); count > 0 && measure_of(name) != kMemberLinkDowns)
        add({is_of_congestion(name) ? EventKind::congestion : EventKind::errors, name}, {}, count);
    }
  }

  // A driver also turns the carrier off in software, so a link-down must show in the count.
  void compare_members() {
    using enum BondMember::State;
    for (const auto& [name, old] : before_.members) {
      const auto found = seen_.members.find(name);
      if (found == seen_.members.end()) {
        if (old.state == up) add({EventKind::member_down, name}, "it left the bond");
        continue;
      }
      const BondMember& member = found->second;
      uint64_t downs = increase_of(EthernetCounter{kMemberLinkDowns, {}, name}.name());
      if (old.state == up && member.state == unused) downs = std::max<uint64_t>(downs, 1);
      if (downs > 0) add({EventKind::member_down, name}, member.down_reason, downs);
      if (member.state == up && (downs > 0 || old.state != up)) add({EventKind::member_up, name});
    }
  }

  // An address has an entry for each RoCE version, and one move is enough to tell.
  void compare_gids() {
    std::string move;
    for (const auto& [address, index] : seen_.gid_indexes) {
      const auto old = before_.gid_indexes.find(address);
      if (old != before_.gid_indexes.end() && old->second != index)
        move = fmt::format("from GID index {} to {}", old->second, index);
    }
    if (!move.empty()) add({EventKind::gid_moved}, move);
    if (before_.gid_indexes.size() < kMostKnownGids)
      seen_.gid_indexes.insert(before_.gid_indexes.begin(), before_.gid_indexes.end());
  }

  void compare_setup() {
    // A link that is down has no FEC.
    if (seen_.setup[SetupItem::fec].empty()) seen_.setup[SetupItem::fec] = before_.setup[SetupItem::fec];
    std::vector<std::string> changes;
    for (const SetupItemInfo& item : kSetupItems) {
      const std::string& old = before_.setup[item.id];
      const std::string& now = seen_.setup[item.id];
      if (item.compared_with != SetupItemInfo::Peers::none && !old.empty() && !now.empty() && old != now)
        changes.push_back(fmt::format("{} {} to {}", item.words, old, now));
    }
    if (!changes.empty()) add({EventKind::setup_changed}, fmt::to_string(fmt::join(changes, ", ")));
  }

  const EthernetReading& before_;
  EthernetReading& seen_;
  const Time now_;
  const Time read_before_;
  std::optional<Time> missed_from_;
  History::Events events_;
};

}  // namespace

History::Events observe_ethernet(History& history, EthernetReading seen, const Occurrence& dated) {
  History::Events events = EthernetComparison(history, seen, dated).run();

  Expected& expected = history.expected;
  // A port that is no longer a bond has no members to miss.
  expected.members = seen.members.empty() ? 0 : std::max(expected.members, seen.members.size());
  for (const auto& [name, member] : seen.members) {
    if (member.state == BondMember::State::up) expected.spare_members.erase(name);
  }
  history.ethernet = std::move(seen);
  history.ethernet_read_at = dated.last;
  history.ethernet_failure.reset();
  return events;
}

}  // namespace pmad

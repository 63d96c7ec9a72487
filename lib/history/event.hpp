// What can happen to a port.
#pragma once

#include <array>
#include <string>

#include "history/wall_clock.hpp"

namespace pmad {

// Events of one moment are listed in this order.
enum class EventKind : uint8_t {
  first_seen,
  unwatched,
  rebooted,
  lost,
  seen_again,
  replaced,
  device_added,
  link_down,
  member_down,
  device_removed,
  lent,
  bonding,
  link_up,
  member_up,
  rate_changed,
  pcie_changed,
  lid_changed,
  gid_moved,
  setup_changed,
  reset,
  errors,
  congestion,
  saturated,
  set,
  forgotten
};

struct EventKindInfo {
  std::string_view name;
  std::string_view message_id;  // in the journal
  bool is_trouble;
};

inline constexpr auto kEventKinds = std::to_array<EventKindInfo>({
    {"first_seen", "10cbcf010d0d46d085f37ab25a55bf8a", false},
    {"unwatched", "88214aeaa38b4db7afef41b4c6759e86", false},
    {"rebooted", "635579c885884e9b843a76053162826f", false},
    {"lost", "2d44101fa48a491a8a44519bc3f4d6f4", true},
    {"seen_again", "e4c831c86b6145e2beb607a515a0c607", false},
    {"replaced", "5e2e40279fcd4fb1bc15df8604b66b2e", false},
    {"device_added", "dcd96011adf14bb488851e1f6a06714b", false},
    {"link_down", "d8be0d15bfd9440b9a88d714a58a677c", true},
    {"member_down", "4c9192e6ee4742d3998cadebb542904b", true},
    {"device_removed", "a057260060c04dc89829e675568d083e", true},
    {"lent", "1d43578ccf9d4f3da222358e4f159076", false},
    {"bonding", "144bf3937dcd42778b946eb1bcb3d11c", false},
    {"link_up", "61496d4fde664ce59acc7339721ffe57", false},
    {"member_up", "bf6bed2004804703b8837124c971ac33", false},
    {"rate_changed", "cf5cedfc81e141fa9443ca042ef145ec", true},
    {"pcie_changed", "ceb511fd3c2e442a83d67463a597a600", true},
    {"lid_changed", "e334e97f2122419a9022c3df78a7ac20", false},
    {"gid_moved", "c729e6e551d948a0a15bc4676adf7b42", true},
    {"setup_changed", "303db1f242ee4139960ab224eaec9af4", false},
    {"reset", "f1c39949a29e4a2fba82907933caf6ed", false},
    {"errors", "4336eb77e61d4936992c1ddd5539bb11", true},
    {"congestion", "58317c3925be4a83ade804c889c6e5ce", false},
    {"saturated", "691c1071d2514ea8ac773f7bc3a908cb", true},
    {"set", "a114b023377e48c89fef94a9653539c7", false},
    {"forgotten", "654449654f144c37ae789c0ab8472bef", false},
});

constexpr const EventKindInfo& kind_info(EventKind kind) { return kEventKinds[static_cast<size_t>(kind)]; }

// Something that happened `count` times from `first` to `last`.
struct Occurrence {
  Time first;
  Time last;
  uint64_t count = 1;
  bool unwatched = false;  // nobody looked, so it may have been at any time between the two
  std::string detail;      // of the latest

  void absorb(const Occurrence& later);
  bool operator==(const Occurrence&) const = default;
};

// Events of one topic are stored, merged and rate-limited together.
struct Topic {
  EventKind kind = EventKind::first_seen;
  std::string counter;  // that rose or is saturated; for a bond, its member

  auto operator<=>(const Topic&) const = default;
};

struct Event {
  Topic topic;
  Occurrence occurrence;
};

// Orders events by their start, and then by kind.
bool happened_before(const Event& a, const Event& b);
// "link went down 3 times in 42 s". It may hold other people's text.
std::string event_text(const Event& event);

}  // namespace pmad

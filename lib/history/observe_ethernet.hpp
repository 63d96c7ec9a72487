// Turns the differences between two readings of a RoCE port's interface into events.
#pragma once

#include "history/history.hpp"

namespace pmad {

// Makes `seen` the history's last reading. `dated` is the time of the sample, or of the gap before it. The
// caller records the events.
History::Events observe_ethernet(History& history, EthernetReading seen, const Occurrence& dated);

}  // namespace pmad

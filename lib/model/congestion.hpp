// What a port's PortXmitWait and PortXmitData over an interval mean for its link.
#pragma once

#include "counters/change.hpp"
#include "model/port.hpp"

namespace pmad {

// The share of the time in which the port had data and could not send. Empty where its tick is unknown.
std::optional<double> share_waiting(const Port& port, const Change& change);
// The share of the link's data rate that the port sent.
std::optional<double> share_sending(const Port& port, const Change& change);
// Whether the port waited enough to be worth a note.
bool is_congested(const Port& port, const Change& change);

}  // namespace pmad

// The texts that PmadInquiry carries: the control socket's check and events, and two more commands.
#pragma once

#include "api/messages.hpp"
#include "history/about.hpp"

namespace pmad {

enum class RemoteCommand : uint8_t { totals, about, check, events };

// The port or host that a question is about. Ports named in the inquiry override it.
struct AskedPorts {
  bool whole_host = false;
  uint8_t port_select = 0;      // a port of the asked device; 0 is the asked port itself
  bool own_notes_only = false;  // leaves out the notes of the host's other ports, as for a sweep

  bool operator==(const AskedPorts&) const = default;
};

struct RemoteQuestion {
  RemoteCommand command = RemoteCommand::totals;
  AskedPorts subject;
  Inquiry inquiry;
  bool with_driver = false;  // for totals

  bool operator==(const RemoteQuestion&) const = default;
};

struct RemoteTotals {
  PortStatus status;
  Readings totals;
  DriverCounts driver_counters;
  DriverCounts driver_values;  // those of hw_counters/ that are no counters

  bool operator==(const RemoteTotals&) const = default;
};

// The readers throw with the reason.
std::string encode_question(const RemoteQuestion& question);
RemoteQuestion decode_question(std::string_view text);
Json totals_json(const RemoteTotals& totals);
RemoteTotals read_totals(const Json& json);
Json about_json(const About& about);
About read_about(const Json& json);

}  // namespace pmad

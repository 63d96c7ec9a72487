// An inquiry and its answers as JSON. The readers throw with the reason.
#pragma once

#include "host/host_verdict.hpp"
#include "host/port_json.hpp"

namespace pmad {

Json inquiry_json(const Inquiry& inquiry);
// Every field is optional.
Inquiry read_inquiry(const Json& json);

// These are also what `check --json` and `events --json` print.
Json verdict_json(const Verdict& verdict);
Verdict read_verdict(const Json& json);
Json event_json(const ListedEvent& event);
Json event_list_json(const EventList& list);
EventList read_event_list(const Json& json);

}  // namespace pmad

// What only pmad knows of another host, asked in band. Each throws CannotInquire, NoAnswer, or pmad's
// refusal.
#pragma once

#include "api/remote_messages.hpp"
#include "client/inquire.hpp"

namespace pmad {

// `device` names one port of the host, in place of the subject.
Task<RemoteTotals> ask_for_totals(RemoteAgent& agent, AskedPorts subject, std::optional<PortPattern> device,
                                  bool with_driver);
Task<About> ask_about(RemoteAgent& agent);
Task<Verdict> ask_for_verdict(RemoteAgent& agent, AskedPorts subject, Inquiry inquiry);
Task<EventList> ask_for_events(RemoteAgent& agent, AskedPorts subject, Inquiry inquiry);

}  // namespace pmad

// What only pmad knows of another host, asked in band. Each throws CannotInquire, NoAnswer, or pmad's
// refusal.
#pragma once

#include "client/inquire.hpp"
#include "control/remote_messages.hpp"

namespace pmad {

// `device` names one port of the host, in place of the subject.
Task<RemoteTotals> ask_for_totals(RemoteAgent& agent, Subject subject, std::optional<PortPattern> device,
                                  bool with_driver);
Task<About> ask_about(RemoteAgent& agent);
Task<health::Verdict> ask_for_verdict(RemoteAgent& agent, Subject subject, health::Inquiry inquiry);
Task<health::EventList> ask_for_events(RemoteAgent& agent, Subject subject, health::Inquiry inquiry);

}  // namespace pmad

// The words that a report's outputs share. Unless said otherwise, they may hold other people's text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.hpp"
#include "render/phy_inventory.hpp"

namespace pmad {

// The name of a subject's near end, of its node, or of its outage.
std::string subject_name(const Report& report, const Subject& subject);
// The same for a table, with "leaf3" for a managed switch. To fit `room`, it is made printable and cut.
std::string brief_subject_name(const Report& report, const Subject& subject, std::optional<size_t> room = {});
// The name that a listed host gave itself. It is empty if its entry already says that.
std::string listed_host_name(const Subject& subject);

// The findings in words, those of the far end last. With a report, a state that began well after the first
// fault has its own time.
std::vector<std::string> causes_of(const std::vector<Finding>& findings, const Report* with_times = nullptr);
// The end of those words: whether the findings follow a new cable, or are faults in a downtime.
std::vector<std::string> circumstances_of(const std::vector<Finding>& findings);
// What an outage took with it.
std::vector<std::string> reach_of(const Outage& outage);
// In a report of the present: since when its fault is open, or when it ended. Empty if that is not known.
std::string present_period_text(const Report& report, const Subject& subject);
// The serial numbers of a faulty cable, and why its link went down.
std::vector<std::string> ticket_of(const Report& report, const Subject& subject, const EndLeads& leads = {});
// Of its latest fault and its notes, with what a ticket needs. They are safe to print.
std::vector<std::string> causes_of(const Report& report, const Subject& subject);

// "03-08 10:00".
std::string day_and_time(WallTime time, Zone zone);
// "+02:00" for a time that the clock shows twice because it is set back, and else empty.
std::string offset_if_repeated(WallTime time, Zone zone);
// "third time in 30 days". Empty for the first.
std::string recurrence_text(const Incident& incident);
// What the operator has said of the subject's fault, or how it ended. Empty if there is neither.
std::string life_text(const Report& report, const Subject& subject);
// "gpu[01-08] restarted, 06:16 to 06:21".
std::string restarts_text(const Report& report, const RestartGroup& restarts);

// "03:09-03:10", or "since 03:09" for what lasts.
std::string period_text(const Report& report, Period period, bool lasts = false,
                        std::string_view between = "-");
// The same for a period that may begin before the record, as a gap does.
std::string whole_period_text(const Report& report, Period period, bool lasts = false,
                              std::string_view between = "-");
std::string link_use_text(const Report& report, const std::optional<LinkUse>& use);
std::string event_text(const Report& report, const FabricEvent& event);

// The worst finding of each subject, if it is at least so severe.
std::vector<const Finding*> worst_findings(const Report& report, Severity least);
// What to do about the findings, with each advice once and after its label. The lines fit 80 columns.
std::string advice_text(const std::vector<const Finding*>& findings);

// What was found, and then each reason for doubt.
std::vector<std::string> summary_of(const Report& report);
// The same, in lines of 80 columns.
std::string summary_text(const Report& report);

}  // namespace pmad

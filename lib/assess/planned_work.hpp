// How a downtime excuses the links that it takes down.
#pragma once

#include <vector>

#include "assess/assess.hpp"
#include "assess/found.hpp"

namespace pmad {

// The times in which either end of a cable is under maintenance, or all the nodes of an outage.
std::vector<Period> downtimes_of(const Comments& comments, const Subject& subject);
// The same, with the names that a cable's ends had at that time.
std::vector<Period> downtimes_at(const Timeline& timeline, Subject subject, WallTime time);

bool is_in_downtime(const Comments& comments, const Subject& subject, WallTime time);

// Whether what rounds saw in `seen` began and ended in the downtime. Rounds are up to `slack` apart.
bool lies_in(Period seen, Period downtime, Millis slack);

// Adds the rounds in which an end counted a link-down during some work.
void add_losses_in(Period work, const EndFacts& counts, Millis slack, std::vector<Period>& losses);
// Takes out an end's link-downs and errors of those rounds, and of any that found the link away during the
// work.
void excuse_losses(Period work, const std::vector<Period>& losses, const PortTimeline& past,
                   EndFacts& counts);

// Marks each state that began in a downtime and has not outlasted it. For the fabric it becomes a note.
void apply_downtimes(std::vector<Found>& found, const Timeline& timeline, const Question& question);

}  // namespace pmad

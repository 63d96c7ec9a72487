#include "weeks/score.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace weeks {
namespace {

constexpr auto kOutputNames = std::to_array<std::string_view>(
    {"explain, jobs", "explain, week", "sweep", "metrics", "faults", "any count, jobs"});

std::string counts_text(const std::map<std::string, size_t>& counts) {
  std::string text;
  for (const auto& [name, count] : counts)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, count);
  return text;
}

}  // namespace

void Score::add_answer(Output output, const Truth& truth, const History& history, const Job* job,
                       const std::vector<Claim>& claims) {
  Tally& tally = tallies[output];
  const auto fail = [&](Failure::Kind kind, const std::string& text) {
    if (output != kAnyCount)
      failures.push_back(
          {kind, output, text + (job != nullptr ? "; " + job_text(history.layout, *job) : "")});
  };
  std::map<size_t, std::vector<Happening>> by_event;
  for (const Happening& fault : truth.faults_of(job, output == kWholeWeek)) {
    // The list need not have a switch's fault, which may be over by the next round.
    if (output != kFaultList || fault.subject == Happening::Subject::cable)
      by_event[fault.event].push_back(fault);
  }
  for (const auto& [event, faults] : by_event) {
    const auto is_told = [&, &parts = faults](bool as_doubt) {
      return std::ranges::any_of(claims, [&](const Claim& claim) {
        return claim.is_doubt == as_doubt &&
               std::ranges::any_of(parts, [&](const Happening& one) { return truth.tells_of(claim, one); });
      });
    };
    if (is_told(false)) {
      ++tally.found;
    } else if (is_told(true)) {
      ++tally.unknown;
    } else if (std::ranges::all_of(faults, [&](const Happening& one) { return truth.is_masked(one, job); })) {
      ++tally.masked;
    } else {
      ++tally.missed;
      fail(Failure::Kind::missed,
           fmt::format("{} at {}", history.events[event].name(), time_text(faults.front().begin)));
    }
  }
  // A sweep repeats a fault in each round.
  std::set<std::pair<Happening::Subject, size_t>> blamed;
  for (const Claim& claim : claims) {
    if (claim.is_doubt || truth.is_true(claim, job) || !blamed.emplace(claim.subject, claim.number).second)
      continue;
    ++tally.false_faults;
    fail(Failure::Kind::false_fault,
         fmt::format("{}, from {} to {}{}", claim.text, time_text(claim.begin), time_text(claim.end),
                     claim.said != kNever ? ", said at " + time_text(claim.said) : ""));
  }
}

void Score::add(const Score& other) {
  weeks += other.weeks;
  rounds += other.rounds;
  pages += other.pages;
  jobs += other.jobs;
  jobs_not_read += other.jobs_not_read;
  jobs_not_told += other.jobs_not_told;
  for (size_t output = 0; output < kOutputs; ++output) {
    for (const auto count :
         {&Tally::found, &Tally::unknown, &Tally::masked, &Tally::missed, &Tally::false_faults})
      tallies[output].*count += other.tallies[output].*count;
  }
  for (const auto& [name, count] : other.work) work[name] += count;
  for (const auto& [name, count] : other.endings) endings[name] += count;
  failures.insert(failures.end(), other.failures.begin(), other.failures.end());
}

std::string Score::table() const {
  constexpr std::string_view kRow = "{:16}{:>9}{:>9}{:>9}{:>9}{:>9}\n";
  std::string text = fmt::format("{} weeks, {} rounds, {} jobs\n", weeks, rounds, jobs) +
                     fmt::format(kRow, "", "found", "unknown", "masked", "missed", "false");
  for (size_t output = 0; output < kOutputs; ++output) {
    const auto& [found, unknown, masked, missed, false_faults] = tallies[output];
    text += fmt::format(kRow, kOutputNames[output], found, unknown, masked, missed, false_faults);
  }
  const auto share = [&](size_t count) {
    return 100 * static_cast<double>(count) / static_cast<double>(jobs);
  };
  const auto count_of = [&](Failure::Kind kind) {
    return std::ranges::count(failures, kind, &Failure::kind);
  };
  return text +
         fmt::format(
             "jobs answered as unknown: {:.2f}% were not read in full, and for {:.2f}% the counts cannot "
             "tell\nfaults taken back: {}; jobs passed though not read: {}; jobs not recorded though "
             "watched: {}\n",
             share(jobs_not_read), share(jobs_not_told), count_of(Failure::Kind::taken_back),
             count_of(Failure::Kind::unread_passed), count_of(Failure::Kind::not_recorded)) +
         fmt::format("work: {}\nfaults of cables: {}\n", counts_text(work), counts_text(endings)) +
         fmt::format(
             "closed without evidence: {}; open after it: {}; alerts for a repair: {}; for a known "
             "fault: {}; none for an open one: {}\n",
             count_of(Failure::Kind::closed_early), count_of(Failure::Kind::still_open),
             count_of(Failure::Kind::repair_alerts), count_of(Failure::Kind::known_alerts),
             count_of(Failure::Kind::no_alert)) +
         fmt::format("pages held against their text: {}; rows that differ: {}\n", pages,
                     count_of(Failure::Kind::page_differs));
}

std::string failure_text(const Failure& failure) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"missed", "false", "taken back", "passed unread", "not recorded", "closed without evidence",
       "still open", "alert for a repair", "alert though known", "no alert", "the page differs"});
  return fmt::format("{}: {}: {}", kOutputNames[failure.output], kWords.at(static_cast<size_t>(failure.kind)),
                     failure.text);
}

}  // namespace weeks

// How answers compare with the truth.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "weeks/truth.hpp"

namespace weeks {

enum Output : uint8_t { kJobs, kWholeWeek, kSweep, kMetrics, kFaultList, kAnyCount, kOutputs };

// Each planted fault is found, unknown, masked or missed, once for each question that it bears on.
struct Tally {
  size_t found = 0;
  size_t unknown = 0;
  size_t masked = 0;
  size_t missed = 0;
  size_t false_faults = 0;
};

struct Failure {
  enum class Kind : uint8_t {
    missed,
    false_fault,
    taken_back,
    unread_passed,
    not_recorded,
    closed_early,
    still_open,
    repair_alerts,
    known_alerts,
    no_alert,
    page_differs
  };

  Kind kind{};
  Output output{};
  std::string text;
};

struct Score {
  size_t weeks = 0;
  size_t rounds = 0;
  std::array<Tally, kOutputs> tallies;
  size_t pages = 0;
  size_t jobs = 0;
  size_t jobs_not_read = 0;               // unknown, because a port or some time was not read
  size_t jobs_not_told = 0;               // unknown, though all was read
  std::map<std::string, size_t> work;     // by the name of its event
  std::map<std::string, size_t> endings;  // of the faults of cables
  std::vector<Failure> failures;          // none for kAnyCount, which is not the product

  // `job` is null for an answer about the whole fabric.
  void add_answer(Output output, const Truth& truth, const History& history, const Job* job,
                  const std::vector<Claim>& claims);
  void add(const Score& other);
  std::string table() const;
};

std::string failure_text(const Failure& failure);

}  // namespace weeks

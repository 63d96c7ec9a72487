// Plays simulated weeks, prints the score, and shrinks a failure to a short history.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdint>
#include <exception>
#include <optional>

#include "weeks/week.hpp"

int main(int argc, char** argv) try {
  using namespace weeks;
  CLI::App app("Scores pmactl's verdicts on simulated weeks. It exits 1 for a wrong answer.");
  uint64_t count = 1000;
  uint64_t first = 1;
  bool shrinks = true;
  WeekOptions options;
  WeekOptions for_failure;
  app.add_option("weeks", count, "How many weeks to play")->check(CLI::PositiveNumber);
  app.add_option("--seed", first, "The seed of the first week");
  app.add_flag("--every-round", options.runs_every_round, "Run a round each minute in quiet hours too");
  app.add_flag("--answers", for_failure.prints_answers,
               "Print what sweep, faults and explain say of the shrunk history");
  app.add_option("--record", for_failure.record, "Keep the record of the shrunk history")
      ->check(CLI::NonexistentPath);
  app.add_flag("!--no-shrink", shrinks, "Leave the failed history whole");
  CLI11_PARSE(app, argc, argv);

  Score total;
  std::optional<uint64_t> failed;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    const Score score = play(generate(seed), options);
    for (const Failure& failure : score.failures) fmt::print("week {}: {}\n", seed, failure_text(failure));
    if (!score.failures.empty() && !failed) failed = seed;
    total.add(score);
  }
  fmt::print("{}", total.table());
  if (!failed) return 0;
  if (!shrinks && !for_failure.prints_answers && for_failure.record.empty()) return 1;

  const History whole = generate(*failed);
  const History shortest = shrinks ? shrink(whole, total.failures.front(), options) : whole;
  fmt::print("\nThe first failure remains in this history:\n{}", history_text(shortest));
  for_failure.runs_every_round = options.runs_every_round;
  for (const Failure& failure : play(shortest, for_failure).failures)
    fmt::print("{}\n", failure_text(failure));
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "weeks: %s\n", error.what());
  return 2;
}

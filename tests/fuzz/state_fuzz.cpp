// Any bytes as a state file: as they are, and with the checksum that lets the parser go on.
#include <iterator>
#include <sstream>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "counters/state_format.hpp"
#include "fuzz/require.hpp"

namespace pmad {
namespace {

std::string with_right_checksum(std::string_view text) {
  std::string body;
  std::istringstream lines{std::string(without_bom(text))};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream row(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(row), {});
    if (!words.empty() && words[0] != "checksum") body += fmt::format("{}\n", fmt::join(words, " "));
  }
  // The empty line keeps a second byte order mark from being taken for the first.
  return fmt::format("\n{}checksum {}\n", body, checksum(body));
}

// Returns why it was refused, if it was.
std::string try_state(const std::string& text) {
  PortTotals state;
  try {
    state = parse_state(text);
  } catch (const std::runtime_error& error) {
    require(printable(error.what()) == error.what(), "the reason is safe to log");
    return error.what();
  }
  require(parse_state(format_state(state.key, state.ledger, {})).ledger == state.ledger,
          "what was read can be stored again");

  const Counts before = state.ledger.totals();
  state.ledger.restart_for_manager(before);
  Sample sample{.at = Time{1h}, .source = "counters"};
  sample.readings.fill(1000);
  for (int round = 0; round < 2; ++round, sample.at += kFallMustLast) state.ledger.absorb(sample);
  const Counts after = state.ledger.totals();
  const Counts shown = state.ledger.since_clear(kBasic);
  for (size_t counter = 0; counter < kCounterCount; ++counter) {
    require(after[counter] >= before[counter], "no total goes down");
    require(shown[counter] <= after[counter], "no attribute shows more than the total");
  }
  return {};
}

}  // namespace
}  // namespace pmad

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  const std::string text(data, data + size);
  // One input in eight also goes in as it is, which keeps the runs quick.
  if (size % 8 == 0) try_state(text);
  require(try_state(with_right_checksum(text)) != "its checksum is wrong",
          "the input gets past the checksum");
  return 0;
}

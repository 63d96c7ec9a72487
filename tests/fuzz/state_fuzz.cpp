// Any bytes as a state file.
#include "base/text.hpp"
#include "counters/state_format.hpp"
#include "fuzz/require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  std::optional<PortTotals> state;
  try {
    state = parse_state(std::string(data, data + size));
  } catch (const std::runtime_error& error) {
    require(printable(error.what()) == error.what(), "the reason is safe to log");
  }
  if (state) {
    require(parse_state(format_state(state->key, state->ledger, {})).ledger == state->ledger,
            "what was read can be stored again");
  }
  return 0;
}

// Any bytes as a state file.
#include "base/text.hpp"
#include "counters/state_format.hpp"
#include "fuzz/require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  const StateKey key{"11111111-2222-3333-4444-555555555555", Guid{0x0200000000010201}, 1};
  std::optional<Ledger> ledger;
  try {
    ledger = parse_state(key, std::string(data, data + size));
  } catch (const std::runtime_error& error) {
    require(printable(error.what()) == error.what(), "the reason is safe to log");
  }
  if (ledger)
    require(parse_state(key, format_state(key, *ledger)) == ledger, "what was read can be stored again");
  return 0;
}

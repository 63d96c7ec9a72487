// Any bytes as a history file.
#include "fuzz/require.hpp"
#include "output/link_metrics.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  using namespace pmad;
  std::optional<LabelledHistory> stored;
  try {
    stored = parse_history("boot", std::string(data, data + size));
  } catch (const std::runtime_error&) {
    return 0;
  }
  if (!stored) return 0;
  require(parse_history("boot", format_history("boot", *stored)) == stored,
          "what was read can be stored again");

  const Instant now{Time{1h}, WallTime{1'772'359'200s}};
  stored->history.observe(
      {.now = now, .link = Link{LinkState::active}, .totals = {{"SymbolErrorCounter", 500}}});
  const Evidence evidence{now, {{stored->port, stored->history}}};
  require(give_verdict({now.wall - 1min}, evidence).ports.size() == 1, "an active port is judged");
  require(list_events({kLongestWindow}, evidence).cursor == now.time, "the list ends now");
  require(link_metrics(evidence).find('\x1b') == std::string::npos, "labels stay text");
  return 0;
}

// Any bytes as a `.history` file of pmad 0.1, and what the memory makes of it.
#include "fuzz/require.hpp"
#include "host/link_metrics.hpp"
#include "store/history_format.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  StoredPort stored;
  try {
    stored = parse_history(std::string(data, data + size));
  } catch (const std::runtime_error&) {
    return 0;
  }
  const Instant now{Time{1h}, WallTime{1'772'359'200s}};
  stored.carry_into("boot", now);
  if (stored.history.last_time() > now.time) return 0;
  stored.label.is_roce = false;
  stored.history.observe(
      {.now = now, .link = Link{LinkState::active}, .totals = {{"SymbolErrorCounter", 500}}});
  const Evidence evidence{now, {{stored.label, stored.history}}};
  require(give_verdict({now.wall - 1min}, evidence).ports.size() == 1, "an active port is judged");
  require(list_events({kLongestWindow}, evidence).cursor == now.time, "the list ends now");
  require(link_metrics(evidence).find('\x1b') == std::string::npos, "labels stay text");
  return 0;
}

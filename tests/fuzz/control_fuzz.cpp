// Any line on the control socket, in either direction.
#include <nlohmann/json.hpp>

#include "api/inquiry_json.hpp"
#include "api/messages.hpp"
#include "fuzz/require.hpp"
#include "host/verdict_text.hpp"

namespace pmad {
namespace {

std::chrono::seconds utc(WallTime /*time*/) { return 0s; }

Evidence one_flap() {
  Evidence evidence{.now = {Time{1h}, WallTime{1'772'359'200s}}, .watched = {{.label = {"hca1", 1}}}};
  for (const LinkState state : {LinkState::active, LinkState::down}) {
    evidence.watched[0].history.observe({.now = evidence.now, .link = Link{state}});
  }
  return evidence;
}

void show_answer(const Json& result) {
  if (result.contains("events")) {
    for (const ListedEvent& event : read_event_list(result).events) {
      require(std::ranges::count(event_line(event, utc), '\n') == 1, "an event is one line");
    }
  } else if (result.contains("findings")) {
    const Verdict verdict = read_verdict(result);
    const std::string line = verdict_line(verdict, utc);
    require(line.size() <= kMaxVerdictLine && line.find('\n') == line.size() - 1,
            "a verdict is one short line");
    require((nagios_line(verdict, utc) + verdict_details(verdict, utc)).find('\x1b') == std::string::npos,
            "text stays text");
  }
}

}  // namespace
}  // namespace pmad

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  const std::string line(data, data + size);
  std::string answer;
  try {
    const Request request = decode_request(line);
    require(decode_request(encode_request(request)).command == request.command, "a request can be passed on");
    answer = encode_answer(request, one_flap());
  } catch (const std::runtime_error& error) {
    answer = encode_error(error.what());
  }
  require(answer.find('\n') == answer.size() - 1, "an answer is one line");
  try {
    const Json result = decode_reply(line);
    show_answer(result);
    answer = to_text(result);
  } catch (const std::runtime_error& error) {
    answer = encode_error(error.what());
  }
  require(Json::accept(answer), "what is shown is JSON");
  return 0;
}

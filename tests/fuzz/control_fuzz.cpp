// Any line on the control socket, in either direction.
#include <nlohmann/json.hpp>

#include "control/messages.hpp"
#include "fuzz/require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  const std::string line(data, data + size);
  std::string answer;
  try {
    answer = encode_request(decode_request(line));
  } catch (const std::runtime_error& error) {
    answer = encode_error(error.what());
  }
  require(answer.find('\n') == answer.size() - 1, "an answer is one line");
  try {
    answer = to_text(decode_reply(line));
  } catch (const std::runtime_error& error) {
    answer = encode_error(error.what());
  }
  require(Json::accept(answer), "what is shown is JSON");
  return 0;
}

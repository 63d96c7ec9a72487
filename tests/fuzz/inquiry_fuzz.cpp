// Both ends of PmadInquiry: any question, any answer, and any damage to their parts on the way.
#include <fuzzer/FuzzedDataProvider.h>

#include <nlohmann/json.hpp>

#include "api/remote_host.hpp"
#include "fuzz/require.hpp"
#include "unit/inquiry/inquiry_rig.hpp"

namespace pmad {
namespace {

template <typename Action>
void may_fail(const Action& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    require(*error.what() != 0, "a failure has a reason");
  }
}

void read_as_every_text(const std::string& text) {
  may_fail([&] { decode_question(encode_question(decode_question(text))); });
  may_fail([&] { to_text(totals_json(read_totals(decode_reply(text)))); });
  may_fail([&] { to_text(about_json(read_about(decode_reply(text)))); });
}

void change_some_bytes(Mad& mad, FuzzedDataProvider& input) {
  for (int changes = input.ConsumeIntegralInRange(0, 3); changes > 0; --changes)
    mad[input.ConsumeIntegralInRange<size_t>(64, 90)] = input.ConsumeIntegral<uint8_t>();
}

void send_over_bad_wire(FuzzedDataProvider& input) {
  InquiryRig rig;
  const std::string answer(input.ConsumeIntegralInRange<size_t>(1, 700), 'a');
  rig.answer_to = [&](const std::string&) { return std::optional(answer); };
  rig.on_the_wire = [&](Mad request, std::vector<Mad>& replies) {
    change_some_bytes(replies.front(), input);
    change_some_bytes(request, input);
    rig.daemon.offer(request);
  };
  may_fail([&] {
    const std::string got = rig.ask(std::string(input.ConsumeIntegralInRange<size_t>(1, 400), 'q'));
    require(got == answer, "a damaged answer never passes");
  });
  require(rig.fabric.sent < 10'000, "it ends soon");
}

}  // namespace
}  // namespace pmad

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0 && data[0] == '{') {
    pmad::read_as_every_text({data, data + size});
  } else {
    FuzzedDataProvider input(data, size);
    pmad::send_over_bad_wire(input);
  }
  return 0;
}

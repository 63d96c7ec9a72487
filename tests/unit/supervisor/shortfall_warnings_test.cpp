#include "supervisor/shortfall_warnings.hpp"

#include <gmock/gmock.h>

#include "config/config_file.hpp"

namespace pmad {
namespace {

class Shortfalls : public testing::Test {
 protected:
  std::vector<std::string> scan(uint64_t instance, std::optional<Unservable> unservable) {
    const PortInfo port{.id = {"a", 1},
                        .unservable = unservable,
                        .umad_file = unservable == Unservable::no_qp1 ? "" : "umad0"};
    const DeviceInfo device{.name = "a", .instance = instance, .ports = {port}};
    return warnings.take_new(plan_devices(parse_config("ports = ['a']", "f.toml"), {&device, 1}), now);
  }

  static auto is_one_about(const std::string& cause) {
    return testing::ElementsAre(testing::HasSubstr(cause));
  }

  ShortfallWarnings warnings;
  Time now{1h};
};

TEST_F(Shortfalls, APortWithoutQp1IsToldOfAtTheStartAndOnce) {
  EXPECT_THAT(scan(1, Unservable::no_qp1), is_one_about("a: passed over: it has no QP1"));
  EXPECT_THAT(scan(1, Unservable::no_qp1), testing::IsEmpty());
  EXPECT_EQ(warnings.recheck_at(), kNever);
}

TEST_F(Shortfalls, ADeviceThatLeavesSlowlyIsNotTakenForAnotherKind) {
  EXPECT_THAT(scan(1, std::nullopt), testing::IsEmpty());
  for (const Unservable stage : {Unservable::smi_only, Unservable::no_qp1}) {
    now += 1min;
    EXPECT_THAT(scan(1, stage), testing::IsEmpty());
  }
  EXPECT_THAT(scan(1, Unservable::restricted), is_one_about("restricted function"));
}

TEST_F(Shortfalls, ADeviceThatArrivesHasTimeToGetItsFiles) {
  warnings.take_new({}, now);
  EXPECT_THAT(scan(1, Unservable::no_qp1), testing::IsEmpty());
  EXPECT_THAT(scan(1, std::nullopt), testing::IsEmpty());
  EXPECT_EQ(warnings.recheck_at(), kNever);

  EXPECT_THAT(scan(2, Unservable::smi_only), testing::IsEmpty());
  ASSERT_EQ(warnings.recheck_at(), now + 2s);
  now += 2s;
  EXPECT_THAT(scan(2, Unservable::smi_only), is_one_about("no verbs device file"));
}

}  // namespace
}  // namespace pmad

#include <gmock/gmock.h>

#include "config/config_file.hpp"
#include "config/keys.hpp"
#include "harness/process.hpp"

namespace pmad {
namespace {

using testing::HasSubstr;

Config parse(const std::string& text) { return parse_config(text, "f.toml"); }

std::string complaint_about(const std::string& text) {
  try {
    parse(text);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "none";
}

TEST(Config, TheShippedFileAndTheManPageGiveEveryKeyAtItsDefault) {
  const std::string file = lab::read_text(PMAD_SOURCE_DIR "/config/pmad.toml");
  const std::string page = lab::read_text(PMAD_SOURCE_DIR "/docs/man/pmad.toml.5.scd");
  EXPECT_EQ(parse(file).top, Settings{});
  for (const Key& key : keys()) {
    EXPECT_THAT(file, HasSubstr(fmt::format("\n{} = {}\n", key.name, key.show({}))));
    EXPECT_THAT(page, HasSubstr(fmt::format("\n*{}* = {}\n", key.name, key.show({}))));
  }
}

TEST(Config, EveryMistakeGetsFileLineKeyAndWhatIsAllowed) {
  const std::string complaint = complaint_about(
      "resp_time_value = 32\n\nredirect = \"yes\"\nprots = []\n[port.hca1]\nlog_level = 'off'\n");
  EXPECT_THAT(complaint, HasSubstr("f.toml:1: resp_time_value must be a whole number from 0 to 31"));
  EXPECT_THAT(complaint, HasSubstr("f.toml:3: redirect must be true or false"));
  EXPECT_THAT(complaint, HasSubstr("f.toml:4: unknown key prots; the keys are ports, exclude"));
  EXPECT_THAT(complaint, HasSubstr("f.toml:6: log_level cannot be set for one port"));
  EXPECT_THAT(complaint_about("\nports = [\"a\""), HasSubstr("f.toml:2: not valid TOML"));
  EXPECT_THAT(complaint_about("partitions = [0x8000]"), HasSubstr("other than 0x8000"));
  EXPECT_THAT(complaint_about("\"\\u001b[2J\" = 1"), HasSubstr("unknown key \\x1b[2J"));
}

TEST(Config, CrlfBomAndHexCaseReadTheSame) {
  EXPECT_EQ(parse("\xef\xbb\xbfpartitions = [0X7FFF, 0x0aBc]\r\nports = [\"0X00000000000000AB\"]\r\n").top,
            parse("partitions = [0x7fff, 0x0abc]\nports = [\"0x00000000000000ab\"]\n").top);
}

TEST(Config, LaterTablesWinAndTheEffectiveSettingsReadBack) {
  const Config config = parse(
      "max_age_ms = 1\nbusy_poll_us = 5\n[port.\"hca*\"]\nmax_age_ms = 2\n[port.\"hca1/1\"]\nmax_age_ms = "
      "3\n");
  EXPECT_EQ(config.for_port({{"sw0", 0}}).max_age_ms, 1);
  EXPECT_EQ(config.for_port({{"hca1", 2}}).max_age_ms, 2);
  EXPECT_EQ(config.for_port({{"hca1", 1}}).max_age_ms, 3);
  EXPECT_EQ(config.for_port({{"hca1", 1}}).busy_poll_us, 5);
  EXPECT_EQ(format_config(parse(format_config(config))), format_config(config));
}

TEST(Config, ThresholdsAreATableOfKnownCounters) {
  const Config config =
      parse("[thresholds]\nVL15Dropped = 5\n[port.hca1]\nthresholds = { PortRcvErrors = 0 }\n");
  EXPECT_EQ(config.top.thresholds, (Thresholds{{"VL15Dropped", 5}}));
  EXPECT_EQ(parse(format_config(config)).for_port({{"hca1", 1}}).thresholds,
            (Thresholds{{"PortRcvErrors", 0}}));
  EXPECT_THAT(complaint_about("thresholds.SymbolErrors = 1"), HasSubstr("for: SymbolErrorCounter, "));
}

TEST(Config, VirtualFunctionsAreServedOnlyWhenNamed) {
  const DeviceInfo device{.name = "mlx5_4", .is_virtual_function = true};
  const PortInfo port{{"mlx5_4", 1}};
  EXPECT_FALSE(parse("").serves(device, port));
  EXPECT_FALSE(parse("").watches(device, port));
  EXPECT_TRUE(parse("ports = ['mlx5_4']").watches(device, port));
  EXPECT_TRUE(parse("ports = ['mlx5_0']").watches({}, port));
  EXPECT_FALSE(parse("exclude = ['mlx5_4']").watches({}, port));
  EXPECT_TRUE(parse("ports = ['mlx5_4']").serves(device, port));
}

}  // namespace
}  // namespace pmad

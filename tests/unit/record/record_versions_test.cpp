// Each released version of the record opens whole: to be read as it is, and to be continued.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>

#include "unit/record/recorded_tree.hpp"

namespace pmad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void copy_record(const std::string& name, const RecordedTree& to) {
  lab::fs::copy_file(PMAD_SOURCE_DIR "/tests/unit/record/" + name, to.file);
}

TEST(RecordVersions, TheFirstGoesOnCounting) {
  RecordedTree fabric(0x100);
  copy_record("version_1.db", fabric);
  const std::string before = lab::read_text(fabric.file);
  const std::string story = fabric.text({"gpu1", "gpu3"}, 0h, 12min);
  EXPECT_THAT(story, HasSubstr("00:09-00:10  leaf1 port 3 - spine1 port 1  PortRcvErrors +400  routed"));
  EXPECT_EQ(lab::read_text(fabric.file), before) << "a reader changes nothing";

  fabric.time = RecordedTree::kMidnight + 12min;
  fabric.start_recording();
  fabric.counter("leaf1", 3, kRcvErrors) = 420;
  fabric.unplug("leaf3", 1);
  EXPECT_THAT(fabric.run_for(1min),
              ElementsAre("leaf3 port 1: link is down", "leaf1 port 3: PortRcvErrors +420"));
  EXPECT_EQ(fabric.query("PRAGMA user_version"), 5);
  EXPECT_EQ(fabric.text({"gpu1", "gpu3"}, 0h, 12min), story);
}

// Both files hold the same 50 minutes. gpu9 is planned and was never seen, and gpu1 has old bit errors.
void expect_whole(const std::string& name) {
  RecordedTree fabric;
  copy_record(name, fabric);
  const std::string faults =
      "(limit 1e-13)  last at 00:09-00:19\n"
      "ended  00:29-00:40  spine2: was gone from the fabric, with 3 links\n"
      "ended  00:09-00:20  gpu2 mlx5_0 port 1 - leaf1 port 2: module at 80 C (alarm at 75)\n";
  const auto expect_story = [&](size_t count) {
    const std::string story = fabric.text({}, 0h, 49min);
    EXPECT_THAT(story, HasSubstr(faults));
    EXPECT_THAT(story, HasSubstr("1 fault  gpu3 mlx5_0 port 1 - leaf2 port 1  symbol BER "));
    EXPECT_THAT(story, HasSubstr("gpu3 mlx5_0 port 1: cable BAD3 was replaced by NEW3\n"));
    EXPECT_THAT(story, testing::EndsWith(fmt::format(
                           "\n{} faults on the fabric's 12 links; all of the time was recorded\n", count)));
    return story;
  };
  EXPECT_THAT(expect_story(4),
              testing::StartsWith("1 fault  leaf3 port 9 - gpu9 mlx5_0 port 1  link is down  since 00:00\n"));
  EXPECT_EQ(fabric.explained({ScopeKind::cable, {"0xb8599f0200a1b200"}}, 0h, 1min).asked_port->self,
            fabric.tree().ref("gpu1 mlx5_0"))
      << "by the port's GUID";

  fabric.time = RecordedTree::kMidnight + 49min;
  fabric.start_recording();
  EXPECT_THAT(fabric.run_for(1min), testing::Not(testing::Contains(HasSubstr("leaf3 port 9"))))
      << "there is no plan now";
  EXPECT_THAT(fabric.warnings, testing::IsEmpty());
  expect_story(3);
}

TEST(RecordVersions, TheFirstKeepsItsPlanAndItsPhysicalLayer) {
  expect_whole("version_1_with_plan_and_phy.db");
}
TEST(RecordVersions, TheSecondOpens) { expect_whole("version_2.db"); }

}  // namespace
}  // namespace pmad

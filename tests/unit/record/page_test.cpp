// The page's data, on an injected clock. tests/host/page shows it in a browser.
#include "page/page.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <string>
#include <vector>

#include "harness/page_and_text.hpp"
#include "page/entries.hpp"
#include "page/time_axis.hpp"
#include "unit/record/recorded_tree.hpp"

namespace pmad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr WallTime kClocksGoForward{1'774'746'000s};  // 2026-03-29T01:00Z
constexpr WallTime kClocksGoBack{1'792'890'000s};     // 2026-10-25T01:00Z

std::chrono::seconds berlin(WallTime time) {
  return time >= kClocksGoForward && time < kClocksGoBack ? 2h : 1h;
}

// Each as its label and its hours from the start of the window.
std::vector<std::string> ticks_in(Period window) {
  std::vector<std::string> ticks;
  const Json axis = axis_json({.window = window, .zone = berlin});
  for (const Json& tick : axis.at("ticks")) {
    const double hours = tick[0].get<double>() / kAxisSteps * to_seconds(window.length()) / 3600;
    ticks.push_back(fmt::format("{} at {:.0f}", tick[1].get<std::string>(), hours));
  }
  return ticks;
}

TEST(PageAxis, HasRoundLocalTimesAcrossAChangeOfTheClocks) {
  EXPECT_THAT(ticks_in({kClocksGoBack - 51h, kClocksGoBack + 47h}),
              ElementsAre("10-23 at 0", "10-24 at 24", "10-25 at 48", "10-26 at 73", "10-27 at 97"));
  EXPECT_THAT(ticks_in({kClocksGoForward - 2h, kClocksGoForward + 23h}),
              ElementsAre("03-29 at 0", "06:00 at 5", "12:00 at 11", "18:00 at 17", "03-30 at 23"));
  EXPECT_THAT(ticks_in({kClocksGoBack - 2h, kClocksGoBack + 2h}),
              ElementsAre("01:00 at 0", "02:00+02:00 at 1", "02:00+01:00 at 2", "03:00 at 3", "04:00 at 4"));
  EXPECT_LE(ticks_in({WallTime(1s), kClocksGoBack}).size(), 7);
}

TEST(PageAxis, OnlyATimeThatComesTwiceHasItsOffset) {
  EXPECT_EQ(day_and_time(kClocksGoBack - 61min, berlin), "10-25 01:59");
  EXPECT_EQ(day_and_time(kClocksGoBack - 60min, berlin), "10-25 02:00+02:00");
  EXPECT_EQ(day_and_time(kClocksGoBack + 59min, berlin), "10-25 02:59+01:00");
  EXPECT_EQ(day_and_time(kClocksGoBack + 60min, berlin), "10-25 03:00");
  EXPECT_EQ(day_and_time(kClocksGoForward, berlin), "03-29 03:00");
}

class PageOfARecord : public testing::Test, public RecordedTree {
 protected:
  static std::vector<std::string> lanes_of(const Report& report) {
    std::vector<std::string> lanes;
    for (const auto entries_of : {subject_entries, unread_entries, event_entries}) {
      for (const PageEntry& entry : entries_of(report)) {
        if (entry.place == PageEntry::Place::lane)
          lanes.push_back(brief(fmt::format("{} {}", entry.kind, entry.title)));
      }
    }
    return lanes;
  }
};

TEST_F(PageOfARecord, HostsThatGoOrComeTogetherHaveOneLane) {
  start_recording();
  run_for(10min);
  for (const char* host : {"gpu2 mlx5_0", "gpu3 mlx5_0", "gpu4 mlx5_0"}) unplug(host);
  run_for(10min);
  for (uint8_t host = 7; host <= 9; ++host) cable({fmt::format("gpu{} mlx5_0", host), 1}, {"leaf3", host});
  run_for(10min);
  EXPECT_THAT(lanes_of(explained({}, 0h, elapsed())), ElementsAre("down gpu[2-4]", "new gpu[7-9]"));
}

TEST_F(PageOfARecord, TimeBeforeTheRecordIsAGapWithItsOwnStart) {
  start_recording();
  run_for(10min);
  const Report report = explained(hosts({"gpu1"}), -1h, elapsed());
  EXPECT_THAT(text_of(report), StartsWith("unknown  02-28 23:00 to 03-01 00:00  not recorded"));
  EXPECT_EQ(unread_entries(report).at(0).parts.at(0).lines.at(0).when, "02-28 23:00 to 03-01 00:00");
}

TEST_F(PageOfARecord, ListsAThousandNotesOfAKindAndEveryFault) {
  tree();
  for (int leaf = 4; leaf < 60; ++leaf) {
    cable({"spine1", leaf}, {fmt::format("leaf{}", leaf), 41});
    for (uint8_t number = 1; number <= 40; ++number)
      cable({fmt::format("gpu{}-{} mlx5_0", leaf, number), 1}, {fmt::format("leaf{}", leaf), number});
  }
  take_baseline();
  for (int leaf = 4; leaf < 60; ++leaf) {
    for (uint8_t number = 1; number <= 40; ++number)
      counter(fmt::format("leaf{}", leaf), number, number % 2 == 0 ? kRcvErrors : kXmitDiscards) = 400;
  }
  const std::vector<PageEntry> entries = subject_entries(round());
  EXPECT_EQ(std::ranges::count(entries, Mark::fault, &PageEntry::mark), 1120);
  EXPECT_EQ(std::ranges::count(entries, "discards", &PageEntry::kind), 1000);
  EXPECT_EQ(entries.back().title, "120 more notes of the kind \"discards\"");
}

TEST_F(PageOfARecord, TheComparisonWithTheTextCanFail) {
  start_recording();
  run_for(10min);
  counter("leaf1", 3, kRcvErrors) += 400;
  counter("spine1", 1, kSymbolErrors) += 3000;
  run_for(10min);
  const Report report = explained({}, 0h, elapsed());
  const std::string page = collect([&](const TextSink& sink) { write_page(report, "", sink); });
  const std::string text = collect([&](const TextSink& sink) { write_explain_text(report, true, sink); });
  EXPECT_THAT(lab::disagreements(page, text), IsEmpty());
  for (const auto& [right, wrong] : {std::pair("\\+400", "+40"),
                                     {"port 3", "port 4"},
                                     {"00:09", "00:08"},
                                     {"far end: ", ""},
                                     {"^1 fault", "2 faults"}}) {
    EXPECT_THAT(lab::disagreements(page, std::regex_replace(text, std::regex(right), wrong)),
                ElementsAre(StartsWith("only in the text"), StartsWith("only on the page")))
        << wrong;
  }
  EXPECT_THAT(lab::disagreements(page, text.substr(text.find("advice"))),
              ElementsAre(HasSubstr("only on the page")));
}

}  // namespace
}  // namespace pmad

#include <nlohmann/json.hpp>

#include "api/inquiry_json.hpp"
#include "harness/whole_numbers.hpp"
#include "host/link_metrics.hpp"
#include "unit/health/watched_port.hpp"

namespace pmad {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

Inquiry naming(const std::string& pattern) {
  const auto parsed = PortPattern::parse(pattern);
  if (!parsed) throw std::invalid_argument(pattern);
  return {.ports = {*parsed}};
}

TEST(Verdict, OldCountsAreNoFaultAndARecoveredPortComesBack) {
  WatchedPort port;
  EXPECT_THAT(port.check(), StartsWith("OK"));
  port.count("LinkDownedCounter", 1);
  EXPECT_EQ(port.check(), "UNHEALTHY: hca1/1 link went down at 10:00:05");
  EXPECT_EQ(port.check(0s), "OK: hca1/1 is active");
  port.idle(15min);
  EXPECT_THAT(port.check(), StartsWith("OK"));
  port.idle(14h);
  EXPECT_EQ(port.check(24h), "UNHEALTHY: hca1/1 link went down at 03-01 10:00:05");
}

TEST(Verdict, SymbolErrorsAreJudgedByTheirWorstHour) {
  WatchedPort port;
  port.count("SymbolErrorCounter", 1);
  EXPECT_THAT(port.check(1s), StartsWith("OK"));
  for (int hour = 0; hour < 3; ++hour) {
    port.idle(61min);
    port.count("SymbolErrorCounter", 120);
  }
  EXPECT_THAT(port.check(183min), StartsWith("OK"));
  port.idle(30min);
  port.count("SymbolErrorCounter", 1);
  EXPECT_EQ(port.check(24h), "UNHEALTHY: hca1/1 SymbolErrorCounter +121 within an hour, last 13:33:25");
  EXPECT_EQ(port.check(), port.check(24h)) << "the hour ends with an error in the window";
  port.idle(15min);
  EXPECT_THAT(port.check(), StartsWith("OK"));

  port.restart_daemon();
  port.count("SymbolErrorCounter", 1000, 10h);
  EXPECT_THAT(port.check(10h + 1s), StartsWith("OK")) << "they may have been 100 in each hour";
  port.restart_daemon();
  port.count("SymbolErrorCounter", 1300, 10h);
  EXPECT_THAT(port.check(10h + 1s), lab::starts_with_whole("UNHEALTHY: hca1/1 SymbolErrorCounter +130"));
}

TEST(Verdict, AFewErrorsPassUntilAThresholdDecides) {
  WatchedPort port;
  port.count("PortXmitWait", 1000);
  EXPECT_THAT(port.check(), StartsWith("OK"));
  EXPECT_THAT(port.check({}, {.thresholds = {{"PortXmitWait", 999}}}), StartsWith("UNHEALTHY"));
  port.count("PortRcvErrors", 10);
  EXPECT_THAT(port.check(), StartsWith("OK"));
  EXPECT_THAT(verdict_details(give_verdict({}, port.evidence()), utc),
              testing::ContainsRegex("note +hca1/1 PortRcvErrors \\+10, 10:00:10"));
  EXPECT_THAT(port.check({}, {.thresholds = {{"PortRcvErrors", 10}}}), StartsWith("OK"));
  EXPECT_THAT(port.check({}, {.thresholds = {{"PortRcvErrors", 9}}}), StartsWith("UNHEALTHY"));
  port.count("local_ack_timeout_err", 101);
  EXPECT_EQ(port.check(1s), "WARNING: hca1/1 local_ack_timeout_err +101, last 10:00:15");
  port.seen.saturated = {"VL15Dropped"};
  port.sample();
  EXPECT_EQ(port.check(1s), "WARNING: hca1/1 VL15Dropped is saturated");
  port.count("LocalLinkIntegrityErrors", 1);
  EXPECT_EQ(port.check(), "UNHEALTHY: hca1/1 LocalLinkIntegrityErrors +1 at 10:00:25 (+2 more)");
}

TEST(Verdict, ARateIsHeldAgainstTheBestAndTheExpected) {
  WatchedPort port;
  port.seen.link = Link{LinkState::active, LinkRate{2, Speed::hdr}, Lid{4}};
  port.sample();
  EXPECT_EQ(port.check(), "UNHEALTHY: hca1/1 runs at 100 Gb/s (2X HDR), was 200; see pmactl forget");
  EXPECT_EQ(port.check(1h, {400}), "UNHEALTHY: hca1/1 runs at 100 Gb/s (2X HDR), expected 400");
  EXPECT_THAT(link_metrics(port.evidence()),
              AllOf(HasSubstr("pmad_link_rate_bytes_per_second{device=\"hca1\",port=\"1\"} 12500000000\n"),
                    HasSubstr("pmad_check_status{device=\"hca1\",port=\"1\"} 2\n"),
                    HasSubstr("pmad_metrics_timestamp_seconds 1772359205\n")));
}

TEST(Verdict, AnEmptyPortCountsOnlyWhenNamedAndNothingIsNotHealthy) {
  const WatchedPort port;
  Evidence evidence = port.evidence();
  evidence.passed_over = {{"vf0", 1}};
  evidence.watched.push_back({.label = {"hca1", 2}, .is_fresh = true});
  evidence.watched.back().history.observe({.now = port.now, .link = kDownLink, .totals = port.seen.totals});
  const auto line = [&](const Inquiry& inquiry) {
    return verdict_line(give_verdict(inquiry, evidence), utc);
  };
  EXPECT_THAT(line({}), StartsWith("OK: hca1/1"));
  EXPECT_EQ(line(naming("hca*")), "UNHEALTHY: hca1/2 link is down\n");
  EXPECT_EQ(line(naming("hca7")), "UNHEALTHY: hca7 device or port is missing\n");
  EXPECT_THAT(line(naming("vf0")), StartsWith("UNKNOWN: vf0 is not watched"));
  evidence.watched[0].is_fresh = false;
  EXPECT_EQ(line({}), "UNKNOWN: hca1/1 gave no fresh sample in time\n");
  evidence.watched.erase(evidence.watched.begin());
  EXPECT_EQ(line({}), "UNKNOWN: no port has been active\n");
}

TEST(Verdict, AStepOfTheClockMisleadsNoWindow) {
  for (const Millis step : {Millis(2h), Millis(-2h)}) {
    WatchedPort port;
    port.count("LocalLinkIntegrityErrors", 1);
    port.idle(1min);
    const WallTime job_began = port.now.wall;
    port.count("LinkDownedCounter", 1);
    port.now.wall += step;
    const std::string flap =
        "UNHEALTHY: hca1/1 link went down at " + short_time(port.now.wall, port.now.wall, utc);
    EXPECT_EQ(port.check(job_began), flap) << "before any sample has noticed";
    port.idle(1min);
    port.restart_daemon();
    EXPECT_EQ(port.check(job_began), flap);
    EXPECT_EQ(port.check(90s), flap);
    EXPECT_THAT(port.check(port.now.wall - 30s), StartsWith("OK"));
    EXPECT_EQ(port.check(port.now.wall + 24h), "UNKNOWN: the window begins in the future");
  }
}

TEST(Verdict, TheLineFitsAndStaysTextWhateverTheName) {
  WatchedPort port;
  port.count("LinkDownedCounter", 1);
  Evidence evidence = port.evidence();
  std::string& name = evidence.watched[0].label.device = "a|\x1b";
  for (int length = 0; length < 60; ++length, name += "\xc5\x93") {
    const Verdict verdict = give_verdict({}, evidence);
    const std::string line = verdict_line(verdict, utc);
    EXPECT_LE(line.size(), 80);
    EXPECT_THAT(line, AllOf(StartsWith("UNHEALTHY: a|\\x1b"), testing::EndsWith(" at 10:00:05\n")));
    EXPECT_NO_THROW(Json(line).dump()) << "it is UTF-8";
    EXPECT_EQ(std::ranges::count(nagios_line(verdict, utc), '|'), 1);
  }
}

TEST(Since, TakesSpansEpochsAndIso8601) {
  const Zone berlin = [](WallTime) { return std::chrono::seconds(1h); };
  const WallTime ten{1'772'359'200s};
  const std::map<std::string, Since> forms{{"15m", 15min},
                                           {"1h30m", 90min},
                                           {"1.5s", 1500ms},
                                           {"7d", 168h},
                                           {"@1772359200", ten},
                                           {"@1772359200.250000000", ten + 250ms},
                                           {"2026-03-01T10:00:00Z", ten},
                                           {"20260301T100000Z", ten},
                                           {"2026-03-01T04:30:00,5-05:30", ten + 500ms},
                                           {"2026-03-01 12:00:00 +0200", ten},
                                           {"2026-03-01T11:00", ten},
                                           {"2026-03-01", ten - 11h}};
  for (const auto& [text, since] : forms) EXPECT_EQ(parse_since(text, berlin), since) << text;
  for (const char* text :
       {"", "15", "-5m", "m", "@", "@1x", "9999999999w", "2026-02-30", "2026-03-01T25:00", "01/03/2026"}) {
    EXPECT_THROW(parse_since(text, berlin), std::runtime_error) << text;
  }
  EXPECT_EQ(iso_8601(ten, berlin), "2026-03-01T11:00:00+01:00");
}

TEST(InquiryJson, QuestionsAndAnswersReadBackTheSame) {
  WatchedPort port;
  port.count("LinkDownedCounter", 1);
  for (const Since since : {Since(1500ms), Since(port.now.wall - 1001ms), Since(port.now.time - 1s)}) {
    const Inquiry inquiry{since, naming("hca?/1").ports, {400, {{"PortRcvErrors", UINT64_MAX}}}};
    EXPECT_EQ(read_inquiry(Json::parse(to_text(inquiry_json(inquiry)))), inquiry);
    const Verdict verdict = give_verdict(inquiry, port.evidence());
    ASSERT_EQ(verdict.findings.size(), 2);
    Verdict received = read_verdict(Json::parse(to_text(verdict_json(verdict))));
    EXPECT_EQ(verdict_details(received, utc), verdict_details(verdict, utc));
    for (Finding& finding : received.findings) finding.host_text.clear();
    EXPECT_EQ(received, verdict);
    const EventList list = list_events(inquiry, port.evidence());
    ASSERT_EQ(list.events.size(), 2);
    EXPECT_EQ(read_event_list(Json::parse(to_text(event_list_json(list)))), list);
  }
  EXPECT_THAT(
      [] { read_inquiry(Json::parse(R"({"window_seconds":-1})")); },
      testing::ThrowsMessage<std::runtime_error>(HasSubstr("window_seconds: expected a number from 0")));
}

}  // namespace
}  // namespace pmad

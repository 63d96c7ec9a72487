// faults, the operator's comments and explain on the shipped pmactl, beside running recorders.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <string>

#include "harness/browser.hpp"
#include "harness/whole_numbers.hpp"
#include "harness/wrong_clock.hpp"
#include "host/running_recorder.hpp"

namespace lab {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Faults : public testing::Test {
 protected:
  Faults() {
    fabric.set_counter("leaf1", 3, "PortRcvErrors", 400);
    recorder.settle();
  }

  // It has no fabric.
  Result pmactl(std::string_view arguments) const {
    return run("pmactl {} --record {}", arguments, fabric.file("fabric.db"));
  }
  std::string id_of(std::string_view arguments) const {
    const Result result = pmactl(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out.substr(0, result.out.find(' '));
  }

  const SimulatedFabric fabric{fat_tree(2)};
  RunningRecorder recorder{fabric};
};

TEST_F(Faults, AreListedInEachFormat) {
  fabric.console(R"(Unlink "host30")");
  recorder.settle();
  id_of(R"sh(ack host30 --until 2d --author "$(printf 'a\033[2Jb')" -m '=1+1, "soon" </script>')sh");
  const Result text = pmactl("faults");
  EXPECT_EQ(text.status, 4);
  EXPECT_THAT(
      text.out,
      AllOf(ContainsRegex("\nerrors +leaf1 port 3 +host20 port 1 .*\n\\(known\\) +leaf1 port 13 +host30"),
            HasSubstr("a\\x1b[2Jb"), HasSubstr("\n1 open fault, 1 known; 71 links up; last round ")));

  const auto json = nlohmann::json::parse(pmactl("faults --json").out);
  EXPECT_EQ(json["open"], 1);
  EXPECT_EQ(json["records"][0]["subnet"], "ibsim0/1");
  EXPECT_EQ(json["faults"][0]["ends"][1]["node"], "host20");
  EXPECT_EQ(json["faults"][0]["findings"][0]["count"], 400);
  EXPECT_EQ(json["faults"][1]["known"]["comment"], R"(=1+1, "soon" </script>)");

  EXPECT_THAT(pmactl("faults --csv").out,
              AllOf(ContainsRegex("\nibsim0/1,1,open,errors,20[^,]*,leaf1,3,0x[0-9a-f]{16},,,host20,1,"),
                    HasSubstr(R"(,"'=1+1, ""soon"" </script>")")));
  EXPECT_EQ(pmactl("faults --drain").out,
            "drain host30 down at leaf1 port 13 - host30 port 1\ndrain host20 errors at leaf1 port 3 - "
            "host20 port 1\n");

  EXPECT_EQ(pmactl("faults --html --output " + fabric.file("faults.html")).status, 4);
  const Browser browser;
  browser.open(fabric.file("faults.html"));
  EXPECT_THAT(browser.text("body"),
              AllOf(has_whole("1 open fault, 1 known"), has_whole("PortRcvErrors +400")));
  EXPECT_THAT(browser.take_complaints(), testing::IsEmpty());
}

TEST_F(Faults, AStaleRecordIsUnknownAndLetsNoHostReturn) {
  id_of("resolve host20");
  recorder.settle();
  EXPECT_EQ(pmactl("faults --drain").out, "resume host20 its cable was mended\n");
  recorder.process.stop(SIGTERM);
  const WrongClock clock;
  clock.set_ahead_by(1h);
  const auto later = [&](std::string_view format) {
    return run("{} pmactl faults {} --record {}", clock.wrapper(), format, fabric.file("fabric.db"));
  };
  EXPECT_EQ(later("").status, 3);
  EXPECT_THAT(later("").out, HasSubstr("the record is stale: its last round was 60 min ago"));
  EXPECT_EQ(later("--drain").out, "");
  EXPECT_THAT(later("--csv").err, HasSubstr("the record is stale"));
}

TEST_F(Faults, CommentsAreListedEndedAndDeleted) {
  const std::string ack = id_of("ack 'leaf1 port 3' --until 1d -m 'ticket 17' --author ops");
  const std::string downtime = id_of("downtime spine0 'host[1-3]' --since 1h --until 1h");
  EXPECT_THAT(pmactl("comments").out,
              AllOf(StartsWith(ack + "  ack       leaf1 port 3 - host20 port 1, until "),
                    HasSubstr(": ticket 17\n"), HasSubstr(downtime + "  downtime  host[1-3],spine0, from ")));
  recorder.settle();
  EXPECT_EQ(pmactl("faults").status, 0);
  id_of("comments --author night-shift --expire " + ack);
  EXPECT_EQ(pmactl("faults").status, 4);

  const std::string resolve = id_of("resolve leaf1 3");
  recorder.settle();
  EXPECT_EQ(pmactl("faults").status, 0);
  id_of("comments --delete " + resolve);
  recorder.settle();
  EXPECT_THAT(pmactl("faults").out, HasSubstr("\n1 open fault;"));
  EXPECT_THAT(pmactl("comments").out, AllOf(HasSubstr("ended by night-shift"), Not(HasSubstr(resolve))));
  EXPECT_EQ(nlohmann::json::parse(pmactl("comments --all --json").out)["comments"][2]["deleted"], true);
  EXPECT_THAT(recorder.process.err(), Not(HasSubstr("replaced")));
}

TEST_F(Faults, AMistakenCommentIsRefusedWithItsCause) {
  for (const auto& [arguments, cause] :
       {std::pair("ack leaf1 4 --until 1d", "no open fault at \"leaf1\" port 4"),
        {"ack leaf1 3 --until 2020-01-01", "not after its start"},
        {"ack leaf1 3 --until 400d", "more than a year"},
        {"ack leaf1 3 --until soon", "--until takes a span"},
        {"ack leaf1 3 --until 1d -m $(printf %02000d 0)", "more than 1000 bytes"},
        {"downtime 'host[34-37]' --until 1h", "no record has host[36-37]"},
        {"downtime spine0 --since 3h --until 1h", "could be ago or from now"},
        {"downtime spine0", "say until when"},
        {"downtime 'leaf1 port 3' --until 1h", "whole hosts and switches"},
        {"resolve leaf1 --rate-is-right", "several ports"},
        {"comments --delete 123456", "no comment has the ID"},
        {"explain --since 0s", "pmactl faults says what is wrong now"},
        {"explain --wait --until 2100-01-01", "--wait is for the next round"}}) {
    const Result result = pmactl(arguments);
    EXPECT_EQ(result.status, 1) << arguments;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
  EXPECT_EQ(pmactl("comments").out, "no comment\n");
}

TEST_F(Faults, AnEpilogWaitsForTheRoundThatCoversTheJobsEnd) {
  const double start = recorder.settle();
  recorder.process.stop(SIGTERM);
  fabric.set_counter("leaf0", 2, "PortRcvErrors", 70);
  const std::string explain =
      fmt::format("explain -w host1 --since @{:.3f} --until @{:.3f}", start, epoch_seconds());
  EXPECT_EQ(pmactl(explain).status, 3);
  Process epilog(fmt::format("pmactl {} --wait --record {}", explain, fabric.file("fabric.db")));
  const auto sleeps = [&] {
    return occurrences(read_text(fmt::format("/proc/{}/stat", epilog.pid())), "(pmactl) S") > 0;
  };
  ASSERT_TRUE(eventually(sleeps)) << epilog.out();
  fabric.must("pmactl sweep --record fabric.db");
  EXPECT_EQ(epilog.wait(), 4);
  EXPECT_THAT(epilog.out(), AllOf(has_whole("PortRcvErrors +70"), HasSubstr("all of the time was recorded")));
}

TEST(StoredRecords, OfEachVersionListTheirFaults) {
  const auto faults = [](std::string_view file) {
    return run("pmactl faults --record {}/tests/unit/record/{}", PMAD_SOURCE_DIR, file);
  };
  EXPECT_THAT(faults("version_1.db").out,
              AllOf(has_whole("PortRcvErrors +400"), HasSubstr("the record is stale")));
  EXPECT_THAT(faults("version_2.db").out, ContainsRegex("\ndown +leaf3 "));
  EXPECT_THAT(faults("version_3.db").out,
              AllOf(ContainsRegex("\nerrors +leaf1 port 3 +gpu03 mlx5_0 port 1"), HasSubstr("link is down")));
  EXPECT_THAT(faults("version_4.db").out, AllOf(HasSubstr("no master answers"), HasSubstr("cannot reach")));
  EXPECT_THAT(run("pmactl explain --record {}/tests/unit/record/version_4.db -w gpu001,gpu003 --since @1",
                  PMAD_SOURCE_DIR)
                  .out,
              HasSubstr("cannot reach"));
  EXPECT_THAT(faults("version_5.db").out, HasSubstr("bond member eth1b is down (no cable)"));
  EXPECT_THAT(
      run("pmactl explain --record {}/tests/unit/record/version_5.db -w gpu001 --since @1", PMAD_SOURCE_DIR)
          .out,
      HasSubstr("+500 uncorrectable FEC blocks on eth1a"));
  EXPECT_THAT(must("pmactl comments --all --record {}/tests/unit/record/version_3.db", PMAD_SOURCE_DIR),
              HasSubstr(": spare on order, ticket 4711\n"));
}

// The storage fabric has switches and GUIDs of its own, and host0 and host20 of the compute fabric.
class TwoSubnets : public Faults {
 protected:
  TwoSubnets() { storage.must("pmactl sweep --record storage.db"); }

  Result in_both(std::string_view arguments) const {
    return pmactl(fmt::format("{} --record {}", arguments, storage.file("storage.db")));
  }

  const SimulatedFabric storage{
      "caguid=0xb8599f0300a10000\nHca 1 \"host0 mlx5_2\"\n[1] \"storeleaf\"[1]\n\n"
      "caguid=0xb8599f0300a10010\nHca 1 \"host20 mlx5_2\"\n[1] \"storeleaf\"[2]\n\n"
      "caguid=0xb8599f0300a10020\nHca 1 \"oss1 mlx5_0\"\n[1] \"storeleaf\"[3]\n\n"
      "switchguid=0xb8599f0300b20000\nSwitch 8 \"storeleaf\"\n"
      "[1] \"host0 mlx5_2\"[1]\n[2] \"host20 mlx5_2\"[1]\n[3] \"oss1 mlx5_0\"[1]\n"};
};

TEST_F(TwoSubnets, GiveOneAnswer) {
  const double start = recorder.settle();
  storage.set_counter("storeleaf", 3, "PortRcvErrors", 90);
  storage.must("pmactl sweep --record storage.db");
  recorder.settle();
  EXPECT_THAT(in_both("faults").out, AllOf(HasSubstr("in ibsim0/1"), HasSubstr("in storage"),
                                           has_whole("2 open faults; 75 links up")));

  const auto explain = [&](std::string_view hosts) {
    return in_both(fmt::format("explain -w {} --since @{:.3f}", hosts, start));
  };
  EXPECT_THAT(explain("host1,oss1").out,
              AllOf(has_whole("PortRcvErrors +90"), has_whole("1 fault on the 2 links"),
                    Not(HasSubstr("not in the record"))));
  EXPECT_EQ(explain("host0,host1").status, 0);
  EXPECT_THAT(explain("host1,oss9").out, HasSubstr("not in the record at that time: oss9\n"));
  EXPECT_THAT(in_both("explain storeleaf 3").out, has_whole("PortRcvErrors +90"));

  const std::string until_now = fmt::format("--since @{:.3f} --until @{:.3f}", start, recorder.settle());
  EXPECT_THAT(in_both("explain -w host0 " + until_now).out, HasSubstr("was not recorded in storage"));
  EXPECT_EQ(in_both("explain -w host1 " + until_now).status, 0) << "it has no port there";

  EXPECT_EQ(in_both("resolve host20").status, 0);
  EXPECT_EQ(in_both("downtime host0 --until 1h").status, 0);
  EXPECT_EQ(occurrences(in_both("comments").out, "downtime"), 1);
  EXPECT_THAT(must("pmactl comments --record {}", storage.file("storage.db")), HasSubstr("downtime  host0"));
  EXPECT_THAT(in_both("explain host0 1").err, HasSubstr("choose one with --record"));
}

}  // namespace
}  // namespace lab

// The alert rules and the dashboards in config/, on metrics that the programs wrote.
#include <gmock/gmock.h>

#include <regex>
#include <sstream>

#include "harness/browser.hpp"
#include "harness/ibsim.hpp"
#include "harness/prometheus.hpp"
#include "harness/wrong_clock.hpp"

namespace lab {
namespace {

using Variables = std::map<std::string, std::string>;

// Runs the query of each panel and of each variable, and returns those that give nothing. This checks the
// names of metrics and labels; dashboards_test.cpp checks the values, at Grafana's intervals.
std::vector<std::string> queries_without_data(const Prometheus& prometheus, std::string_view file,
                                              Variables variables) {
  variables.insert({{"instance", prometheus.instance()},
                    {"__rate_interval", "4m"},
                    {"__interval", "1m"},
                    {"__range", "15m"}});
  const auto dashboard = nlohmann::json::parse(read_text(fmt::format("{}/config/{}", PMAD_SOURCE_DIR, file)));
  std::vector<std::string> queries;
  for (const auto& panel : dashboard.at("panels")) {
    if (panel.at("type") == "row") continue;
    for (const auto& target : panel.at("targets")) queries.push_back(target.at("expr"));
  }
  for (const auto& variable : dashboard.at("templating").at("list")) {
    if (variable.at("type") != "query") continue;
    queries.push_back(std::regex_replace(
        variable.at("query").get<std::string>(), std::regex(R"(label_values\((.*), (\w+)\))"),
        R"(label_replace($1, "found", "yes", "$2", ".+") and on (found) label_replace(vector(1), "found", "yes", "", ""))"));
  }
  EXPECT_GT(queries.size(), 10);
  std::erase_if(queries, [&](std::string query) {
    for (const auto& [name, value] : variables)
      query = std::regex_replace(query, std::regex(fmt::format("[$]{}", name)), value);
    return !prometheus.query(query).empty();
  });
  return queries;
}

// A sweep that goes on while the fabric changes.
class FabricMetrics : public testing::Test {
 protected:
  // The first round that shows a change may have begun before it, so this gives a later one.
  std::string once_they_have(const std::string& text) const {
    std::string first;
    std::string metrics;
    const auto have_it = [&] {
      metrics = read_text(fabric.file("fabric.prom"));
      if (occurrences(metrics, text) == 0) return false;
      if (first.empty()) first = metrics;
      return metrics != first;
    };
    if (!eventually(have_it, 60s))
      throw std::runtime_error("the metrics never had " + text + "\n" + sweep.err().substr(0, 2000));
    return metrics;
  }

  // The host is at port 1 of leaf1.
  void reboot_host18(uint64_t link_downs) const {
    fabric.set_counter("host18", 1, "PortRcvData", 1'111'111'111'111);
    once_they_have("} 444444");
    fabric.console(R"(Unlink "host18")");
    fabric.set_counter("leaf1", 1, "LinkDownedCounter", link_downs);
    fabric.set_counter("host18", 1, "PortRcvData", 0);
    fabric.console(R"(ReLink "host18")");
    fabric.route();
  }

  static std::string objections(const Alerts& alerts, const std::vector<Scrapes>& scrapes) {
    return objections_to(alerts, {"fabric_alerts.yml"}, scrapes);
  }

  const SimulatedFabric fabric{fat_tree(4)};
  const Process sweep{fabric.attach("pmactl sweep -t 300 -i 0.3 --prometheus --output fabric.prom")};
  const std::string sound = once_they_have("sweep_timestamp");
};

// Without the counters, which are most of the series and make promtool slow.
std::string without_counters(const std::string& metrics) {
  std::string kept;
  std::istringstream lines(metrics);
  for (std::string line; std::getline(lines, line);) {
    if (occurrences(line, "_total{") == 0) kept += line + '\n';
  }
  return kept;
}

TEST_F(FabricMetrics, AlertOnceForEachCauseAndForNothingElse) {
  reboot_host18(3);
  fabric.set_counter("leaf1", 2, "SymbolErrorCounter", 100);
  fabric.set_counter("leaf1", 3, "PortXmitDiscards", 20'000);
  EXPECT_EQ(objections({}, {{sound, 2}, {once_they_have("} 20000\n"), 35}}), "");

  fabric.console(R"(Unlink "host20")");
  const std::string host_off = without_counters(once_they_have("cable_fault"));
  EXPECT_EQ(objections({}, {{host_off, 10}}), "") << "it may be rebooting";
  EXPECT_EQ(objections({{"InfinibandFabricHostDown warning", 1}}, {{host_off, 40}}), "");

  fabric.console(R"(Unlink "leaf3")");
  fabric.console(R"(Unlink "leaf2"[19])");
  fabric.route();
  fabric.set_counter("leaf1", 4, "PortRcvErrors", 26);
  const std::string broken = without_counters(once_they_have(R"(kind="errors")"));
  Alerts expected{{"InfinibandFabricSwitchDown critical", 1},
                  {"InfinibandFabricLinkDown critical", 1},
                  {"InfinibandFabricCableFault critical", 1},
                  {"InfinibandFabricHostDown warning", 1}};
  EXPECT_EQ(objections(expected, {{broken, 40}}), "");

  fabric.console(R"(Error "host0" 100 17)");
  expected["InfinibandFabricDiscoveryFailing warning"] = 1;
  EXPECT_EQ(objections(expected,
                       {{broken, 20},
                        {without_counters(once_they_have(R"(discovery_failed{subnet="ibsim0/1"} 1)")), 10}}),
            "");
}

TEST_F(FabricMetrics, AlertWhenTheyCannotBeTrusted) {
  const std::string quiet = without_counters(sound);
  EXPECT_EQ(objections({{"InfinibandFabricSweepStale warning", 1}}, {{quiet, 15, true}}), "");
  EXPECT_EQ(objections({{"InfinibandFabricSweepMissing warning", 1}}, {{quiet, 5}, {"", 15}}), "");
  EXPECT_EQ(objections({{"InfinibandFabricSweepMissing warning", 1}}, {{"", 15}}), "");

  reboot_host18(255);
  fabric.console(R"(Error "host30" 100 17)");
  fabric.console(R"(Error "host31" 100 18)");
  once_they_have(R"(unexplored_ports{subnet="ibsim0/1"} 1)");
  const Alerts expected{{"InfinibandFabricCableUnknown warning", 1},
                        {"InfinibandFabricPortsUnread warning", 1},
                        {"InfinibandFabricUnexplored warning", 1}};
  EXPECT_EQ(objections(expected, {{without_counters(once_they_have("cable_unknown")), 35}}), "");
}

TEST_F(FabricMetrics, FillEveryPanelOfTheDashboard) {
  Prometheus prometheus;
  prometheus.serve(sound);
  reboot_host18(2);
  for (const char* counter : {"PortXmitWait", "SymbolErrorCounter", "PortRcvErrors"})
    fabric.set_counter("leaf1", 19, counter, 77);
  prometheus.serve(once_they_have("cable_fault"));
  EXPECT_THAT(queries_without_data(prometheus, "fabric_dashboard.json",
                                   {{"subnet", "ibsim0/1"}, {"node", "leaf1"}, {"port", "19"}}),
              testing::IsEmpty());
}

TEST_F(FabricMetrics, OfTwoSubnetsStandSideBySide) {
  const SimulatedFabric storage(fat_tree(2));
  const Process recorder(
      storage.attach("pmactl sweep -t 300 -i 0.3 --record storage.db --prometheus --output storage.prom"));
  std::string failed;
  const auto has = [&](std::string_view text) {
    return eventually([&] { return occurrences(failed = read_text(storage.file("storage.prom")), text) > 0; },
                      60s);
  };
  ASSERT_TRUE(has("sweep_timestamp"));
  storage.console(R"(Error "host0" 100 17)");
  ASSERT_TRUE(has(R"(discovery_failed{subnet="storage"} 1)"));
  Prometheus prometheus;
  prometheus.serve_beside(failed);
  prometheus.serve(sound);
  EXPECT_EQ(prometheus.query("pmad_fabric_sweep_timestamp_seconds").size(), 2);
  EXPECT_EQ(prometheus.query(R"(pmad_fabric_discovery_failed{subnet="storage"} == 1)").size(), 1);
  EXPECT_EQ(prometheus.query(R"({__name__=~"pmad_fabric_.*", subnet=""})").size(), 0);
  EXPECT_EQ(
      objections({{"InfinibandFabricDiscoveryFailing warning", 1}}, {{without_counters(sound + failed), 10}}),
      "");
}

// The text after a stage's name in what host_metrics.sh printed.
std::string stage_of(const std::string& printed, const std::string& name) {
  const size_t heading = printed.find("== " + name + "\n");
  if (heading == std::string::npos) throw std::runtime_error("there is no stage " + name);
  const size_t start = printed.find('\n', heading) + 1;
  return printed.substr(start, printed.find("\n== ", start) - start) + '\n';
}

std::string lines_with(const std::string& metrics, const std::string& pattern) {
  const std::regex wanted(pattern);
  std::string kept;
  std::istringstream lines(metrics);
  for (std::string line; std::getline(lines, line);) {
    if (std::regex_search(line, wanted)) kept += line + '\n';
  }
  return kept;
}

// A recorder on another host, with a round each minute. The lab's port hca1/1 stands in for host18, which is
// at port 1 of leaf1.
class Recorder {
 public:
  Recorder() {
    const std::string cable = lines_with(sweep(), R"(^pmad_fabric_port_info.*,node="host18")");
    guid_ = cable.substr(cable.find("0x"), kLabGuid.size());
  }

  // What the alerts need of the next round.
  std::string round() {
    const std::string metrics =
        lines_with(sweep(), "^pmad_fabric_(cable_|outage_port|port_known|sweep_time)");
    return std::regex_replace(std::regex_replace(metrics, std::regex(guid_), std::string(kLabGuid)),
                              std::regex("\\} "), R"(,instance="recorder"} )");
  }
  std::string round_after(std::string_view command) {
    fabric.console(command);
    fabric.route();
    return round();
  }

  const SimulatedFabric fabric{fat_tree(4)};

 private:
  static constexpr std::string_view kLabGuid = "0x0200000000010201";

  std::string sweep() {
    clock_.set_ahead_by(elapsed_ += 1min);
    const Result result =
        fabric.run(clock_.wrapper() + " pmactl sweep -i 60 -c 1 --record fabric.db --prometheus");
    if (result.status != 0 && result.status != 3) throw std::runtime_error(result.err);
    return result.out;
  }

  WrongClock clock_;
  std::chrono::minutes elapsed_{};
  std::string guid_;
};

void expect_one_page_for_a_leaf(const std::string& printed) {
  const auto host = [&](const std::string& name) {
    return lines_with(stage_of(printed, name), "^pmad_(port_info|finding|check_status|host_check_status)");
  };
  const auto objections = [](const Alerts& pages, const std::vector<Scrapes>& scrapes) {
    return objections_to_history(pages, {"alerts.yml", "fabric_alerts.yml"}, scrapes);
  };
  const std::string well = host("all_rails");
  const std::string cut_off = host("cut_off");
  const std::string back = host("back");
  Recorder recorder;
  const std::string sound = recorder.round();
  const std::string gone = recorder.round_after(R"(Unlink "leaf1")");
  const std::string ended = recorder.round_after(R"(ReLink "leaf1")");
  const std::string gone_again = recorder.round_after(R"(Unlink "leaf1")");
  const std::string ended_again = recorder.round_after(R"(ReLink "leaf1")");
  const Alerts::value_type leaf{"InfinibandFabricSwitchDown leaf1 0", 1};
  const Alerts::value_type port{"InfinibandPortUnhealthy hca1 1", 1};
  const Scrapes before{well + sound, 3};

  EXPECT_EQ(objections(
                {leaf},
                {before, {cut_off + sound, 3}, {cut_off + gone, 40}, {back + ended, 15}, {well + ended, 10}}),
            "")
      << "a leaf dies, and the recorder's news is three minutes late";
  EXPECT_EQ(objections({leaf}, {before, {cut_off + gone, 1}, {back + ended, 15}, {well + ended, 10}}), "")
      << "a leaf restarts";
  EXPECT_EQ(objections({leaf}, {before, {back + sound, 1}, {back + ended, 15}, {well + ended, 10}}), "")
      << "no scrape sees it gone";
  EXPECT_EQ(objections({{leaf.first, 2}}, {before,
                                           {cut_off + gone, 2},
                                           {back + ended, 15},
                                           {well + ended, 15},
                                           {cut_off + gone_again, 2},
                                           {back + ended_again, 15},
                                           {well + ended_again, 10}}),
            "")
      << "it restarts twice in an hour";

  EXPECT_EQ(objections_to_history({port}, {"alerts.yml"}, {{well, 3}, {cut_off, 5}}), "") << "no recorder";
  EXPECT_EQ(objections_to_history({port}, {"alerts.yml"}, {before, {cut_off + gone, 8}}), "")
      << "the fabric's alerts are not loaded";
  const Alerts::value_type stale{"InfinibandFabricSweepStale", 1};
  EXPECT_EQ(objections({leaf, port, stale}, {before, {cut_off + gone, 1}, {cut_off + gone, 16, true}}), "")
      << "the recorder stops while the leaf is gone";
  EXPECT_EQ(objections({port, stale}, {before, {well + sound, 15, true}, {cut_off + sound, 5, true}}), "")
      << "the recorder had stopped before";
  EXPECT_EQ(objections({leaf, {"InfinibandPortUnhealthy hca1 2", 1}},
                       {before, {host("cut_off_and_other_rail_flapped") + gone, 10}}),
            "");

  const Scrapes outage{cut_off + gone, 10};
  EXPECT_EQ(objections({leaf, port}, {before, outage, {cut_off + ended, 5}}), "") << "the link stays down";
  EXPECT_EQ(objections({leaf, port}, {before, outage, {host("back_and_slow") + ended, 5}}), "");
  EXPECT_EQ(objections({leaf, {"InfinibandHostUnhealthy", 1}},
                       {before, outage, {host("back_without_a_rail") + ended, 5}}),
            "");
  EXPECT_EQ(objections({leaf, port}, {before, outage, {back + ended, 23}}), "")
      << "the link goes on flapping";
  EXPECT_EQ(objections({leaf, port}, {before, outage, {well + ended, 20}, {back + ended, 5}}), "")
      << "the link flaps later in that hour";

  const std::string other_leaf = recorder.round_after(R"(Unlink "leaf2")");
  EXPECT_EQ(objections({{"InfinibandFabricSwitchDown leaf2 0", 1}, leaf, port},
                       {before, outage, {well + ended, 20}, {cut_off + other_leaf, 10}}),
            "")
      << "another leaf dies";

  const std::string host_gone = recorder.round_after(R"(Unlink "host18")");
  ASSERT_THAT(host_gone, testing::ContainsRegex(R"(cable_fault\{[^}]*scope="host")"));
  EXPECT_EQ(objections({{"InfinibandFabricSwitchDown leaf2 0", 1}, leaf, port},
                       {before, outage, {well + ended, 20}, {cut_off + host_gone, 10}}),
            "")
      << "the recorder would only warn of a host";
}

// The lab boots once for all of this.
TEST(HostMetrics, AlertAsCheckWouldAndFillTheDashboard) {
  const std::string printed = must("{0}/tests/in-lab {1} -- bash {0}/tests/host/monitoring/host_metrics.sh",
                                   PMAD_SOURCE_DIR, PMAD_BUILD_DIR);
  const auto stage = [&](const std::string& name) { return stage_of(printed, name); };
  const auto objections = [](const Alerts& alerts, const std::vector<Scrapes>& scrapes) {
    return objections_to(alerts, {"alerts.yml"}, scrapes);
  };
  EXPECT_EQ(objections({}, {{stage("sound"), 2}, {stage("used"), 35}}), "");
  EXPECT_EQ(
      objections({{"InfinibandPortUnhealthy critical", 1}}, {{stage("used"), 2}, {stage("roce_flapped"), 4}}),
      "");
  // The recorder's metrics are joined to a port by its GUID.
  const std::string used = stage("used");
  std::smatch info;
  ASSERT_TRUE(
      std::regex_search(used, info, std::regex(R"(pmad_port_info\{device="hca1",port="1",(guid="\w+"))")));
  const std::string unhealthy =
      std::regex_replace(used, std::regex(R"((pmad_check_status\{device="hca1",port="1"\}) 0)"), "$1 2");
  const std::string recorder = "pmad_fabric_sweep_timestamp_seconds 0\n";
  const std::string known = recorder + fmt::format("pmad_fabric_port_known{{{}}} 1\n", info.str(1));
  const std::string of_cable =
      recorder + fmt::format("pmad_fabric_cable_fault{{kind=\"errors\",peer_{}}} 1\n", info.str(1));
  EXPECT_EQ(objections({}, {{used + known, 2}, {unhealthy + recorder, 15}}), "")
      << "the recorder has known of it";
  EXPECT_EQ(objections({{"InfinibandPortUnhealthy critical", 1}, {"PmadMetricsStale warning", 1}},
                       {{unhealthy + known, 15, true}}),
            "")
      << "a stale file knows of nothing";
  EXPECT_EQ(objections({{"InfinibandPortUnhealthy critical", 1}},
                       {{unhealthy + recorder + "pmad_fabric_port_known{guid=\"0x1\"} 1\n", 4}}),
            "");
  EXPECT_EQ(objections_to({{"InfinibandFabricCableFault critical", 1}}, {"alerts.yml", "fabric_alerts.yml"},
                          {{used + of_cable, 4}, {unhealthy + of_cable, 4}}),
            "")
      << "one cable pages once";
  EXPECT_EQ(objections({}, {{stage("stuck"), 20}}), "");
  EXPECT_EQ(objections({{"InfinibandVerdictUnknown warning", 1}}, {{stage("stuck"), 35}}), "");
  EXPECT_EQ(objections({{"PmadMetricsStale warning", 1}}, {{stage("sound"), 10, true}}), "");
  EXPECT_EQ(objections({{"PmadMetricsMissing warning", 1}}, {{stage("sound"), 2}, {"", 15}}), "");
  expect_one_page_for_a_leaf(printed);

  Prometheus prometheus;
  prometheus.serve(stage("sound"));
  prometheus.serve(stage("roce_flapped"));
  EXPECT_THAT(queries_without_data(prometheus, "host_dashboard.json", {{"device", ".+"}}),
              testing::IsEmpty());

  const TempDir folder;
  write_text(folder / "roce.html", stage("roce_page"));
  const Browser browser;
  browser.open(folder / "roce.html");
  EXPECT_THAT(browser.text("#map .tiles"), testing::ContainsRegex("\\?\\s+192.0.2.9\\s+✓\\s+192.0.2.1"));
  EXPECT_THAT(browser.take_complaints(), testing::IsEmpty());
}

}  // namespace
}  // namespace lab

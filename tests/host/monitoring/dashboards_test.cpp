// The values that the dashboards show, at the intervals that Grafana chooses, from files that change at a
// pace of their own.
#include <gmock/gmock.h>

#include <algorithm>
#include <regex>
#include <set>

#include "harness/prometheus.hpp"

namespace lab {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::IsEmpty;
using testing::Not;
using Query = PrometheusWithHistory::Query;

// All times are in seconds.
constexpr int64_t kMinute = 60;
constexpr int64_t kHour = 60 * kMinute;
constexpr int64_t kDay = 24 * kHour;
constexpr int64_t kEnd = (20'000 * kDay) + 20;
constexpr int64_t kBegin = kEnd - (3 * kHour);

struct Site {
  int64_t scrape;
  int64_t period;  // of the file

  std::string instance() const { return fmt::format("scrape{}file{}", scrape, period); }
};

// A host writes its file every 5 s by default, and a sweep every minute.
constexpr auto kSites = std::to_array<Site>({{15, 5}, {15, 60}, {60, 60}, {15, 67}, {60, 53}, {60, 120}});

struct View {
  int64_t range;
  int64_t pixels;
  int64_t source_scrape;  // the data source's "Scrape interval"
};

int64_t seconds_in(const json& object, const char* key, int64_t otherwise) {
  if (!object.contains(key)) return otherwise;
  const std::string text = object.at(key);
  return std::stoll(text) * std::map<char, int64_t>{{'s', 1}, {'m', kMinute}, {'h', kHour}}.at(text.back());
}

// Grafana takes the nearest of these, as far as the views here reach.
int64_t time_of_a_pixel(const View& view) {
  constexpr auto kSteps =
      std::to_array<int64_t>({1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1200, 1800, 3600, 7200});
  const auto distance = [&](int64_t step) { return std::abs((step * view.pixels) - view.range); };
  return *std::ranges::min_element(kSteps.rbegin(), kSteps.rend(), {}, distance);
}

// A panel's "Min interval" only widens the step. A query's "Min step" also takes the place of the scrape
// interval, of which $__rate_interval has at least four.
Query as_grafana_asks(const json& panel, const json& target, const View& view,
                      std::map<std::string, std::string> variables) {
  const int64_t pixel = time_of_a_pixel(view);
  const int64_t interval = std::max(pixel, seconds_in(panel, "interval", view.source_scrape));
  const int64_t step = std::max(pixel, seconds_in(target, "interval", interval));
  const int64_t scrape = seconds_in(target, "interval", view.source_scrape);
  variables.insert({{"__interval", fmt::format("{}s", step)},
                    {"__rate_interval", fmt::format("{}s", std::max(interval + scrape, 4 * scrape))},
                    {"__range", fmt::format("{}s", view.range)}});
  std::string expression = target.at("expr");
  for (const auto& [name, value] : variables) {
    for (size_t at = 0; (at = expression.find('$' + name, at)) != std::string::npos;)
      expression.replace(at, name.size() + 1, value);
  }
  if (target.value("instant", false)) return {.expression = expression, .end = kEnd};
  return {expression, (kEnd - view.range) / step * step, kEnd / step * step, step};
}

std::vector<View> views_of(const Site& site) {
  std::vector<View> views;
  for (const int64_t range : {15 * kMinute, kHour, 6 * kHour, kDay, 7 * kDay, 30 * kDay}) {
    for (const int64_t pixels : {600, 1800}) {
      for (const int64_t source_scrape : std::set<int64_t>{15, site.scrape})
        views.push_back({range, pixels, source_scrape});
    }
  }
  return views;
}

json panels_of(std::string_view dashboard) {
  return json::parse(read_text(fmt::format("{}/config/{}_dashboard.json", PMAD_SOURCE_DIR, dashboard)))
      .at("panels");
}

// One scrape of a site's files.
struct Scrape {
  void add(std::string_view name, std::string_view labels, int64_t value) const {
    samples += fmt::format("pmad_{}{{instance=\"{}\",{}}} {} {}\n", name, instance, labels, value, time);
  }
  void add_port(std::string_view name, int port, int64_t value) const {
    add(fmt::format("fabric_{}", name), fmt::format(R"(subnet="a",guid="0x1",port="{}")", port), value);
  }
  void add_port_info(int port, int lid = 1) const {
    add("fabric_port_info",
        fmt::format(R"(subnet="a",guid="0x1",port="{}",node="leaf1",lid="{}")", port, lid), 1);
  }
  void add_device(std::string_view name, int64_t value) const {
    add(name, R"(device="hca1",port="1")", value);
  }
  // 1 if the files were written in the last so many minutes of the history.
  int64_t in_last(int64_t minutes) const { return written > kEnd - (minutes * kMinute) ? 1 : 0; }

  std::string& samples;
  std::string instance;
  int64_t time;
  int64_t written;
  int64_t sampled;  // by the host, which does not wait for a sample to write its file
};

// Scrapes come up to two seconds late.
std::string history_of(const std::function<void(const Scrape&)>& add_metrics, int64_t last_write = kEnd) {
  std::string samples;
  for (int64_t due = kBegin + 7; due < kEnd; ++due) {
    for (const Site& site : kSites) {
      if ((due - kBegin - 7) % site.scrape != 0) continue;
      const int64_t time = due + (due / site.scrape % 3);
      const int64_t round = std::min(time, last_write) / site.period;
      const int64_t age = round % 5;
      const Scrape scrape{samples, site.instance(), time, round * site.period, (round * site.period) - age};
      scrape.add("fabric_sweep_timestamp_seconds", R"(subnet="a")", scrape.written);
      scrape.add("metrics_timestamp_seconds", R"(job="node")", scrape.written);
      scrape.add_device("sample_age_seconds", age);
      add_metrics(scrape);
    }
  }
  return samples;
}

struct Answer {
  // Of all its series.
  std::vector<double> values() const {
    std::vector<double> all;
    for (const json& one : series) {
      for (const json& point : one.at("values")) all.push_back(std::stod(point.at(1).get<std::string>()));
    }
    return all;
  }
  std::map<int, double> rows_by_port() const {
    std::map<int, double> rows;
    for (const json& row : series) {
      rows[std::stoi(row.at("metric").at("port").get<std::string>())] +=
          std::stod(row.at("value").at(1).get<std::string>());
    }
    return rows;
  }

  Query query;
  json series;
};

// Checks each query of a panel at each site and in each view, up to the first that fails.
void check_panel(const PrometheusWithHistory& prometheus, std::string_view dashboard, std::string_view title,
                 const std::function<void(const Answer&)>& check, int port = 1) {
  std::set<Query> distinct;
  for (const json& panel : panels_of(dashboard)) {
    if (panel.at("title") != title) continue;
    for (const json& target : panel.at("targets")) {
      if (target.value("legendFormat", "") == "link rate") continue;
      for (const Site& site : kSites) {
        for (const View& view : views_of(site)) {
          distinct.insert(as_grafana_asks(panel, target, view,
                                          {{"instance", site.instance()},
                                           {"subnet", "a"},
                                           {"node", "leaf1"},
                                           {"port", std::to_string(port)},
                                           {"device", ".+"}}));
        }
      }
    }
  }
  ASSERT_THAT(distinct, Not(IsEmpty())) << title;
  const std::vector queries(distinct.begin(), distinct.end());
  std::vector<json> answers = prometheus.ask(queries);
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  const int failures = result.total_part_count();
  for (size_t i = 0; i < queries.size() && result.total_part_count() == failures; ++i) {
    SCOPED_TRACE(fmt::format("{}, with a step of {} s: {}", title, queries[i].step, queries[i].expression));
    check({queries[i], std::move(answers[i])});
  }
}

struct RatePanel {
  std::string_view dashboard;
  std::string_view title;
  double scale;  // of a count a second
};

constexpr auto kRatePanels = std::to_array<RatePanel>({{"fabric", "Receive errors an hour", 3600},
                                                       {"fabric", "Symbol errors an hour", 3600},
                                                       {"fabric", "Congestion", 1},
                                                       {"fabric", "Busiest ports", 8},
                                                       {"fabric", "Traffic", 8},
                                                       {"fabric", "Errors an hour", 3600},
                                                       {"fabric", "Waiting", 1},
                                                       {"host", "Errors an hour", 3600},
                                                       {"host", "Traffic", 8},
                                                       {"host", "Congestion", 1},
                                                       {"host", "The driver's counters that rise", 1}});

void add_counters(const Scrape& scrape, int64_t of_fabric, int64_t of_host) {
  for (const char* name : {"symbol_error_total", "port_errors_received_total", "link_error_recovery_total",
                           "port_discards_transmitted_total", "port_transmit_wait_total",
                           "port_data_transmitted_bytes_total", "port_data_received_bytes_total"}) {
    scrape.add_port(name, 1, of_fabric);
    scrape.add_device(name, of_host);
  }
  scrape.add_device("hw_total", of_host);
  scrape.add_port_info(1);
}

TEST(Dashboards, HaveNoRateThatIsNotTestedHere) {
  for (const std::string_view dashboard : {"fabric", "host"}) {
    for (const json& panel : panels_of(dashboard)) {
      const bool is_tested = std::ranges::any_of(kRatePanels, [&](const RatePanel& one) {
        return one.dashboard == dashboard && panel.at("title") == one.title;
      });
      const bool has_rate = std::regex_search(panel.dump(), std::regex(R"((rate|increase|delta)\()"));
      EXPECT_EQ(is_tested, has_rate && panel.at("type") != "table") << panel.at("title");
    }
  }
}

TEST(Dashboards, ShowASteadyCounterAsSteadyAndRight) {
  const PrometheusWithHistory prometheus(history_of(
      [](const Scrape& scrape) { add_counters(scrape, 50 * scrape.written, 50 * scrape.sampled); }));
  for (const RatePanel& panel : kRatePanels) {
    check_panel(prometheus, panel.dashboard, panel.title, [&](const Answer& answer) {
      const auto& [expression, start, end, step] = answer.query;
      const std::vector<double> values = answer.values();
      ASSERT_GT(std::ssize(values), (end - std::max(start, kBegin + (4 * kMinute))) / step) << "it has gaps";
      const auto [least, most] = std::ranges::minmax(values);
      EXPECT_NEAR(least / panel.scale, 50, 1e-6);
      EXPECT_NEAR(most / panel.scale, 50, 1e-6);
    });
  }
}

// The files are not written in the last five minutes and a half.
TEST(Dashboards, ShowEachBurstAndNoRateFromAStaleFile) {
  const PrometheusWithHistory prometheus(
      history_of([](const Scrape& scrape) { add_counters(scrape, scrape.in_last(12), scrape.in_last(12)); },
                 kEnd - 330));
  for (const RatePanel& panel : kRatePanels) {
    check_panel(prometheus, panel.dashboard, panel.title, [&](const Answer& answer) {
      ASSERT_THAT(answer.values(), Contains(testing::Gt(0)));
      if (answer.query.step > kMinute) return;
      EXPECT_LT(answer.series.at(0).at("values").back().at(0), answer.query.end);
    });
  }
}

// Each port has its link-downs in another way, and as many receive and symbol errors.
void add_events(const Scrape& scrape) {
  const auto count = [&](int port, int64_t value, int lid = 1) {
    for (const char* name : {"link_downed_total", "port_errors_received_total", "symbol_error_total"})
      scrape.add_port(name, port, value);
    scrape.add_port_info(port, lid);
  };
  const int64_t ago = kEnd - scrape.time;
  const int64_t until_a_reset = scrape.in_last(12) - scrape.in_last(9);
  count(1, 3 + scrape.in_last(10), 1 + static_cast<int>(scrape.in_last(10)));  // and it has a new LID
  count(2, 40 + (20 * scrape.in_last(10)));
  if (ago > 6 * kMinute) count(3, scrape.in_last(10));           // and then it is gone
  count(4, (5 * (1 - scrape.in_last(12))) + scrape.in_last(8));  // after a reset
  count(5, until_a_reset);
  count(6, ago < 15 * kMinute ? 8 : 7);                    // at the start of a range
  if (ago < 2 * kMinute) count(7, ago < kMinute ? 8 : 7);  // the port is new
  count(8, 9);                                             // long ago

  if (until_a_reset == 1) scrape.add("fabric_cable_fault", R"(subnet="a",kind="down")", 1);
  scrape.add_device("link_flaps_total", until_a_reset);
  scrape.add_device("check_status", (2 * until_a_reset) + (3 * (scrape.in_last(9) - scrape.in_last(6))));
}

TEST(Dashboards, ShowEachEventOnceAndWhole) {
  const PrometheusWithHistory prometheus(history_of(add_events));
  check_panel(prometheus, "fabric", "Link-downs", [](const Answer& answer) {
    EXPECT_EQ(answer.rows_by_port(),
              (std::map<int, double>{{1, 1}, {2, 20}, {3, 1}, {4, 1}, {5, 1}, {6, 1}, {7, 1}}));
  });
  check_panel(prometheus, "fabric", "Worst cables", [](const Answer& answer) {
    EXPECT_EQ(answer.rows_by_port(),
              (std::map<int, double>{{1, 2}, {2, 40}, {3, 2}, {4, 2}, {5, 2}, {6, 2}, {7, 2}}));
  });
  for (const char* title : {"Receive errors an hour", "Symbol errors an hour"}) {
    check_panel(prometheus, "fabric", title, [](const Answer& answer) {
      EXPECT_THAT(answer.series.dump(), testing::HasSubstr(R"("port":"3")"))
          << "it had errors before it went";
    });
  }
  const auto shows_one = [](const Answer& answer) {
    EXPECT_THAT(answer.values(), AllOf(Contains(1), Each(testing::AnyOf(0, 1))));
  };
  for (const int port : {3, 5})
    check_panel(prometheus, "fabric", "Link-downs since the last reset", shows_one, port);
  check_panel(prometheus, "fabric", "Faults by kind", shows_one);
  check_panel(prometheus, "host", "Flaps", shows_one);
  check_panel(prometheus, "host", "Verdict of each port",
              [](const Answer& answer) { EXPECT_THAT(answer.values(), Contains(2)); });
}

}  // namespace
}  // namespace lab

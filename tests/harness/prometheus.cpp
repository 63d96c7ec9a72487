#include "harness/prometheus.hpp"

#include <netinet/in.h>
#include <unistd.h>

#include <sstream>

namespace lab {
namespace {

struct InputSeries {
  // An absent series is marked as stale once, as a scrape does.
  void skip_to(size_t minute) {
    if (minute > minutes) values += "stale ";
    if (minute > minutes + 1) values += fmt::format("_x{} ", minute - minutes - 1);
    minutes = minute;
  }

  std::string values;  // in promtool's notation, one for each minute
  size_t minutes = 0;
};

std::map<std::string, InputSeries> series_of(const std::vector<Scrapes>& all) {
  std::map<std::string, InputSeries> series;
  size_t start = 0;
  size_t written = 0;
  for (const Scrapes& scrapes : all) {
    if (!scrapes.is_stale) written = start;
    std::istringstream lines(scrapes.metrics + "up 1\n");
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with('#')) continue;
      const size_t space = line.rfind(' ');
      InputSeries& input = series[line.substr(0, space)];
      const bool is_time = line.substr(0, line.find_first_of("{ ")).ends_with("_timestamp_seconds");
      input.skip_to(start);
      input.values +=
          fmt::format("{}+{}x{} ", is_time ? std::to_string(60 * written) : line.substr(space + 1),
                      is_time && !scrapes.is_stale ? 60 : 0, scrapes.minutes - 1);
      input.minutes += scrapes.minutes;
    }
    start += scrapes.minutes;
    if (!scrapes.is_stale) written = start - 1;
  }
  for (auto& [name, input] : series) input.skip_to(start);
  return series;
}

std::string with_instance(const std::string& series) {
  if (occurrences(series, "instance=") > 0) return series;
  return series.ends_with('}') ? series.substr(0, series.size() - 1) + R"(,instance="a"})"
                               : series + R"({instance="a"})";
}

std::string free_loopback_address() {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const bool is_bound =
      probe >= 0 && bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0;
  close(probe);
  if (!is_bound) throw std::runtime_error("no port is free on loopback");
  return fmt::format("127.0.0.1:{}", ntohs(address.sin_port));
}

std::string server_command(const TempDir& files, const std::string& address) {
  return fmt::format("prometheus --config.file={} --storage.tsdb.path={} --web.listen-address={}",
                     files / "prometheus.yml", files / "data", address);
}

std::string scraper_command(const TempDir& files, const std::string& exporter, const std::string& address) {
  write_text(files / "prometheus.yml", fmt::format("scrape_configs: [{{job_name: node, scrape_interval: "
                                                   "500ms, static_configs: [{{targets: ['{}']}}]}}]",
                                                   exporter));
  return server_command(files, address);
}

std::string history_command(const TempDir& files, const std::string& samples, const std::string& address) {
  write_text(files / "samples", samples + "# EOF\n");
  write_text(files / "prometheus.yml", "");
  must("promtool tsdb create-blocks-from openmetrics {} {}", files / "samples", files / "data");
  return server_command(files, address);
}

bool is_ready(const std::string& address) {
  return run("curl -sf --noproxy '*' http://{}/-/ready", address).status == 0;
}

// The expression is asked after the last scrape, and `{}` in it stands for the minutes of them all.
std::string objections(const std::string& expression, const std::map<std::string, int>& expected,
                       const std::vector<std::string_view>& rules, const std::vector<Scrapes>& scrapes) {
  nlohmann::json test{{"interval", "1m"}};
  size_t minutes = 0;
  for (const auto& [name, input] : series_of(scrapes)) {
    test["input_series"].push_back({{"series", with_instance(name)}, {"values", input.values}});
    minutes = input.minutes;
  }
  nlohmann::json answer{{"expr", fmt::format(fmt::runtime(expression), minutes)},
                        {"eval_time", fmt::format("{}m", minutes - 1)}};
  for (const auto& [labels, count] : expected)
    answer["exp_samples"].push_back({{"labels", labels}, {"value", count}});
  test["promql_expr_test"].push_back(answer);
  nlohmann::json file;
  for (const std::string_view name : rules)
    file["rule_files"].push_back((fs::path(PMAD_SOURCE_DIR) / "config" / name).string());
  file["tests"].push_back(test);
  const TempDir folder;
  write_text(folder / "test.yml", file.dump(1));
  const Result result = run("promtool test rules {}", folder / "test.yml");
  return result.status == 0 ? "" : "promtool: " + result.out + result.err;
}

// Each word of an alert's key is the value of one of the labels.
std::map<std::string, int> labelled(const Alerts& alerts, const std::vector<std::string_view>& labels) {
  std::map<std::string, int> series;
  for (const auto& [alert, count] : alerts) {
    std::istringstream words(alert);
    std::vector<std::string> pairs;
    for (std::string word; words >> word;)
      pairs.push_back(fmt::format(R"({}="{}")", labels.at(pairs.size()), word));
    series[fmt::format("{{{}}}", fmt::join(pairs, ","))] = count;
  }
  return series;
}

}  // namespace

std::string objections_to(const Alerts& alerts, const std::vector<std::string_view>& rules,
                          const std::vector<Scrapes>& scrapes) {
  return objections(R"(count by (alertname, severity) (ALERTS{{alertstate="firing"}}))",
                    labelled(alerts, {"alertname", "severity"}), rules, scrapes);
}

std::string objections_to_history(const Alerts& alerts, const std::vector<Scrapes>& scrapes) {
  return objections_to_history(alerts, {"fabric_alerts.yml"}, scrapes);
}

std::string objections_to_history(const Alerts& alerts, const std::vector<std::string_view>& rules,
                                  const std::vector<Scrapes>& scrapes) {
  const TempDir folder;
  const std::string starts = folder / "starts.yml";
  write_text(starts, R"yml(groups: [{name: starts, rules: [{record: started,
    expr: 'label_replace(ALERTS{alertstate="firing"} offset 1m unless ALERTS{alertstate="firing"} offset 2m,
                         "node", "$1", "device", "(.+)")'}]}])yml");
  std::vector files = rules;
  files.emplace_back(starts);
  return objections("sum by (alertname, node, port) (count_over_time(started[{}m]))",
                    labelled(alerts, {"alertname", "node", "port"}), files, scrapes);
}

Prometheus::Prometheus()
    : exporter_address_(free_loopback_address()),
      server_address_(free_loopback_address()),
      exporter_(fmt::format("prometheus-node-exporter --web.listen-address={} --collector.disable-defaults "
                            "--collector.textfile --collector.textfile.directory={}",
                            exporter_address_, files_.path().string())),
      server_(scraper_command(files_, exporter_address_, server_address_)) {}

void Prometheus::serve_beside(const std::string& metrics) const {
  write_text(files_ / "other.prom", metrics);
}

void Prometheus::serve(const std::string& metrics) {
  write_text(files_ / "pmad.prom", fmt::format("{}test_file {}\n", metrics, ++files_served_));
  const auto is_scraped = [&] {
    return is_ready(server_address_) && !query(fmt::format("test_file == {}", files_served_)).empty();
  };
  if (!eventually(is_scraped, 60s))
    throw std::runtime_error("nothing was scraped:\n" + exporter_.err() + server_.err());
}

nlohmann::json Prometheus::query(const std::string& expression) const {
  write_text(files_ / "query", expression);
  const auto answer =
      nlohmann::json::parse(must("curl -sS --noproxy '*' --data-urlencode query@{} http://{}/api/v1/query",
                                 files_ / "query", server_address_));
  if (answer.at("status") != "success") throw std::runtime_error(expression + ": " + answer.dump());
  return answer.at("data").at("result");
}

PrometheusWithHistory::PrometheusWithHistory(const std::string& samples)
    : address_(free_loopback_address()), server_(history_command(files_, samples, address_)) {
  if (!eventually([&] { return is_ready(address_); }, 60s))
    throw std::runtime_error("Prometheus did not start:\n" + server_.err());
}

// One curl asks them all.
std::vector<nlohmann::json> PrometheusWithHistory::ask(const std::vector<Query>& queries) const {
  std::vector<std::string> requests;
  requests.reserve(queries.size());
  for (const auto& [expression, start, end, step] : queries) {
    const std::string path = step == 0 ? fmt::format("query?time={}", end)
                                       : fmt::format("query_range?start={}&end={}&step={}", start, end, step);
    requests.push_back(fmt::format("url \"http://{}/api/v1/{}\"\nnoproxy *\ndata-urlencode {}\n", address_,
                                   path, nlohmann::json("query=" + expression).dump()));
  }
  write_text(files_ / "requests", fmt::to_string(fmt::join(requests, "next\n")));
  std::istringstream printed(must("curl -sS --config {}", files_ / "requests"));
  std::vector<nlohmann::json> results;
  for (const Query& query : queries) {
    nlohmann::json answer;
    printed >> answer;
    if (answer.at("status") != "success") throw std::runtime_error(query.expression + ": " + answer.dump());
    results.push_back(std::move(answer.at("data").at("result")));
  }
  return results;
}

}  // namespace lab

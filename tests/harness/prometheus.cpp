#include "harness/prometheus.hpp"

#include <netinet/in.h>
#include <unistd.h>

#include <sstream>

namespace lab {
namespace {

// The values of each series, one for each minute.
std::map<std::string, std::vector<std::string>> series_of(const std::vector<Scrapes>& all) {
  std::map<std::string, std::vector<std::string>> series;
  size_t start = 0;
  for (const Scrapes& scrapes : all) {
    std::istringstream lines(scrapes.metrics + "up 1\n");
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with('#')) continue;
      const size_t space = line.rfind(' ');
      const std::string name = line.substr(0, space);
      std::vector<std::string>& values = series[name];
      values.resize(start, "stale");
      for (size_t minute = start; minute < start + scrapes.minutes; ++minute) {
        const bool is_time = name.ends_with("_timestamp_seconds");
        values.push_back(is_time ? std::to_string(60 * (scrapes.is_stale ? start : minute))
                                 : line.substr(space + 1));
      }
    }
    start += scrapes.minutes;
  }
  for (auto& [name, values] : series) values.resize(start, "stale");
  return series;
}

std::string with_instance(const std::string& series) {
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

std::string server_command(const TempDir& files, const std::string& exporter, const std::string& address) {
  write_text(files / "prometheus.yml", fmt::format("scrape_configs: [{{job_name: node, scrape_interval: "
                                                   "500ms, static_configs: [{{targets: ['{}']}}]}}]",
                                                   exporter));
  return fmt::format("prometheus --config.file={} --storage.tsdb.path={} --web.listen-address={}",
                     files / "prometheus.yml", files / "data", address);
}

}  // namespace

std::string objections_to(const Alerts& alerts, std::string_view rules, const std::vector<Scrapes>& scrapes) {
  nlohmann::json test{{"interval", "1m"}};
  size_t minutes = 0;
  for (const auto& [name, values] : series_of(scrapes)) {
    test["input_series"].push_back(
        {{"series", with_instance(name)}, {"values", fmt::format("{}", fmt::join(values, " "))}});
    minutes = values.size();
  }
  nlohmann::json firing{{"expr", R"(count by (alertname, severity) (ALERTS{alertstate="firing"}))"},
                        {"eval_time", fmt::format("{}m", minutes - 1)}};
  for (const auto& [alert, count] : alerts) {
    const size_t space = alert.find(' ');
    firing["exp_samples"].push_back({{"labels", fmt::format(R"({{alertname="{}",severity="{}"}})",
                                                            alert.substr(0, space), alert.substr(space + 1))},
                                     {"value", count}});
  }
  test["promql_expr_test"].push_back(firing);
  nlohmann::json file;
  file["rule_files"].push_back(fmt::format("{}/config/{}", PMAD_SOURCE_DIR, rules));
  file["tests"].push_back(test);
  const TempDir folder;
  write_text(folder / "test.yml", file.dump(1));
  const Result result = run("promtool test rules {}", folder / "test.yml");
  return result.status == 0 ? "" : "promtool: " + result.out + result.err;
}

Prometheus::Prometheus()
    : exporter_address_(free_loopback_address()),
      server_address_(free_loopback_address()),
      exporter_(fmt::format("prometheus-node-exporter --web.listen-address={} --collector.disable-defaults "
                            "--collector.textfile --collector.textfile.directory={}",
                            exporter_address_, files_.path().string())),
      server_(server_command(files_, exporter_address_, server_address_)) {}

void Prometheus::serve(const std::string& metrics) {
  write_text(files_ / "pmad.prom", fmt::format("{}test_file {}\n", metrics, ++files_served_));
  const auto is_scraped = [&] {
    return run("curl -sf --noproxy '*' http://{}/-/ready", server_address_).status == 0 &&
           !query(fmt::format("test_file == {}", files_served_)).empty();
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

}  // namespace lab

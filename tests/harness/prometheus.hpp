// Debian's Prometheus, on metrics that the programs wrote.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "harness/process.hpp"

namespace lab {

// A file of metrics that is scraped once a minute. Its timestamp keeps up with the scrapes unless it is
// stale. A series that names no instance gets one.
struct Scrapes {
  std::string metrics;
  size_t minutes = 0;
  bool is_stale = false;
};

// How many alerts fire, by name and severity: "PmadMetricsStale warning".
using Alerts = std::map<std::string, int>;

// What promtool objects to, unless exactly these alerts of some files in config/ fire after the last scrape.
std::string objections_to(const Alerts& alerts, const std::vector<std::string_view>& rules,
                          const std::vector<Scrapes>& scrapes);
// The same, unless exactly these of the fabric's alerts have begun to fire, and so often, in all that time.
// Their keys are like "InfinibandFabricCableFault leaf1 21".
std::string objections_to_history(const Alerts& alerts, const std::vector<Scrapes>& scrapes);
// The same for the hosts' alerts too, with keys like "InfinibandPortUnhealthy hca1 1".
std::string objections_to_history(const Alerts& alerts, const std::vector<std::string_view>& rules,
                                  const std::vector<Scrapes>& scrapes);

// A server on loopback, which scrapes one text file through node_exporter.
class Prometheus {
 public:
  Prometheus();

  // Returns when these metrics have been scraped.
  void serve(const std::string& metrics);
  // A second file, for the next scrape.
  void serve_beside(const std::string& metrics) const;
  // The series of an instant query. Throws if it is refused.
  nlohmann::json query(const std::string& expression) const;
  const std::string& instance() const { return exporter_address_; }

 private:
  TempDir files_;
  std::string exporter_address_;
  std::string server_address_;
  Process exporter_;
  Process server_;
  int files_served_ = 0;
};

// A server on loopback, which scrapes nothing and holds samples of the past.
class PrometheusWithHistory {
 public:
  // Times are in Unix seconds. Without a step, it is an instant query at the end.
  struct Query {
    std::string expression;
    int64_t start = 0;
    int64_t end = 0;
    int64_t step = 0;

    auto operator<=>(const Query&) const = default;
  };

  // Each line has a series, its value and its time. The oldest come first.
  explicit PrometheusWithHistory(const std::string& samples);

  // The series of each query. Throws if one is refused.
  std::vector<nlohmann::json> ask(const std::vector<Query>& queries) const;

 private:
  TempDir files_;
  std::string address_;
  Process server_;
};

}  // namespace lab

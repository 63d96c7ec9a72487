// The Prometheus text format.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "counters/table.hpp"

namespace pmad {

using Labels = std::vector<std::pair<std::string_view, std::string>>;

using TextSink = std::function<void(std::string_view)>;

// Collects samples in any order, and prints each metric's together.
class Metrics {
 public:
  explicit Metrics(std::string prefix) : prefix_(std::move(prefix)) {}
  // Writes each sample to the sink at once, so a metric's samples must be added together. Each gets the
  // `common` labels after its own.
  Metrics(std::string prefix, TextSink sink, Labels common)
      : prefix_(std::move(prefix)), sink_(std::move(sink)), common_(std::move(common)) {}

  // `name` comes without _total.
  void counter(std::string_view name, std::string_view help, const Labels& labels, __uint128_t value);
  void gauge(std::string_view name, std::string_view help, const Labels& labels, double value);
  // In base units, under the counter's own metric name.
  void port_counter(const CounterInfo& info, std::string_view since, const Labels& labels, uint64_t value);

  std::string text() const;

 private:
  void add(const std::string& name, std::string_view type, std::string_view help, const Labels& labels,
           const std::string& value);

  std::string prefix_;
  TextSink sink_;
  Labels common_;
  std::map<std::string, std::string> families_;
};

Labels with(Labels labels, std::string_view name, std::string_view value);

}  // namespace pmad

#include "format/prometheus.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"

namespace pmad {
namespace {

std::string label_value(std::string_view value) {
  std::string text = "\"";
  for (const char c : printable(value)) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

}  // namespace

void Metrics::counter(std::string_view name, std::string_view help, const Labels& labels, __uint128_t value) {
  add(fmt::format("{}_{}_total", prefix_, name), "counter", help, labels, fmt::format("{}", value));
}

void Metrics::gauge(std::string_view name, std::string_view help, const Labels& labels, double value) {
  add(fmt::format("{}_{}", prefix_, name), "gauge", help, labels, fmt::format("{}", value));
}

void Metrics::port_counter(const CounterInfo& info, std::string_view since, const Labels& labels,
                           uint64_t value) {
  const bool in_words = info.unit == Unit::words;
  counter(info.metric, fmt::format("{}{}, {}.", info.name, in_words ? " in bytes" : "", since), labels,
          in_words ? static_cast<__uint128_t>(to_bytes(Words{value})) : value);
}

void Metrics::add(const std::string& name, std::string_view type, std::string_view help, const Labels& labels,
                  const std::string& value) {
  const auto [entry, is_new] = families_.try_emplace(name);
  std::string& family = entry->second;
  if (is_new) family = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  family += name;
  char separator = '{';
  for (const Labels* some : {&labels, &std::as_const(common_)}) {
    for (const auto& [label, text] : *some)
      family += fmt::format("{}{}={}", std::exchange(separator, ','), label, label_value(text));
  }
  family += fmt::format("{} {}\n", separator == '{' ? "" : "}", value);
  if (!sink_) return;
  sink_(family);
  family.clear();
}

std::string Metrics::text() const {
  std::string text;
  for (const auto& [name, family] : families_) text += family;
  return text;
}

Labels with(Labels labels, std::string_view name, std::string_view value) {
  labels.emplace_back(name, value);
  return labels;
}

}  // namespace pmad

#include "config/keys.hpp"

#include <sched.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "base/text.hpp"
#include "counters/table.hpp"
#include "pma/redirect.hpp"

namespace pmad {
namespace {

template <typename T>
using Reader = std::function<std::optional<T>(const toml::node&)>;

template <typename T>
struct Kind {
  std::string allowed;
  Reader<T> read;
};

std::string show(bool value) { return value ? "true" : "false"; }
std::string show(uint32_t value) { return std::to_string(value); }
std::string show(PKey value) { return to_string(value); }

std::string show(const std::string& value) {
  std::ostringstream text;
  text << toml::toml_formatter(toml::value(value), toml::format_flags::allow_unicode_strings);
  return text.str();
}

std::string show(const PortPattern& value) { return show(value.text()); }

template <typename T>
std::string show(const std::vector<T>& values) {
  std::string text;
  for (const T& value : values) text += (text.empty() ? "" : ", ") + show(value);
  return "[" + text + "]";
}

std::string show(const std::optional<std::vector<PKey>>& values) {
  return values ? show(*values) : "\"all\"";
}

std::string show(const Thresholds& values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += fmt::format("{} {} = {}", text.empty() ? "" : ",", name, value);
  return text.empty() ? "{}" : "{" + text + " }";
}

Kind<bool> boolean() {
  return {"true or false", [](const toml::node& node) { return node.value_exact<bool>(); }};
}

Kind<uint32_t> integer(uint32_t least, uint32_t most) {
  return {fmt::format("a whole number from {} to {}", least, most), [=](const toml::node& node) {
            const int64_t value = node.value_exact<int64_t>().value_or(-1);
            return value >= least && value <= most ? std::optional<uint32_t>(value) : std::nullopt;
          }};
}

Kind<std::string> path() {
  return {"a path in quotes, or \"\" for none", [](const toml::node& node) {
            auto text = node.value_exact<std::string>();
            return text && printable(*text) == *text ? text : std::nullopt;
          }};
}

Kind<std::string> log_level() {
  return {fmt::format("one of \"{}\"", fmt::join(kLogLevels, "\", \"")), [](const toml::node& node) {
            return parse_log_level(node.value_exact<std::string>().value_or(""));
          }};
}

template <typename T>
Kind<std::vector<T>> list_of(const Kind<T>& item) {
  return {"a list, each item " + item.allowed, [=](const toml::node& node) -> std::optional<std::vector<T>> {
            if (!node.is_array()) return std::nullopt;
            std::vector<T> values;
            for (const toml::node& element : *node.as_array()) {
              const auto value = item.read(element);
              if (!value) return std::nullopt;
              values.push_back(*value);
            }
            return values;
          }};
}

Kind<PortPattern> port_pattern() {
  return {fmt::format("{}, in quotes", PortPattern::kForms), [](const toml::node& node) {
            // A bare number is a GUID only in hexadecimal: `ports = [1]` means something else.
            if (const auto* number = node.as_integer();
                number && number->flags() == toml::value_flags::format_as_hexadecimal) {
              return PortPattern::parse(to_string(static_cast<Guid>(number->get())));
            }
            return PortPattern::parse(node.value_exact<std::string>().value_or(""));
          }};
}

Kind<PKey> pkey() {
  return {"a P_Key from 0x0001 to 0xffff other than 0x8000", [](const toml::node& node) {
            const auto quoted = parse_number(node.value_exact<std::string>().value_or(""));
            const uint64_t value =
                quoted.value_or(static_cast<uint64_t>(node.value_exact<int64_t>().value_or(0)));
            const auto key = static_cast<PKey>(value);
            return value <= UINT16_MAX && is_valid(key) ? std::optional(key) : std::nullopt;
          }};
}

Kind<std::optional<std::vector<PKey>>> partitions() {
  using Value = std::optional<std::vector<PKey>>;
  return {fmt::format("\"all\", or a list of at most {} items, each {}", kMaxPartitions, pkey().allowed),
          [](const toml::node& node) -> std::optional<Value> {
            if (node.value_exact<std::string>() == "all") return std::make_optional<Value>();
            Value listed = list_of(pkey()).read(node);
            if (!listed || listed->size() > kMaxPartitions) return std::nullopt;
            return listed;
          }};
}

Kind<Thresholds> thresholds() {
  return {fmt::format("a table of whole numbers from 0, such as {{ SymbolErrorCounter = 10 }}, for: {}, {}",
                      fmt::join(names_of(kErrorGroup | kCongestionGroup), ", "),
                      fmt::join(kRetransmissionCounters, ", ")),
          [](const toml::node& node) -> std::optional<Thresholds> {
            if (!node.is_table()) return std::nullopt;
            Thresholds values;
            for (const auto& [name, value] : *node.as_table()) {
              const int64_t number = value.value_exact<int64_t>().value_or(-1);
              if (number < 0 || !takes_threshold(name.str())) return std::nullopt;
              values.emplace(name.str(), number);
            }
            return values;
          }};
}

template <typename T>
Key key(std::string_view name, Scope scope, T Settings::* member, const Kind<T>& kind) {
  return {.name = name,
          .scope = scope,
          .allowed = kind.allowed,
          .read =
              [member, read = kind.read](const toml::node& node, Settings& settings) {
                const auto value = read(node);
                if (value) settings.*member = *value;
                return value.has_value();
              },
          .show = [member](const Settings& settings) { return show(settings.*member); },
          .copy = [member](const Settings& from, Settings& to) { to.*member = from.*member; }};
}

}  // namespace

std::span<const Key> keys() {
  static const std::array table{
      key("ports", Scope::daemon, &Settings::ports, list_of(port_pattern())),
      key("exclude", Scope::daemon, &Settings::exclude, list_of(port_pattern())),
      key("log_level", Scope::daemon, &Settings::log_level, log_level()),
      key("metrics_file", Scope::daemon, &Settings::metrics_file, path()),
      key("counters_dir", Scope::daemon, &Settings::counters_dir, path()),
      key("history_days", Scope::daemon, &Settings::history_days, integer(1, 3650)),
      key("expect_rails", Scope::daemon, &Settings::expect_rails, integer(0, 1024)),
      key("redirect", Scope::port, &Settings::redirect, boolean()),
      key("extra_attributes", Scope::port, &Settings::extra_attributes, boolean()),
      key("resp_time_value", Scope::port, &Settings::resp_time_value, integer(0, 31)),
      key("partitions", Scope::port, &Settings::partitions, partitions()),
      key("busy_poll_us", Scope::port, &Settings::busy_poll_us, integer(0, 1'000'000)),
      key("cpu_affinity", Scope::port, &Settings::cpu_affinity, list_of(integer(0, CPU_SETSIZE - 1))),
      key("receive_depth", Scope::port, &Settings::receive_depth, integer(16, 8192)),
      key("max_age_ms", Scope::port, &Settings::max_age_ms, integer(0, 3'600'000)),
      key("sample_period_ms", Scope::port, &Settings::sample_period_ms, integer(10, 3'600'000)),
      key("clear_saturated", Scope::port, &Settings::clear_saturated, boolean()),
      key("take_over", Scope::port, &Settings::take_over, boolean()),
      key("expect_rate", Scope::port, &Settings::expect_rate, integer(0, 100'000)),
      key("thresholds", Scope::port, &Settings::thresholds, thresholds()),
  };
  return table;
}

const Key* find_key(std::string_view name) {
  const auto found = std::ranges::find(keys(), name, &Key::name);
  return found == keys().end() ? nullptr : &*found;
}

std::optional<std::string> parse_log_level(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  if (text == "warn") text = "warning";
  return std::ranges::find(kLogLevels, text) == kLogLevels.end() ? std::nullopt : std::optional(text);
}

}  // namespace pmad

#include "judge/thresholds.hpp"

#include <algorithm>
#include <charconv>

#include "base/fail.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"
#include "history/counts.hpp"

namespace pmad {
namespace {

std::optional<uint64_t> parse_c_number(std::string_view text) {
  if (!text.starts_with('0') || text.find_first_of("xX") == 1) return parse_number(text);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, 8);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

void suppress(CounterSet counters, Thresholds& thresholds) {
  for (const std::string_view name : names_of(counters)) thresholds[std::string(name)] = kSuppressed;
}

std::optional<uint64_t> threshold_for(std::string_view counter, const Thresholds& thresholds) {
  const auto found =
      thresholds.find(counts_lost_blocks(counter) ? kCounters[kSymbolErrors].name : measure_of(counter));
  return found == thresholds.end() ? std::nullopt : std::optional(found->second);
}

ThresholdFile parse_thresholds(std::string_view text, const std::string& file_name) {
  ThresholdFile file;
  for_each_line(text, file_name, [&](std::string_view line, size_t number) {
    line = without_comment(line);

    const size_t sign = line.find('=');
    const auto value =
        sign == std::string::npos ? std::nullopt : parse_c_number(trimmed(line.substr(sign + 1)));
    if (!value) {
      fail("expected a counter and a whole number, such as SymbolErrorCounter=10; found: {}",
           printable(line.substr(0, 80)));
    }
    if (const std::string_view name = trimmed(line.substr(0, sign)); takes_threshold(name)) {
      file.thresholds[std::string(name)] = *value;
    } else {
      file.warnings.push_back(fmt::format("{}:{}: {} is no error counter, and is ignored", file_name, number,
                                          printable(name.substr(0, 80))));
    }
  });
  return file;
}

}  // namespace pmad

#include "history/window.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

// Parses text from the front. After any mismatch, is_done() stays false.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool skip(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  int64_t number(size_t least_digits, size_t most_digits, int64_t most = INT64_MAX) {
    const size_t digits = std::min(digits_ahead(), most_digits);
    const auto value = static_cast<int64_t>(parse_number(rest_.substr(0, digits)).value_or(0));
    rest_.remove_prefix(digits);
    require(digits >= least_digits && value <= most);
    return value;
  }

  double fraction() {
    if (!skip(".") && !skip(",")) return 0;
    double value = 0;
    for (double scale = 0.1; digits_ahead() > 0; scale /= 10)
      value += scale * static_cast<double>(number(1, 1));
    return value;
  }

  void require(bool condition) { failed_ = failed_ || !condition; }
  size_t digits_ahead() const { return std::min(rest_.find_first_not_of("0123456789"), rest_.size()); }
  bool has_more() const { return !failed_ && !rest_.empty(); }
  bool is_done() const { return !failed_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

Millis times(double count, Millis unit) { return std::chrono::round<Millis>(count * unit); }

std::optional<Since> scan_span(Scanner text) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, Millis>>(
      {{"ms", 1ms}, {"min", 1min}, {"s", 1s}, {"m", 1min}, {"h", 1h}, {"d", 24h}, {"w", 24h * 7}});
  Millis span{};
  do {
    const auto whole = static_cast<double>(text.number(1, 10));
    const double count = whole + text.fraction();
    const auto* unit =
        std::ranges::find_if(kUnits, [&](const auto& known) { return text.skip(known.first); });
    if (unit == kUnits.end()) return std::nullopt;
    span += times(count, unit->second);
  } while (text.has_more() && span <= kLongestWindow);
  return text.is_done() && span <= kLongestWindow ? std::optional<Since>(span) : std::nullopt;
}

std::optional<Since> scan_epoch(Scanner text) {
  text.require(text.skip("@"));
  WallTime time{text.number(1, 11) * 1s};
  time += times(text.fraction(), 1s);
  return text.is_done() ? std::optional<Since>(time) : std::nullopt;
}

// Hours, and then minutes and seconds where they are given.
Millis scan_clock(Scanner& text) {
  Millis time = text.number(2, 2, 23) * 1h;
  if (text.skip(":") || text.digits_ahead() > 0) time += text.number(2, 2, 59) * 1min;
  if (text.skip(":") || text.digits_ahead() > 0) {
    time += text.number(2, 2, 60) * 1s;
    time += times(text.fraction(), 1s);
  }
  return time;
}

std::optional<Since> scan_date(Scanner text, Zone zone) {
  using namespace std::chrono;
  const year its_year(static_cast<int>(text.number(4, 4)));
  text.skip("-");
  const month its_month(static_cast<unsigned>(text.number(2, 2)));
  text.skip("-");
  const year_month_day date{its_year, its_month, day(static_cast<unsigned>(text.number(2, 2)))};
  if (!date.ok()) return std::nullopt;

  WallTime time = sys_days{date};
  if (text.skip("T") || text.skip("t") || text.skip(" ")) time += scan_clock(text);
  text.skip(" ");
  if (text.skip("+")) {
    time -= scan_clock(text);
  } else if (text.skip("-")) {
    time += scan_clock(text);
  } else if (!text.skip("Z") && !text.skip("z")) {
    time -= zone(time - zone(time));
  }
  return text.is_done() ? std::optional<Since>(time) : std::nullopt;
}

}  // namespace

Since parse_since(std::string_view text, Zone zone, std::string_view flag) {
  const Scanner scanner(trimmed(text));
  for (const auto& since : {scan_span(scanner), scan_epoch(scanner), scan_date(scanner, zone)}) {
    if (since) return *since;
  }
  fail("{} takes 90s, 15m, 2h or 7d, @EPOCH or ISO 8601, not \"{}\"", flag, printable(text.substr(0, 40)));
}

Time start_of(const Since& since, const WallClock& clock, Instant now) {
  if (const auto* span = std::get_if<Millis>(&since)) {
    const bool is_of_this_boot =
        clock.earlier_boots.empty() || now.time - *span > std::max(clock.earlier_boots.back().until, Time{});
    return is_of_this_boot ? now.time - *span : clock.time_of(now.wall - *span, now);
  }
  if (const auto* reading = std::get_if<WallTime>(&since)) return clock.time_of(*reading, now);
  return std::get<Time>(since);
}

}  // namespace pmad

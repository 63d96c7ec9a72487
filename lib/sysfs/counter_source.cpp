#include "sysfs/counter_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

namespace pmad {
namespace {

constexpr size_t kLongestDriverName = 64;
constexpr Duration kBetweenListings = 10min;

bool is_driver_value(const std::string& name) {
  const bool is_plain = std::ranges::all_of(name, [](char c) { return c > ' ' && c <= '~'; });
  return name != "lifespan" && is_plain && name.size() <= kLongestDriverName;
}

// ionic shows what it cannot decode as all ones.
bool is_undecoded(std::optional<uint64_t> driver_value) { return driver_value == UINT64_MAX; }

}  // namespace

Sample CounterSource::read(Time now, const std::atomic<bool>& stopping) {
  if (layout_.folder.empty()) use(find_layout(port_folder_));
  Readings readings = read_layout(now, stopping);

  // Some drivers create counters/, but none of its files can be read.
  if (layout_.folder.filename() == "counters" && !stopping &&
      std::ranges::none_of(files_, [](const auto& entry) { return entry.second.was_ever_read(); })) {
    if (SourceLayout instead = find_driver_layout(port_folder_); !instead.folder.empty()) {
      use(std::move(instead));
      readings = read_layout(now, stopping);
    }
  }
  return {.at = now, .readings = readings, .wide = layout_.wide, .source = layout_.folder.filename()};
}

void CounterSource::use(SourceLayout layout) {
  layout_ = std::move(layout);
  files_.clear();
  unreported_.clear();
}

Readings CounterSource::read_layout(Time now, const std::atomic<bool>& stopping) {
  Readings readings;
  for (const CounterFiles& counter : layout_.counters) {
    if (!stopping) readings[counter.counter] = read_counter(counter, now);
  }
  return readings;
}

std::optional<uint64_t> CounterSource::read_counter(const CounterFiles& counter, Time now) {
  uint64_t sum = 0;
  for (const std::string& name : counter.names) {
    auto known = files_.find(name);
    if (known == files_.end()) known = files_.emplace(name, layout_.folder / name).first;
    CounterFile& file = known->second;
    const auto value = file.read(now, keep_open_);
    collect_complaint(file, layout_.folder, name, counter.optional);
    if (!value || (is_undecoded(value) && layout_.folder.filename() == "hw_counters")) return std::nullopt;
    sum = saturating_add(sum, *value);
  }
  return counter.in_octets ? static_cast<uint64_t>(to_words(Bytes{sum})) : sum;
}

DriverCounts CounterSource::read_driver_counters(Sample& sample, const std::atomic<bool>& stopping,
                                                 std::span<const std::string_view> only) {
  if (!keep_open_ || only.empty() || sample.at >= list_again_at_) list_driver_files(sample.at);
  DriverCounts gauges;
  for (const std::string& name : driver_names_) {
    if (stopping || sample.driver.size() + gauges.size() == kMaxDriverCounters) break;
    if (!only.empty() && std::ranges::count(only, name) == 0) continue;
    auto known = driver_files_.find(name);
    if (known == driver_files_.end()) known = driver_files_.emplace(name, driver_folder_ / name).first;
    CounterFile& file = known->second;
    const auto value = file.read(sample.at, keep_open_ && !only.empty());
    collect_complaint(file, driver_folder_, name, true);
    if (value && !is_undecoded(value)) (is_driver_gauge(name) ? gauges : sample.driver)[name] = *value;
  }
  sample.driver_wraps = driver_counters_wrap(driver_names_);
  return gauges;
}

// A device that is still being registered gains files, so a list is kept only once it has been seen twice.
void CounterSource::list_driver_files(Time now) {
  std::vector<std::string> names = list_folder(driver_folder_);
  std::erase_if(names, std::not_fn(is_driver_value));
  const bool is_settled = list_again_at_ != kLongAgo && names == driver_names_;
  driver_names_ = std::move(names);
  list_again_at_ = is_settled ? now + kBetweenListings : now;
}

void CounterSource::try_refused_again() {
  for (auto* files : {&files_, &driver_files_}) {
    for (auto& [name, file] : *files) file.try_again();
  }
}

Time CounterSource::recheck_at() const {
  Time earliest = kNever;
  for (const auto& [name, file] : files_) earliest = std::min(earliest, file.second_try_at());
  return earliest;
}

NoCounters CounterSource::why_no_counters() const {
  if (layout_.folder.empty()) return NoCounters::no_source;
  const bool refused =
      std::ranges::any_of(files_, [](const auto& entry) { return entry.second.is_refused(); });
  return refused ? NoCounters::refused : NoCounters::unreadable;
}

void CounterSource::collect_complaint(CounterFile& file, const fs::path& folder, const std::string& name,
                                      bool optional) {
  const int error = file.take_complaint();
  if (error != 0 && !(optional && error == ENOENT))
    unreported_[{folder, error, file.is_refused()}].push_back(name);
}

// There is one message for each cause, because a device that goes away fails all its files at once.
std::vector<std::string> CounterSource::take_complaints() {
  std::vector<std::string> complaints;
  for (const auto& [failure, names] : std::exchange(unreported_, {})) {
    const auto& [folder, error, for_good] = failure;
    complaints.push_back(
        fmt::format("cannot read {} in {}: {}{}", fmt::join(names, ", "), folder.string(),
                    error == CounterFile::kNotANumber ? "it holds no number" : error_text(error),
                    for_good ? "; the function refuses them, so they are left alone until a reload" : ""));
  }
  return complaints;
}

}  // namespace pmad

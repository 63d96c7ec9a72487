#include "source/counter_source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"

namespace pmad {
namespace {

constexpr int kNotANumber = EBADMSG;
constexpr Duration kFirstBackoff = 250ms;
// Looking for a missing file costs nothing. A refused read can be a firmware command and a kernel log line.
constexpr Duration kLongestBackoffIfMissing = 1s;
constexpr Duration kLongestBackoff = 60s;

// On failure errno says why.
std::optional<uint64_t> read_number(const Fd& file) {
  std::array<char, 64> text{};
  const ssize_t size = pread(file.get(), text.data(), text.size(), 0);
  if (size < 0) return std::nullopt;
  const auto number = parse_number(trimmed(without_bom({text.data(), static_cast<size_t>(size)})));
  errno = kNotANumber;
  return number;
}

}  // namespace

Readings CounterSource::read(Time now, const std::atomic<bool>& stopping) {
  if (layout_.folder.empty()) layout_ = find_layout(port_folder_);
  Readings readings;
  for (const CounterFiles& counter : layout_.counters) {
    if (stopping) break;
    if (now >= health_[counter.counter].retry_at) readings[counter.counter] = read_counter(counter, now);
  }
  return readings;
}

std::optional<uint64_t> CounterSource::read_counter(const CounterFiles& counter, Time now) {
  Health& health = health_[counter.counter];
  health.files.resize(counter.names.size());
  uint64_t sum = 0;
  for (size_t part = 0; part < counter.names.size(); ++part) {
    Fd& file = health.files[part];
    if (!file)
      file = Fd(open((layout_.folder / counter.names[part]).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    const auto value = file ? read_number(file) : std::nullopt;
    if (!value) {
      note_failure(counter, counter.names[part], errno, now);
      return std::nullopt;
    }
    sum = saturating_add(sum, *value);
  }
  if (!is_sysfs_) health.files.clear();
  health.backoff = {};
  return counter.in_octets ? static_cast<uint64_t>(to_words(Bytes{sum})) : sum;
}

void CounterSource::note_failure(const CounterFiles& counter, const std::string& name, int error, Time now) {
  Health& health = health_[counter.counter];
  health.files.clear();
  // The first retry is the next sample: the file may have been caught while it was being written.
  health.retry_at = now + health.backoff;
  health.backoff = std::clamp(2 * health.backoff, kFirstBackoff,
                              error == ENOENT ? kLongestBackoffIfMissing : kLongestBackoff);

  if (health.complained || (counter.optional && error == ENOENT)) return;
  health.complained = true;
  unreported_[error].push_back(name);
}

// One for each cause: a device that goes away fails all its files at once.
std::vector<std::string> CounterSource::take_complaints() {
  std::vector<std::string> complaints;
  for (const auto& [error, names] : std::exchange(unreported_, {})) {
    complaints.push_back(fmt::format("cannot read {} in {}: {}", fmt::join(names, ", "),
                                     layout_.folder.string(),
                                     error == kNotANumber ? "it holds no number" : error_text(error)));
  }
  return complaints;
}

std::map<std::string, uint64_t> CounterSource::read_driver_counters() const {
  std::map<std::string, uint64_t> values;
  const fs::path folder = port_folder_ / "hw_counters";
  for (const std::string& name : list_folder(folder)) {
    if (name == "lifespan") continue;  // a setting, not a counter
    if (const auto value = parse_number(read_attribute(folder / name))) values[name] = *value;
  }
  return values;
}

}  // namespace pmad

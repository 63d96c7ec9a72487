#include "sysfs/counter_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace pmad {
namespace {

constexpr Duration kFirstBackoff = 250ms;
// Looking for a missing file costs little. A refused read can be a firmware command and a kernel log line.
constexpr Duration kLongestBackoffIfCheap = 1s;
constexpr Duration kLongestBackoff = 60s;

// On failure errno says why.
std::optional<uint64_t> read_number(const Fd& file) {
  std::array<char, 64> text{};
  const ssize_t size = pread(file.get(), text.data(), text.size(), 0);
  if (size < 0) return std::nullopt;
  const auto number = parse_number(trimmed(without_bom({text.data(), static_cast<size_t>(size)})));
  errno = CounterFile::kNotANumber;
  return number;
}

}  // namespace

std::optional<uint64_t> CounterFile::read(Time now, bool keep_open) {
  if (now < retry_at_) return std::nullopt;
  Fd file = open_file_ ? std::move(open_file_) : Fd(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const auto value = file ? read_number(file) : std::nullopt;
  if (!value) {
    note_failure(errno, now, keep_open);
    return std::nullopt;
  }
  if (keep_open) open_file_ = std::move(file);
  was_ever_read_ = true;
  refusals_ = 0;
  backoff_ = {};
  return value;
}

void CounterFile::note_failure(int error, Time now, bool is_sysfs) {
  if (!was_ever_read_ && (error == EINVAL || error == EOPNOTSUPP)) {
    const bool gives_up = ++refusals_ >= kTriesIfRefused;
    retry_at_ = gives_up ? kNever : now + kBetweenRefusals;
    if (gives_up) complaint_ = error;
    return;
  }
  refusals_ = 0;
  // The first retry is the next sample: the file may have been caught while it was being written.
  retry_at_ = now + backoff_;
  const bool may_come_soon = is_shortage(error) || (error == ENOENT && (was_ever_read_ || !is_sysfs));
  backoff_ =
      std::clamp(2 * backoff_, kFirstBackoff, may_come_soon ? kLongestBackoffIfCheap : kLongestBackoff);
  if (!std::exchange(has_complained_, true)) complaint_ = error;
}

void CounterFile::try_again() {
  if (is_refused()) *this = CounterFile(path_);
}

}  // namespace pmad

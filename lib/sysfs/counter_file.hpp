// One file that holds a number, and when it may be read again after a failure.
#pragma once

#include <optional>

#include "base/time.hpp"
#include "os/fd.hpp"
#include "os/files.hpp"

namespace pmad {

class CounterFile {
 public:
  static constexpr int kNotANumber = EBADMSG;
  // Each refusal is a line in the kernel's log. The second try rules out an accident.
  static constexpr int kTriesIfRefused = 2;
  static constexpr Duration kBetweenRefusals = 1s;

  explicit CounterFile(fs::path path) : path_(std::move(path)) {}

  // Empty if it fails, or is not yet to be tried again.
  std::optional<uint64_t> read(Time now, bool keep_open);
  // Starts over with a file that has always been refused.
  void try_again();

  // The errno of the first failure that is worth a message, once; otherwise 0.
  int take_complaint() { return std::exchange(complaint_, 0); }
  bool was_ever_read() const { return was_ever_read_; }
  bool is_refused() const { return refusals_ > 0; }
  // When its second try is due, if it was refused once; otherwise kNever.
  Time second_try_at() const { return is_refused() ? retry_at_ : kNever; }

 private:
  void note_failure(int error, Time now, bool is_sysfs);

  fs::path path_;
  Fd open_file_;
  Time retry_at_ = kLongAgo;
  Duration backoff_{};
  int refusals_ = 0;  // of a file that was never read
  int complaint_ = 0;
  bool has_complained_ = false;
  bool was_ever_read_ = false;
};

}  // namespace pmad

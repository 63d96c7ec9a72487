// Reads one port's counter files. A file that fails affects its own counter alone.
#pragma once

#include <atomic>
#include <map>

#include "base/time.hpp"
#include "os/fd.hpp"
#include "source/layouts.hpp"

namespace pmad {

class CounterSource {
 public:
  // Sysfs files are kept open between samples. Other files may be replaced by rename, so they are not.
  CounterSource(fs::path port_folder, bool is_sysfs)
      : port_folder_(std::move(port_folder)), is_sysfs_(is_sysfs) {}

  // Stops between two files once `stopping` is set: each can take as long as a firmware command.
  Readings read(Time now, const std::atomic<bool>& stopping);
  // Every value in hw_counters/, under the driver's own names.
  std::map<std::string, uint64_t> read_driver_counters() const;

  // Messages about files that failed for the first time since the last call.
  std::vector<std::string> take_complaints();
  const SourceLayout& layout() const { return layout_; }

 private:
  struct Health {
    std::vector<Fd> files;
    Time retry_at = kLongAgo;
    Duration backoff{};
    bool complained = false;
  };

  std::optional<uint64_t> read_counter(const CounterFiles& counter, Time now);
  void note_failure(const CounterFiles& counter, const std::string& name, int error, Time now);

  fs::path port_folder_;
  bool is_sysfs_;
  SourceLayout layout_;
  std::array<Health, kCounterCount> health_;
  std::map<int, std::vector<std::string>> unreported_;  // file names, by errno
};

}  // namespace pmad

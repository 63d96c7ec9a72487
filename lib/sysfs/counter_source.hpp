// Reads one port's counter files. A file that fails affects its own counter alone.
#pragma once

#include <atomic>
#include <map>
#include <span>

#include "counters/ledger.hpp"
#include "counters/port_status.hpp"
#include "sysfs/counter_file.hpp"
#include "sysfs/layouts.hpp"

namespace pmad {

class CounterSource {
 public:
  explicit CounterSource(fs::path port_folder)
      : port_folder_(std::move(port_folder)), driver_folder_(port_folder_ / "hw_counters") {}

  // Stops between two files once `stopping` is set: each can take as long as a firmware command.
  Sample read(Time now, const std::atomic<bool>& stopping);
  // Adds every counter in hw_counters/ to the sample, and returns the values there that are no counters.
  // If `only` is not empty, the others are not read, and these files may stay open.
  DriverCounts read_driver_counters(Sample& sample, const std::atomic<bool>& stopping,
                                    std::span<const std::string_view> only = {});

  // Only for sysfs: other files may be replaced by rename.
  void keep_files_open(bool keep) { keep_open_ = keep; }
  void try_refused_again();
  // When a sample would settle whether a counter is refused for good; kNever if none is in doubt.
  Time recheck_at() const;
  // Says why a sample had no readings.
  NoCounters why_no_counters() const;

  // Messages about files that failed for the first time since the last call.
  std::vector<std::string> take_complaints();
  const fs::path& folder() const { return layout_.folder; }

 private:
  using Failure = std::tuple<fs::path, int, bool>;  // the folder, errno, and whether it is refused for good

  void use(SourceLayout layout);
  Readings read_layout(Time now, const std::atomic<bool>& stopping);
  std::optional<uint64_t> read_counter(const CounterFiles& counter, Time now);
  void list_driver_files(Time now);
  void collect_complaint(CounterFile& file, const fs::path& folder, const std::string& name, bool optional);

  fs::path port_folder_;
  fs::path driver_folder_;
  bool keep_open_ = false;
  SourceLayout layout_;
  std::map<std::string, CounterFile> files_;  // of the layout
  std::vector<std::string> driver_names_;
  Time list_again_at_ = kLongAgo;
  std::map<std::string, CounterFile> driver_files_;
  std::map<Failure, std::vector<std::string>> unreported_;
};

}  // namespace pmad

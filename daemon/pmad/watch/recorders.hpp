// The histories of all ports that this boot has seen, those of vanished adapters too. For the main thread.
#pragma once

#include <map>

#include "config/settings.hpp"
#include "watch/recorder.hpp"

namespace pmad {

// A port that the host has now.
struct PresentPort {
  PortLabel label;
  uint64_t instance = 0;  // of its device
  bool is_watched = false;
};

class Recorders {
 public:
  Recorders(fs::path state_dir, const Wakeup& main_thread);

  // Notes which of the known ports have gone, or have been away.
  void take_stock(std::vector<PresentPort> present);
  // For a port that is present.
  std::shared_ptr<Recorder> open(const PortId& port);

  // True once every port that the inquiry names has a sample that was fresh at `asked_at`. Asks the others.
  bool ask_for_samples(const Inquiry& inquiry, Time asked_at);
  // Where nobody has asked, a sample is fresh until its successor is late.
  Evidence evidence(const Config& config, std::optional<Time> asked_at = std::nullopt) const;

 private:
  struct Entry {
    std::shared_ptr<Recorder> recorder;
    std::optional<uint64_t> instance;  // of its device, while that is here
    bool is_missing = false;
    bool is_watched = false;
  };

  std::shared_ptr<Recorder> open(const PortLabel& label);
  static bool counts(const Entry& entry, const Config& config);
  bool follow(const std::string& file_name, Entry& entry) const;

  const fs::path state_dir_;
  const std::string boot_id_ = read_attribute("/proc/sys/kernel/random/boot_id");
  const Wakeup& main_thread_;
  std::vector<PresentPort> present_;
  std::map<std::string, Entry> entries_;  // by file name
};

}  // namespace pmad

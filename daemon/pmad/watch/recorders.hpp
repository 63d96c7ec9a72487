// The histories of all ports that the host has or has had. For the main thread.
#pragma once

#include "config/settings.hpp"
#include "sysfs/pci_functions.hpp"
#include "watch/recorder.hpp"

namespace pmad {

// A port that the host has now.
struct PresentPort {
  PortLabel label;
  uint64_t instance = 0;  // of its device
  bool is_watched = false;
  bool awaits_verbs = false;  // it would be watched if the kernel had a uverbs file for it
  fs::path function;
  fs::path uverbs_file;

  bool has_history() const { return is_watched || awaits_verbs; }
};

class Recorders {
 public:
  Recorders(const fs::path& memory_dir, const fs::path& state_dir, const Wakeup& main_thread,
            std::string boot_id = read_attribute("/proc/sys/kernel/random/boot_id"));
  // Notes an orderly stop.
  ~Recorders();
  Recorders(const Recorders&) = delete;
  Recorders& operator=(const Recorders&) = delete;

  // Finds each port's history, and notes which of the known ports have gone or have been away.
  void take_stock(std::vector<PresentPort> present);
  // Reads what changes without an event: PCIe links, failed probes, uverbs files, and why a device is gone.
  void look_at_adapters();
  // Null unless the port is present and has a history.
  std::shared_ptr<Recorder> open(const PortId& port) const;

  // True once every port that the inquiry names has a sample that was fresh at `asked_at`. Asks the others.
  bool ask_for_samples(const Inquiry& inquiry, Time asked_at);
  // Without a request for a fresh sample, the last sample counts as fresh until the next one is overdue.
  Evidence evidence(const Config& config, const Inquiry& inquiry = {},
                    std::optional<Time> asked_at = std::nullopt) const;
  // Returns the names of the ports. Throws if a pattern names none.
  std::vector<std::string> forget(const Inquiry& inquiry);

  void keep_for(Millis span);
  void save_soon() { memory_.save_soon(); }
  std::string memory_problem() const { return memory_.problem(); }

 private:
  struct Entry {
    std::shared_ptr<Recorder> recorder;
    std::optional<PresentPort> here;
    bool is_foreign = false;  // it came with an image from another machine
    std::optional<Time> without_verbs_since;
  };

  // In the order of the list of entries; null for a port that is gone.
  std::vector<const PresentPort*> match_entries();
  static void arrive(Entry& entry, const PresentPort& port, std::span<const Guid> guids);
  void look_at_adapter(Entry& entry, bool with_link);
  std::vector<PortLabel> present_labels() const;
  void tell_memory();

  const std::string boot_id_;
  const Wakeup& main_thread_;
  std::vector<PresentPort> present_;
  std::vector<Entry> entries_;
  PciFunctions functions_;
  std::vector<FailedAdapter> failed_adapters_;
  Memory memory_;
};

}  // namespace pmad

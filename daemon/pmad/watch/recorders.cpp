#include "watch/recorders.hpp"

#include <algorithm>

#include "base/checksum.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

std::string file_name_of(const PortLabel& port) {
  return fmt::format("{:016x}-{}-{:016x}{}", raw(port.guid), port.number, checksum(port.location),
                     HistoryFile::kExtension);
}

// A function that was given another GUID, a new card in the slot, or an rxe device that was made again.
bool takes_place_of(const PortLabel& port, const PortLabel& old) {
  const auto on_bus = [](const std::string& location) { return location.substr(0, location.find('#')); };
  return port.name() == old.name() && on_bus(port.location) == on_bus(old.location);
}

PortInfo info_of(const PortLabel& port) { return {{port.device, port.number}, port.guid, port.is_roce}; }

}  // namespace

Recorders::Recorders(fs::path state_dir, const Wakeup& main_thread)
    : state_dir_(std::move(state_dir)), main_thread_(main_thread) {
  std::error_code no_folder;  // each port says so when it tries its own file
  for (const auto& path : fs::directory_iterator(state_dir_, no_folder)) {
    if (path.path().extension() != HistoryFile::kExtension) continue;
    HistoryFile file(path, boot_id_);
    if (auto stored = file.load(daemon_log())) {
      entries_[path.path().filename()].recorder =
          std::make_shared<Recorder>(file, std::move(*stored), main_thread_);
    }
  }
}

std::shared_ptr<Recorder> Recorders::open(const PortId& port) {
  const auto found =
      std::ranges::find(present_, port.name(), [](auto& listed) { return listed.label.name(); });
  return found == present_.end() ? nullptr : open(found->label);
}

std::shared_ptr<Recorder> Recorders::open(const PortLabel& label) {
  const std::string name = file_name_of(label);
  auto& recorder = entries_[name].recorder;
  if (!recorder) {
    recorder = std::make_shared<Recorder>(HistoryFile(state_dir_ / name, boot_id_), LabelledHistory{label},
                                          main_thread_);
  }
  return recorder;
}

void Recorders::take_stock(std::vector<PresentPort> present) {
  present_ = std::move(present);
  for (const PresentPort& port : present_) {
    if (port.is_watched) open(port.label);
  }
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    entry = follow(entry->first, entry->second) ? std::next(entry) : entries_.erase(entry);
  }
}

// False if the port is to be forgotten.
bool Recorders::follow(const std::string& file_name, Entry& entry) const {
  const PortLabel label = entry.recorder->label();
  const auto here =
      std::ranges::find(present_, file_name, [](auto& port) { return file_name_of(port.label); });
  const bool is_here = here != present_.end();
  if (!is_here && std::ranges::any_of(present_, [&](auto& port) {
        return port.is_watched && takes_place_of(port.label, label);
      })) {
    entry.recorder->forget();
    return false;
  }
  const bool was_away = is_here && entry.instance.value_or(here->instance) != here->instance;
  if (was_away || (!is_here && !entry.is_missing)) entry.recorder->note_removal();
  if (is_here) entry.recorder->note_presence(here->label);
  entry.instance = is_here ? std::optional(here->instance) : std::nullopt;
  entry.is_missing = !is_here;
  entry.is_watched = is_here && here->is_watched;
  return true;
}

bool Recorders::counts(const Entry& entry, const Config& config) {
  if (!entry.is_missing) return entry.is_watched;
  const PortLabel label = entry.recorder->label();
  return config.watches({.is_switch = label.number == 0, .is_virtual_function = label.is_virtual_function},
                        info_of(label));
}

bool Recorders::ask_for_samples(const Inquiry& inquiry, Time asked_at) {
  bool all_are_fresh = true;
  for (const auto& [name, entry] : entries_) {
    if (entry.is_watched && inquiry.names(entry.recorder->label()))
      all_are_fresh &= entry.recorder->ask_for_sample(asked_at);
  }
  return all_are_fresh;
}

Evidence Recorders::evidence(const Config& config, std::optional<Time> asked_at) const {
  Evidence evidence{.now = read_clocks()};
  for (const auto& [name, entry] : entries_) {
    if (!counts(entry, config)) continue;
    Evidence::Port port = entry.recorder->evidence(asked_at.value_or(kNever));
    if (entry.is_missing && !port.history.link) continue;
    const Settings settings = config.for_port(info_of(port.label));
    port.limits = {static_cast<double>(settings.expect_rate), settings.thresholds};
    port.is_fresh |= entry.is_missing ||
                     (!asked_at && port.history.observed_at && !port.history.is_overdue(evidence.now.time));
    evidence.watched.push_back(std::move(port));
  }
  std::ranges::sort(evidence.watched, {},
                    [](const auto& port) { return std::tie(port.label.device, port.label.number); });
  for (const PresentPort& port : present_) {
    if (!port.is_watched) evidence.passed_over.push_back(port.label);
  }
  return evidence;
}

}  // namespace pmad

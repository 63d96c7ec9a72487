// Which history belongs to which port, as devices come, go, move and are replaced.
#include <algorithm>

#include "sysfs/adapter.hpp"
#include "sysfs/host_links.hpp"
#include "watch/recorders.hpp"

namespace pmad {
namespace {

std::string without_interface(const std::string& location) { return location.substr(0, location.find('#')); }

bool is_at_another_address(const PortLabel& port, const PortLabel& old) {
  return port.guid != Guid{} && port.guid == old.guid && port.number == old.number;
}

// A function that was given another GUID, a new card in the slot, or an rxe device that was made again.
bool takes_place_of(const PortLabel& port, const PortLabel& old) {
  return port.name() == old.name() && without_interface(port.location) == without_interface(old.location);
}

std::vector<Guid> guids_of_adapters(std::span<const PresentPort> present) {
  std::vector<Guid> guids;
  for (const PresentPort& port : present) {
    if (!port.label.is_virtual_function && port.label.guid != Guid{}) guids.push_back(port.label.guid);
  }
  return guids;
}

}  // namespace

void Recorders::take_stock(std::vector<PresentPort> present) {
  present_ = std::move(present);
  const std::vector<Guid> guids = guids_of_adapters(present_);
  // With no adapter at all, nothing says that this is another machine.
  for (Entry& entry : entries_)
    entry.is_foreign = !present_.empty() && !entry.recorder->is_of_this_machine(guids);

  const std::vector<const PresentPort*> matches = match_entries();
  for (size_t index = 0; index < entries_.size(); ++index) {
    Entry& entry = entries_[index];
    if (matches[index] != nullptr) {
      arrive(entry, *matches[index], guids);
    } else {
      entry.here.reset();
    }
  }
  tell_memory();
  for (Entry& entry : entries_) look_at_adapter(entry, false);
  failed_adapters_ = functions_.failed_adapters(present_labels(), Clock::now());
}

std::vector<const PresentPort*> Recorders::match_entries() {
  std::vector<const PresentPort*> unmatched;
  unmatched.reserve(present_.size());
  for (const PresentPort& port : present_) unmatched.push_back(&port);
  // An SMI device has the GUID and the function of its parent, which must come first.
  std::ranges::stable_partition(unmatched, &PresentPort::has_history);
  std::vector<PortLabel> labels;
  labels.reserve(entries_.size());
  for (const Entry& entry : entries_) labels.push_back(entry.recorder->label());

  std::vector<const PresentPort*> matches(entries_.size());
  const auto match_by = [&](const auto& fits) {
    std::erase_if(unmatched, [&](const PresentPort* port) {
      for (size_t index = 0; index < labels.size(); ++index) {
        if (matches[index] != nullptr || !fits(*port, index)) continue;
        matches[index] = port;
        return true;
      }
      return false;
    });
  };
  match_by([&](const PresentPort& port, size_t index) { return port.label.is_same_port(labels[index]); });
  std::erase_if(unmatched, [](const PresentPort* port) { return !port->has_history(); });
  match_by([&](const PresentPort& port, size_t index) {
    return is_at_another_address(port.label, labels[index]);
  });
  match_by([&](const PresentPort& port, size_t index) {
    return !entries_[index].is_foreign && takes_place_of(port.label, labels[index]);
  });
  for (const PresentPort* port : unmatched) {
    entries_.push_back({std::make_shared<Recorder>(
        StoredPort::make(new_port_id(), port->label, boot_id_, read_clocks()), memory_, main_thread_)});
    matches.push_back(port);
  }
  return matches;
}

void Recorders::arrive(Entry& entry, const PresentPort& port, std::span<const Guid> guids) {
  const PortLabel old = entry.recorder->label();
  if (entry.here && entry.here->instance != port.instance) {
    entry.recorder->note_absence(Excuse::none);
    entry.without_verbs_since.reset();
  }
  entry.here = port;
  entry.is_foreign = false;
  entry.recorder->note_presence(port.label, port.instance, guids);
  if (old == port.label) return;
  entry.recorder->update([&](History& history, Instant now) {
    // An adapter that moved to another slot may rightly have another PCIe link.
    if (old.location != port.label.location) {
      history.expected.pcie.clear();
      history.adapter.pcie.clear();
    }
    if (is_bond(old) != is_bond(port.label)) return history.note_bonding(now.time);
    const bool is_another = old.guid != port.label.guid ||
                            (old.location != port.label.location && takes_place_of(port.label, old));
    return is_another ? history.note_replacement(now.time) : History::Events();
  });
}

void Recorders::look_at_adapters() {
  for (Entry& entry : entries_) look_at_adapter(entry, true);
  failed_adapters_ = functions_.failed_adapters(present_labels(), Clock::now());
}

std::vector<PortLabel> Recorders::present_labels() const {
  std::vector<PortLabel> labels;
  labels.reserve(present_.size());
  for (const PresentPort& port : present_) labels.push_back(port.label);
  return labels;
}

// A port without a uverbs file has no sampler, so its link is read here if someone asks.
void Recorders::look_at_adapter(Entry& entry, bool with_link) {
  if (!entry.here) {
    entry.without_verbs_since.reset();
    if (entry.is_foreign) return;
    return entry.recorder->note_absence(excuse_for(entry.recorder->label(), present_labels()));
  }
  const PresentPort& port = *entry.here;
  if (!port.has_history()) return;
  const auto missing_for = time_without(port.uverbs_file);
  const Time since =
      std::min(entry.without_verbs_since.value_or(kNever), Clock::now() - missing_for.value_or(0s));
  entry.without_verbs_since = missing_for ? std::optional(since) : std::nullopt;
  const AdapterState adapter{.pcie = read_pcie(port.function),
                             .lacks_verbs = missing_for && Clock::now() - since >= kPatienceForVerbs,
                             .firmware = read_firmware_version(port.label.device)};
  entry.recorder->update(
      [&](History& history, Instant now) { return history.observe_adapter(adapter, now.time); });
  if (port.is_watched || !with_link) return;
  const auto link = link_of(read_link({port.label.device, port.label.number}));
  entry.recorder->update([&](History& history, Instant now) { return history.observe_link(link, now); });
}

}  // namespace pmad

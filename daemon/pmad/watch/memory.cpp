#include "watch/memory.hpp"

#include <algorithm>

#include "log/log.hpp"
#include "store/history_format.hpp"
#include "watch/recorder.hpp"

namespace pmad {
namespace {

// A port can be in both databases if the daemon has switched from one to the other.
void join(std::vector<StoredPort>& ports, StoredPort port) {
  const auto same = std::ranges::find_if(ports, [&](const StoredPort& known) {
    return known.id == port.id || known.label.is_same_port(port.label);
  });
  if (same == ports.end()) return ports.push_back(std::move(port));
  if (port.history.last_time() > same->history.last_time()) std::swap(port, *same);
  if (port.history.last_time() < same->history.began) same->history.prepend(port.history);
}

}  // namespace

bool SavePace::admit(bool is_wanted, Time now) {
  if (is_wanted ? !limiter_.admit(now) : now < saved_at_ + kBetweenIdleSaves) return false;
  saved_at_ = now;
  return true;
}

Memory::Memory(const fs::path& memory_dir, const fs::path& state_dir)
    : state_dir_(state_dir), lasting_(memory_dir / "memory.db"), fallback_(state_dir / "this-boot.db") {}

std::vector<StoredPort> Memory::start(const std::string& boot_id, Instant now) {
  std::vector<StoredPort> ports;
  const auto add = [&](StoredPort port) {
    port.carry_into(boot_id, now);
    join(ports, std::move(port));
  };
  try {
    for (StoredPort& port : lasting_.load()) add(std::move(port));
    if (!is_there(fallback_.path()) && lasting_.damage().empty()) up_to_date_ = &lasting_;
    note_failure({});
  } catch (const std::runtime_error& error) {
    try_lasting_at_ = kNever;
    note_failure(fmt::format("{} cannot be read: {}", lasting_.path().string(), error.what()));
  }
  try {
    if (is_there(fallback_.path())) {
      for (StoredPort& port : fallback_.load()) add(std::move(port));
    }
    import_histories(add);
  } catch (const std::runtime_error& error) {
    daemon_log()->warn("histories in {} cannot be read: {}", state_dir_.string(), error.what());
  }
  worker_.start("memory", [this] { run(); }, unheard_);
  return ports;
}

void Memory::import_histories(const std::function<void(StoredPort)>& add) {
  for (const std::string& name : list_folder(state_dir_)) {
    if (!name.ends_with(".history")) continue;
    const fs::path file = state_dir_ / name;
    try {
      StoredPort port = parse_history(read_file(file, kMaxHistoryFileSize));
      port.id = new_port_id();
      add(std::move(port));
      imported_.push_back(file);
      up_to_date_ = nullptr;
    } catch (const std::runtime_error& error) {
      daemon_log()->warn("{} is not imported, and is set aside as {}: {}", file.string(),
                         set_aside(file).string(), error.what());
    }
  }
}

void Memory::save_soon() {
  if (!is_wanted_.exchange(true)) worker_.wakeup().signal();
}

void Memory::run() {
  for (SavePace pace(Clock::now()); !worker_.stopping();) {
    worker_.wakeup().wait_until(pace.next_try(is_wanted_, Clock::now()));
    if (worker_.stopping() || !pace.admit(is_wanted_, Clock::now())) continue;
    is_wanted_ = false;
    save();
  }
  save();
}

void Memory::save() {
  const auto recorders = recorders_.load();
  if (!recorders) return;
  if (Clock::now() >= try_lasting_at_) {
    try {
      write_to(lasting_, *recorders);
      fallback_.remove();
      return note_failure({});
    } catch (const std::runtime_error& error) {
      try_lasting_at_ = Clock::now() + SavePace::kBetweenIdleSaves / 2;
      note_failure(fmt::format("{} cannot be written: {}", lasting_.path().string(), error.what()));
    }
  }
  try {
    write_to(fallback_, *recorders);
  } catch (const std::runtime_error& error) {
    // This is only a debug message, because each port already warns when the state folder fails.
    daemon_log()->debug("{} cannot be written: {}", fallback_.path().string(), error.what());
  }
}

void Memory::write_to(MemoryFile& file, const RecorderList& recorders) {
  if (file.close_if_changed()) up_to_date_ = nullptr;
  const bool is_whole = std::exchange(up_to_date_, nullptr) != &file;
  std::vector<PortChanges> changes;
  std::vector<int64_t> kept;
  for (const auto& recorder : recorders) {
    kept.push_back(recorder->id());
    if (auto port = recorder->take_changes(is_whole)) changes.push_back(std::move(*port));
  }
  file.save(changes, kept);
  up_to_date_ = &file;
  std::error_code ignored;
  for (const fs::path& history : std::exchange(imported_, {})) fs::remove(history, ignored);
}

void Memory::note_failure(const std::string& failure) {
  problem_.store(failure.empty() ? lasting_.damage() : failure);
  if (std::exchange(failure_, failure) == failure) return;
  if (failure.empty()) return daemon_log()->info("{} is in use again", lasting_.path().string());
  daemon_log()->warn("nothing will be remembered after this boot: {}; check --memory-dir", failure);
}

}  // namespace pmad

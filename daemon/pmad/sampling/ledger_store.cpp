#include "sampling/ledger_store.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "base/fail.hpp"

namespace pmad {

LedgerStore::LedgerStore(const fs::path& state_dir, StateKey key)
    : key_(std::move(key)), file_(state_dir / fmt::format("{:016x}-{}.state", raw(key_.guid), key_.port)) {}

// A second pmad on the same port must not write over the first one's file.
void LedgerStore::take_over_file(const Log& log) {
  const std::string path = file_.string() + ".lock";
  std::error_code ignored;
  fs::create_directories(file_.parent_path(), ignored);
  Fd lock(::open(path.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  const bool locked = lock && flock(lock.get(), LOCK_EX | LOCK_NB) == 0;
  const bool taken = lock && !locked;
  why_not_locked_ =
      taken ? "another pmad holds " + path : fmt::format("cannot create {}: {}", path, error_text());
  if (locked) lock_ = std::move(lock);
  if (file_is_newer_ && !taken) load(log);
  file_is_newer_ = taken;
}

void LedgerStore::load(const Log& log) {
  std::error_code ignored;
  if (!fs::exists(file_, ignored)) return;
  try {
    ledger_ = parse_state(key_, read_file(file_, kMaxStateFileSize)).value_or(Ledger{});
  } catch (const std::runtime_error& damage) {
    const std::string aside = file_.string() + ".damaged";
    fs::rename(file_, aside, ignored);
    log->warn(
        "the state file {} is damaged ({}) and was set aside as {}; totals start from the hardware's values",
        file_.string(), damage.what(), aside);
  }
}

void LedgerStore::store(const Log& log) {
  if (stored_ == ledger_) return;
  try {
    if (!lock_) fail("{}", why_not_locked_);
    replace_file(file_, format_state(key_, ledger_));
    stored_ = ledger_;
    if (!std::exchange(store_error_, {}).empty()) log->info("the state file is being written again");
  } catch (const std::runtime_error& error) {
    if (store_error_.empty()) {
      log->warn("totals and resets will not survive a restart: {}; check --state-dir", error.what());
    }
    store_error_ = error.what();
    stored_.reset();
    lock_ = Fd();  // the folder may be gone, and the lock with it
  }
}

LedgerStores::LedgerStores(fs::path state_dir)
    : state_dir_(std::move(state_dir)), boot_id_(read_attribute("/proc/sys/kernel/random/boot_id")) {
  if (boot_id_.empty()) fail("cannot read /proc/sys/kernel/random/boot_id");
}

std::shared_ptr<LedgerStore> LedgerStores::open(Guid guid, uint8_t port) {
  auto& store = stores_[{guid, port}];
  if (!store) store = std::make_shared<LedgerStore>(state_dir_, StateKey{boot_id_, guid, port});
  return store;
}

void LedgerStores::prune() {
  std::erase_if(stores_,
                [](const auto& entry) { return entry.second.use_count() == 1 && entry.second->is_stored(); });
}

}  // namespace pmad

#include "sampling/ledger_store.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <random>

#include "base/checksum.hpp"
#include "base/fail.hpp"

namespace pmad {
namespace {

struct Damage : std::runtime_error {
  using runtime_error::runtime_error;
};

// Empty if there is none of this boot. Throws Damage for bad content, and other errors as they are.
std::optional<PortTotals> read_state(const fs::path& file, const StateKey& key) {
  try {
    PortTotals state = parse_state(read_file(file, kMaxStateFileSize));
    if (state.key.guid != key.guid || state.key.port != key.port) fail("it belongs to another port");
    if (state.key.boot_id != key.boot_id) return std::nullopt;
    return state;
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::file_too_large) throw Damage(error.what());
    if (error.code() == std::errc::no_such_file_or_directory || error.code() == std::errc::not_a_directory)
      return std::nullopt;
    throw;
  } catch (const std::runtime_error& error) {
    throw Damage(error.what());
  }
}

}  // namespace

LedgerStore::LedgerStore(fs::path state_dir, StateKey key, bool guid_is_shared)
    : state_dir_(std::move(state_dir)), key_(std::move(key)), guid_is_shared_(guid_is_shared) {
  std::random_device random;
  ledger_ = Ledger({.totals_id = std::uniform_int_distribution<uint64_t>()(random)});
}

// False while the totals that the file may hold are not known.
bool LedgerStore::take_over_file(const Log& log) {
  if (lock_ && !must_load_) return true;
  try {
    if (file_.empty()) file_ = choose_file();
    // Another pmad's totals are newer than ours, so they are loaded once it has let go.
    const bool is_taken = !lock_ && !lock_file();
    if (must_load_ && !is_taken) load(log);
    must_load_ = is_taken;
    return true;
  } catch (const std::system_error& error) {
    if (std::exchange(file_error_, error.what()).empty())
      log->warn("no counters are shown for now: {}", file_error_);
    return false;
  }
}

// The GUID names the file, unless another device has a claim to that name.
fs::path LedgerStore::choose_file() const {
  const std::string stem = state_dir_ / fmt::format("{:016x}-{}", raw(key_.guid), key_.port);
  fs::path by_guid = stem + ".state";
  fs::path by_location = fmt::format("{}-{:016x}.state", stem, key_.location);
  if (is_there(by_location)) return by_location;
  try {
    const auto state = read_state(by_guid, key_);
    if (state && state->key.location != 0)
      return state->key.location == key_.location ? by_guid : by_location;
  } catch (const Damage&) {  // NOLINT(bugprone-empty-catch): load() says so
  }
  return guid_is_shared_ ? by_location : by_guid;
}

// A second pmad on the same port must not write over the first one's file. False if there is one.
bool LedgerStore::lock_file() {
  const std::string path = file_.string() + ".lock";
  std::error_code ignored;
  fs::create_directories(state_dir_, ignored);
  Fd lock(::open(path.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  const bool is_taken = lock && flock(lock.get(), LOCK_EX | LOCK_NB) != 0;
  why_not_locked_ =
      is_taken ? "another pmad holds " + path : fmt::format("cannot create {}: {}", path, error_text());
  if (!is_taken) lock_ = std::move(lock);
  return !is_taken;
}

void LedgerStore::load(const Log& log) {
  try {
    if (auto state = read_state(file_, key_)) ledger_ = std::move(state->ledger);
  } catch (const Damage& damage) {
    const std::string aside = file_.string() + ".damaged";
    std::error_code ignored;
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
    overwrite_file(file_, format_state(key_, ledger_, Clock::now()));
    stored_ = ledger_;
    if (!std::exchange(file_error_, {}).empty()) log->info("the state file is in use again");
  } catch (const std::runtime_error& error) {
    if (file_error_.empty()) {
      log->warn("totals and resets will not survive a restart: {}; check --state-dir", error.what());
    }
    file_error_ = error.what();
    stored_.reset();
    lock_ = Fd();  // the folder may be gone, and the lock with it
  }
}

LedgerStores::LedgerStores(fs::path state_dir)
    : state_dir_(std::move(state_dir)), boot_id_(read_attribute("/proc/sys/kernel/random/boot_id")) {
  if (boot_id_.empty()) fail("cannot read /proc/sys/kernel/random/boot_id");
}

std::shared_ptr<LedgerStore> LedgerStores::open(const PortInfo& port, const std::string& location,
                                                bool guid_is_shared) {
  const StateKey key{boot_id_, port.guid, port.id.number, checksum(location)};
  auto& store = stores_[key];
  if (!store) store = std::make_shared<LedgerStore>(state_dir_, key, guid_is_shared);
  return store;
}

void LedgerStores::prune() {
  std::erase_if(stores_, [](const auto& entry) {
    return !entry.second || (entry.second.use_count() == 1 && entry.second->is_stored());
  });
}

}  // namespace pmad

// A port's ledger and the state file that mirrors it. It outlives the device, if need be.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "counters/state_format.hpp"
#include "log/log.hpp"
#include "os/fd.hpp"

namespace pmad {

class LedgerStore {
 public:
  LedgerStore(const fs::path& state_dir, StateKey key);

  // Lets `change` alter the ledger, stores the result, and only then lets `show` publish it: what was
  // shown can then never be taken back. `show` is also told why storing failed, if it did.
  template <typename Change, typename Show>
  void update(const Log& log, Change change, Show show) {
    const std::scoped_lock lock(mutex_);
    if (!lock_) take_over_file(log);
    change(ledger_);
    store(log);
    show(std::as_const(ledger_), std::as_const(store_error_));
  }

  // Whether forgetting this object loses nothing. Only for a caller that shares it with nobody.
  bool is_stored() const { return stored_ == ledger_; }

 private:
  void take_over_file(const Log& log);
  void load(const Log& log);
  void store(const Log& log);

  const StateKey key_;
  const fs::path file_;
  std::mutex mutex_;
  Ledger ledger_;
  std::optional<Ledger> stored_;
  Fd lock_;
  std::string why_not_locked_;
  bool file_is_newer_ = true;
  std::string store_error_;
};

// The stores of all ports, by GUID.
class LedgerStores {
 public:
  explicit LedgerStores(fs::path state_dir);

  std::shared_ptr<LedgerStore> open(Guid guid, uint8_t port);
  // Forgets those that no device uses and whose file is up to date.
  void prune();

 private:
  fs::path state_dir_;
  std::string boot_id_;
  std::map<std::pair<Guid, uint8_t>, std::shared_ptr<LedgerStore>> stores_;
};

}  // namespace pmad

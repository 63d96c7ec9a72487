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
  // `guid_is_shared`: another device that is here has this GUID too.
  LedgerStore(fs::path state_dir, StateKey key, bool guid_is_shared = false);

  // Lets `change` alter the ledger, stores the result, and only then lets `show` publish it: what was
  // shown can then never be taken back. `show` is also told what is wrong with the file, if anything.
  // While the file cannot be read, `change` is not called and `show` gets a null ledger.
  template <typename Change, typename Show>
  void update(const Log& log, Change change, Show show) {
    const std::scoped_lock lock(mutex_);
    const bool is_loaded = take_over_file(log);
    if (is_loaded) {
      change(ledger_);
      store(log);
    }
    show(is_loaded ? &std::as_const(ledger_) : nullptr, std::as_const(file_error_));
  }

  const StateKey& key() const { return key_; }
  // Whether forgetting this object loses nothing. Only for a caller that shares it with nobody.
  bool is_stored() const { return must_load_ || stored_ == ledger_; }

 private:
  bool take_over_file(const Log& log);
  fs::path choose_file() const;
  bool lock_file();
  void load(const Log& log);
  void store(const Log& log);

  const fs::path state_dir_;
  const StateKey key_;
  const bool guid_is_shared_;
  std::mutex mutex_;
  fs::path file_;
  Ledger ledger_;
  std::optional<Ledger> stored_;
  Fd lock_;
  std::string why_not_locked_;
  bool must_load_ = true;
  std::string file_error_;
};

class LedgerStores {
 public:
  explicit LedgerStores(fs::path state_dir);

  std::shared_ptr<LedgerStore> open(const PortInfo& port, const std::string& location, bool guid_is_shared);
  // Forgets those that no device uses and whose file is up to date.
  void prune();

 private:
  fs::path state_dir_;
  std::string boot_id_;
  std::map<StateKey, std::shared_ptr<LedgerStore>> stores_;
};

}  // namespace pmad

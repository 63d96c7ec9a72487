// Reads a port's addresses and P_Key table off the packet thread: on mlx5 each entry is a firmware command.
#pragma once

#include "os/blocking_pool.hpp"
#include "os/guarded.hpp"
#include "os/wakeup.hpp"
#include "pma/redirect.hpp"
#include "rdma/verbs_port.hpp"

namespace pmad {

struct PortTables {
  PortAddressing addressing;
  LinkStatus link;
};

class TableReader {
 public:
  TableReader(PortId port, const VerbsPort& verbs, const Wakeup& when_read)
      : port_(std::move(port)), verbs_(verbs), when_read_(when_read) {}

  // Whatever is being read now will be out of date.
  void start();
  // The tables as they were after the last start(), once. Throws if they could not be read.
  std::optional<PortTables> take();

 private:
  struct Result {
    uint64_t round = 0;
    PortTables tables;
    std::string failure;
  };

  void read();

  const PortId port_;
  const VerbsPort& verbs_;
  const Wakeup& when_read_;
  std::atomic<uint64_t> round_ = 0;
  std::atomic<bool> is_queued_ = false;
  Guarded<std::optional<Result>> result_;
  BlockingPool pool_{{}};
};

}  // namespace pmad

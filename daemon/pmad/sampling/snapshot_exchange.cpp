#include "sampling/snapshot_exchange.hpp"

#include <mutex>

namespace pmad {

SnapshotExchange::Reader::Reader(SnapshotExchange& exchange, const Wakeup& wakeup)
    : exchange_(exchange), wakeup_(wakeup) {
  const std::scoped_lock lock(exchange_.mutex_);
  exchange_.readers_.push_back(this);
}

SnapshotExchange::Reader::~Reader() {
  const std::scoped_lock lock(exchange_.mutex_);
  std::erase(exchange_.readers_, this);
}

void SnapshotExchange::Reader::read_into(Responder& responder) {
  const std::shared_lock lock(exchange_.mutex_, std::try_to_lock);
  if (!lock) return;
  for (const auto& [port, update] : exchange_.updates_) {
    if (update.generation > generation_) responder.adopt(port, update.snapshot);
  }
  responder.note_cleared(exchange_.cleared_);
  generation_ = exchange_.generation_;
}

void SnapshotExchange::post(uint8_t port, const Snapshot& snapshot) {
  {
    const std::scoped_lock lock(mutex_);
    updates_[port] = {++generation_, snapshot};
  }
  wake_readers();
}

void SnapshotExchange::post_cleared(ClearTicket ticket) {
  {
    const std::scoped_lock lock(mutex_);
    cleared_ = ticket;
    ++generation_;
  }
  wake_readers();
}

void SnapshotExchange::wake_readers() {
  const std::shared_lock lock(mutex_);
  for (const Reader* reader : readers_) {
    if (reader->waiting_) reader->wakeup_.signal();
  }
}

}  // namespace pmad

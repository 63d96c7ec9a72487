#include "books/board.hpp"

#include <mutex>

namespace pmad {

Board::Reader::Reader(Board& board, const Wakeup& wakeup) : board_(board), wakeup_(wakeup) {
  const std::scoped_lock lock(board_.mutex_);
  board_.readers_.push_back(this);
}

Board::Reader::~Reader() {
  const std::scoped_lock lock(board_.mutex_);
  std::erase(board_.readers_, this);
}

void Board::Reader::read_into(Responder& responder) {
  const std::shared_lock lock(board_.mutex_, std::try_to_lock);
  if (!lock) return;
  for (const auto& [port, notice] : board_.notices_) {
    if (notice.edition > edition_) responder.adopt(port, notice.snapshot);
  }
  responder.note_cleared(board_.cleared_);
  edition_ = board_.edition_;
}

void Board::post(uint8_t port, const Snapshot& snapshot) {
  {
    const std::scoped_lock lock(mutex_);
    notices_[port] = {++edition_, snapshot};
  }
  wake_readers();
}

void Board::post_cleared(ClearTicket ticket) {
  {
    const std::scoped_lock lock(mutex_);
    cleared_ = ticket;
    ++edition_;
  }
  wake_readers();
}

void Board::wake_readers() {
  const std::shared_lock lock(mutex_);
  for (const Reader* reader : readers_) {
    if (reader->waiting_) reader->wakeup_.signal();
  }
}

}  // namespace pmad

#include "agent/table_reader.hpp"

#include "base/fail.hpp"

namespace pmad {

void TableReader::start() {
  ++round_;
  // One that is queued already will stand for this one.
  if (!is_queued_.exchange(true) && !pool_.submit({}, [this] { read(); }))
    fail("cannot start a thread: raise TasksMax in the unit, or `ulimit -u`");
}

void TableReader::read() {
  is_queued_ = false;
  Result result{.round = round_};
  try {
    const ibv_port_attr port = verbs_.attributes();
    result.tables = {{verbs_.is_roce(), Lid{port.lid}, port.lmc, verbs_.gid_at(0), verbs_.pkeys()},
                     read_link(port_)};
  } catch (const std::runtime_error& error) {
    result.failure = error.what();
  }
  result_.store(std::move(result));
  when_read_.signal();
}

std::optional<PortTables> TableReader::take() {
  std::optional<Result> result = result_.exchange({});
  if (!result || result->round != round_) return std::nullopt;
  if (!result->failure.empty()) fail("{}", result->failure);
  return std::move(result->tables);
}

}  // namespace pmad

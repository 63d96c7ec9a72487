// Makes a record the memory of a sweep. Whatever goes wrong with the file, the sweep goes on.
#pragma once

#include <functional>

#include "health/fabric_verdict.hpp"
#include "store/record_writer.hpp"

namespace pmad {

struct RecorderSettings {
  std::string file;
  RecordLimits limits;
  std::optional<Millis> interval;  // empty for a sweep of one round
  std::function<void(const std::string&)> complain;
};

class FabricRecorder {
 public:
  explicit FabricRecorder(RecorderSettings settings) : settings_(std::move(settings)) {}

  // For a round that has been read, and is not yet in the history. When the file is first opened, this gives
  // the round its dead links, and replaces `previous` and `history`. It returns the tables that were known
  // then.
  std::optional<Routes> recall(Ports& round, Ports& previous, FabricHistory& history, Instant now);
  // For the same round, once it is in the history. What cannot be written now is written with a later round.
  void keep(const Ports& round, const FabricHistory& history, const FabricNews& news,
            const Criteria& criteria, const Routes& routes, Lid manager, WallTime now);

  bool is_open() const { return writer_.has_value(); }
  bool has_failed() const { return has_failed_; }

 private:
  void attempt(const std::function<void()>& work);
  void say(const std::string& text);

  RecorderSettings settings_;
  std::optional<RecordWriter> writer_;
  FabricNews unwritten_;
  std::vector<PortKey> forgotten_;
  std::string problem_;
  bool has_failed_ = false;
  bool has_said_full_ = false;
};

}  // namespace pmad

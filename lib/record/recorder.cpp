#include "record/recorder.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/fail.hpp"
#include "os/files.hpp"

namespace pmad {
namespace {

constexpr Millis kWaitForReaders = 5s;

}  // namespace

std::vector<PortRef> FabricRecorder::prepare(LiveTimeline& timeline, const Ports& ports, Instant now,
                                             Millis window) {
  forgotten_.clear();
  const RecordWriter* writer = own_writer(timeline);
  attempt(timeline, [&] {
    if (writer == nullptr) {
      OpenRecord record(file_);
      if (!record.writer.is_of(ports))
        fail("{} is the record of another fabric; give each subnet a file of its own", file_.name);
      record.writer.recall(timeline, now, window);
      writer = &open_.emplace(std::move(record)).writer;
    }
    writer->read_comments(timeline);
    forgotten_ = writer->ports_to_forget();
  });
  return forgotten_;
}

void FabricRecorder::store(LiveTimeline& timeline, const Thresholds& thresholds, bool is_last_round) {
  RecordWriter* writer = own_writer(timeline);
  if (writer == nullptr) return;
  attempt(timeline, [&] {
    if (writer->prune(thresholds) && !std::exchange(has_said_full_, true))
      warn_(fmt::format("{} has reached --record-size, so its oldest history is dropped early", file_.name));
    writer->write(timeline, forgotten_, is_last_round);
    timeline.stored_until = timeline.last_round();
    timeline.unstored_corrections.clear();
    if (!std::exchange(problem_, "").empty()) warn_("recording again in " + file_.name);
  });
}

void FabricRecorder::empty_log(LiveTimeline& timeline) {
  if (RecordWriter* writer = own_writer(timeline)) attempt(timeline, [&] { writer->empty_log(0ms); });
}

void FabricRecorder::finish(LiveTimeline& timeline, const Thresholds& thresholds) {
  if (!timeline.watched.empty() && timeline.stored_until < timeline.last_round())
    store(timeline, thresholds, true);
  RecordWriter* writer = own_writer(timeline);
  if (writer != nullptr && !writer->empty_log(kWaitForReaders))
    warn_(fmt::format(
        "the last rounds are in {0}-wal, so keep that with {0}: a reader or a full disk is in the way",
        file_.name));
}

RecordWriter* FabricRecorder::own_writer(LiveTimeline& timeline) {
  if (!open_) return nullptr;
  const FileChange change = open_->lock.change();
  if (change == FileChange::none) return &open_->writer;

  // The log stays under the old name, and must not be applied to the next file there.
  open_->writer.empty_log(kWaitForReaders);
  open_.reset();
  timeline.stored_until = WallTime::max();
  if (change == FileChange::gone) {
    std::error_code ignored;
    for (const char* log : {"-wal", "-shm"}) fs::remove(file_.name + log, ignored);
  }
  warn_(file_.name + (change == FileChange::gone
                          ? " was removed or moved, so a new record begins"
                          : " was replaced, so recording goes on from what it holds now"));
  return nullptr;
}

// Each problem is told once.
void FabricRecorder::attempt(LiveTimeline& timeline, const std::function<void()>& work) {
  std::string problem;
  try {
    work();
  } catch (const SqliteError& error) {
    problem = record_problem(file_.name, error);
    // Someone may move the file away, and a new one is then begun.
    if (error.means_damage()) open_.reset();
  } catch (const std::runtime_error& error) {
    problem = error.what();
  }
  if (open_) open_->lock.note_own_write();
  if (problem.empty()) return;
  if (!open_) timeline.stored_until = WallTime::max();
  has_failed_ = true;
  if (std::exchange(problem_, problem) != problem) warn_("not recording: " + problem);
}

}  // namespace pmad

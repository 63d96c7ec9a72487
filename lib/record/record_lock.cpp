#include "record/record_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <utility>

#include "base/fail.hpp"

namespace pmad {
namespace {

struct stat status_of(const Fd& file) {
  struct stat status{};
  checked(fstat(file.get(), &status), "cannot look at the record");
  return status;
}

}  // namespace

RecordLock::RecordLock(std::string file)
    : file_(std::move(file)),
      lock_(checked(open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644),
                    "cannot write the record " + file_)) {
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK)
    fail("another sweep is recording in {}, and pmactl faults says what it has found", file_);
  fail("cannot lock the record {}: {}", file_, error_text());
}

void RecordLock::note_own_write() { written_at_ = status_of(lock_).st_mtim; }

FileChange RecordLock::change() const {
  struct stat named{};
  if (stat(file_.c_str(), &named) != 0) return errno == ENOENT ? FileChange::gone : FileChange::none;
  const struct stat own = status_of(lock_);
  const bool is_same = named.st_dev == own.st_dev && named.st_ino == own.st_ino &&
                       own.st_mtim.tv_sec == written_at_.tv_sec && own.st_mtim.tv_nsec == written_at_.tv_nsec;
  return is_same ? FileChange::none : FileChange::replaced;
}

}  // namespace pmad

// Other programs, and waiting for things to happen.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>

namespace lab {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::string read_text(const fs::path& path);
// Replaces the file by rename, and makes its folder.
void write_text(const fs::path& path, std::string_view text);
size_t occurrences(std::string_view text, std::string_view part);

// Polls until the condition holds. False if it never did.
bool eventually(const std::function<bool()>& condition, Clock::duration patience = 10s);
Clock::duration time_of(const std::function<void()>& action);
double median(std::vector<double> values);

class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const fs::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

 private:
  fs::path path_;
};

// One shell command in the background, killed when this is destroyed.
class Process {
 public:
  explicit Process(const std::string& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // The exit status, or 128 plus the signal that ended it.
  int wait();
  int stop(int signal);
  void signal(int signal) const;
  bool running();
  pid_t pid() const { return pid_; }
  std::string out() const { return read_text(files_ / "out"); }
  std::string err() const { return read_text(files_ / "err"); }

 private:
  bool reap(int options);

  TempDir files_;
  pid_t pid_ = 0;
  int status_ = -1;
};

struct Result {
  int status = 0;
  std::string out;
  std::string err;
};

Result run_command(const std::string& command);
// What it printed. Throws if it fails.
std::string output_of(const std::string& command);

template <typename... Args>
Result run(fmt::format_string<Args...> command, Args&&... args) {
  return run_command(fmt::format(command, std::forward<Args>(args)...));
}

template <typename... Args>
std::string must(fmt::format_string<Args...> command, Args&&... args) {
  return output_of(fmt::format(command, std::forward<Args>(args)...));
}

// What a process has used.
struct Usage {
  uint64_t resident_kib = 0;
  // What a leak raises. The rest also grows when code runs for the first time, by 300 KiB for an exception.
  uint64_t anonymous_kib = 0;
  uint64_t descriptors = 0;
  uint64_t threads = 0;
  uint64_t wakeups = 0;
  std::chrono::nanoseconds on_cpu{};
};
Usage usage_of(pid_t pid);

}  // namespace lab

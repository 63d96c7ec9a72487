#include "harness/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace lab {
namespace {

uint64_t number_after(const std::string& text, const std::string& label) {
  return std::stoull(text.substr(text.find(label) + label.size()));
}

}  // namespace

std::string read_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

void write_text(const fs::path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  const std::string draft = path.string() + ".draft";
  std::ofstream(draft) << text;
  fs::rename(draft, path);
}

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

bool eventually(const std::function<bool()>& condition, Clock::duration patience) {
  const auto deadline = Clock::now() + patience;
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(25ms);
  }
  return true;
}

Clock::duration time_of(const std::function<void()>& action) {
  const auto began = Clock::now();
  action();
  return Clock::now() - began;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

TempDir::TempDir() {
  std::string name = "/tmp/pmad-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
  fs::permissions(path_, fs::perms::all);  // some tests run as nobody
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Process::Process(const std::string& command) {
  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (files_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (files_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  std::array<std::string, 3> words{"sh", "-c", "exec " + command};
  std::array<char*, 4> argv{words[0].data(), words[1].data(), words[2].data(), nullptr};
  const int error = posix_spawn(&pid_, "/bin/sh", &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), command);
}

Process::~Process() { stop(SIGKILL); }

bool Process::reap(int options) {
  if (int status = 0; status_ < 0 && waitpid(pid_, &status, options) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_ >= 0;
}

int Process::wait() {
  reap(0);
  return status_;
}

int Process::stop(int signal) {
  this->signal(signal);
  return wait();
}

void Process::signal(int signal) const {
  if (status_ < 0) kill(pid_, signal);
}

bool Process::running() { return !reap(WNOHANG); }

Result run_command(const std::string& command) {
  Process process(command);
  return {process.wait(), process.out(), process.err()};
}

std::string output_of(const std::string& command) {
  const Result result = run_command(command);
  if (result.status != 0) {
    throw std::runtime_error(
        fmt::format("`{}` gave {}:\n{}{}", command, result.status, result.out, result.err));
  }
  return result.out;
}

Usage usage_of(pid_t pid) {
  const fs::path process = fmt::format("/proc/{}", pid);
  Usage usage{
      .resident_kib = number_after(read_text(process / "status"), "VmRSS:"),
      // Counted from the page tables. RssAnon lags by up to 64 page faults for each thread.
      .anonymous_kib = number_after(read_text(process / "smaps_rollup"), "\nAnonymous:"),
      .descriptors = static_cast<uint64_t>(std::distance(fs::directory_iterator(process / "fd"), {}))};
  for (const auto& thread : fs::directory_iterator(process / "task")) {
    const std::string status = read_text(thread.path() / "status");
    const std::string schedule = read_text(thread.path() / "schedstat");
    if (status.empty() || schedule.empty()) continue;  // it has just ended
    ++usage.threads;
    usage.wakeups += number_after(status, "\nvoluntary_ctxt_switches:");
    usage.on_cpu += std::stoll(schedule) * 1ns;
  }
  return usage;
}

}  // namespace lab

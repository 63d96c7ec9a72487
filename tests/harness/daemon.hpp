// The shipped pmad, run with a configuration, a state folder and a socket of its own.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/endpoint.hpp"

namespace lab {

using Json = nlohmann::json;

// A connected Unix socket. Reads give up after a few seconds.
class ControlClient {
 public:
  explicit ControlClient(const std::string& path);
  ~ControlClient();
  ControlClient(const ControlClient&) = delete;
  ControlClient& operator=(const ControlClient&) = delete;

  void write(std::string_view text) const;
  std::string read_to_end() const;

 private:
  int fd_;
};

Json daemon_status(const std::string& socket);
// Null if the daemon does not list the port.
Json port_status(const std::string& socket, std::string_view port);
uint32_t qp_in(const Json& port_status, uint16_t pkey);

struct DaemonOptions {
  std::string config;
  std::string flags = "--port hca1";
  std::string wrapper;  // a command that runs it, such as setpriv
};

class Daemon {
 public:
  // Returns once it has told systemd's socket that it is ready.
  explicit Daemon(DaemonOptions options = {});
  // Shows the log if a test is failing.
  ~Daemon();
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  void start();
  int stop(int signal) { return process_->stop(signal); }
  void restart(int signal);
  void write_config(std::string_view text) const { write_text(files_ / "pmad.toml", text); }
  Result reload(std::string_view config) const;
  Result pmactl(std::string_view arguments) const {
    return run("pmactl --socket {} {}", socket(), arguments);
  }

  Json status(std::string_view port = "hca1/1") const { return port_status(socket(), port); }
  // The status once the port's own probe has ended.
  Json probed(std::string_view port) const;
  uint32_t qp(std::string_view port = "hca1/1", uint16_t pkey = 0xffff) const {
    return qp_in(status(port), pkey);
  }
  // To the UD QP, by LID.
  Way way(std::string_view port = "hca1/1", uint16_t pkey = 0xffff) const;

  std::string log() const { return earlier_logs_ + process_->err(); }
  // Waits for the text to be logged, and then counts it.
  size_t times_logged(std::string_view text) const;
  Process& process() { return *process_; }
  std::string socket() const { return files_ / "control"; }
  fs::path state_dir() const { return files_ / "state"; }
  fs::path memory_dir() const { return files_ / "memory"; }

  static inline std::function<bool()> is_failing;

 private:
  DaemonOptions options_;
  TempDir files_;
  std::string earlier_logs_;
  std::unique_ptr<Process> process_;
};

}  // namespace lab

// The daemon's end of the control socket. No client can make it wait, or hold more than a line.
#pragma once

#include <map>

#include "api/messages.hpp"
#include "os/fd.hpp"
#include "supervisor/event_loop.hpp"

namespace pmad {

class ControlServer {
 public:
  static constexpr size_t kMaxClients = 64;
  static constexpr Duration kClientLifetime = 10s;
  static constexpr Duration kPauseInShortage = 100ms;

  // Sends an encoded reply, now or later. Does nothing if the client has left by then.
  using Respond = std::function<void(std::string)>;
  using Handler = std::function<void(const Request&, Respond)>;

  ControlServer(EventLoop& loop, std::string path, Handler handler);
  ~ControlServer() { unlink(path_.c_str()); }
  ControlServer(const ControlServer&) = delete;
  ControlServer& operator=(const ControlServer&) = delete;

 private:
  struct Client {
    Fd socket;
    bool is_root = false;
    std::string input;
    std::string output;
    EventLoop::Source ready;
    EventLoop::Source expiry;
  };

  void accept_client();

  void read_request(uint64_t id);
  void respond(uint64_t id, std::string reply);
  void write_reply(uint64_t id);

  EventLoop& loop_;
  const std::string path_;
  const Handler handler_;
  Fd listener_;
  EventLoop::Source connecting_;
  EventLoop::Source resume_timer_;
  std::map<uint64_t, Client> clients_;  // oldest first
  uint64_t last_id_ = 0;
};

}  // namespace pmad

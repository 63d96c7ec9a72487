// What the subcommands have in common. Each has its own options, returns the exit status, and throws what
// went wrong.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "api/messages.hpp"
#include "client/remote_agent.hpp"

namespace pmad {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitPartial = 3;
inline constexpr int kExitFault = 4;

struct SocketOptions {
  std::string socket{kDefaultSocket};
};

enum class TransportChoice : uint8_t { automatic, ud, umad };

// The local port, and how requests leave it.
struct SendOptions {
  std::string device;
  std::optional<uint8_t> device_port;
  std::optional<uint32_t> timeout_ms;
  TransportChoice transport = TransportChoice::automatic;
  RouteChoices route;
  std::optional<Qpn> qp;
  std::optional<uint64_t> m_key;
  std::string m_key_file;
  std::string neighbors_file;
  std::string pm_key_file;
  std::string ibdiag_conf;
  std::string node_name_map;

  Duration timeout() const { return timeout_ms.value_or(1000) * 1ms; }
  // From DEVICE[/PORT]. Throws if that contradicts -P.
  void set_local_port(const std::string& text);
};

struct TargetOptions : SendOptions {
  std::string target;  // empty for the local port
  bool target_is_guid = false;
  std::optional<uint8_t> port;

  // Whether it takes discovery to find the target.
  bool needs_look_up() const;
};

inline Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

class StopRequest;

struct RepeatOptions {
  std::optional<double> interval_s;
  std::optional<uint64_t> count;

  bool repeats() const { return interval_s || count; }
  Duration interval() const { return from_seconds(interval_s.value_or(1)); }
  // Calls `round` when it is first due and then at each interval, `count` times or until it is stopped.
  void repeat(Time due, const std::function<void()>& round, const StopRequest* stop = nullptr) const;
};

}  // namespace pmad

// The subcommands. Each returns the exit status, or throws what went wrong.
#pragma once

#include <optional>
#include <string>

#include "api/messages.hpp"
#include "client/remote_agent.hpp"

namespace pmad {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitPartial = 3;
inline constexpr int kExitFault = 4;

enum class TransportChoice : uint8_t { automatic, ud, umad };

struct Options {
  std::string socket{kDefaultSocket};
  bool json = false;

  // The local port, and how requests leave it.
  std::string device;
  std::optional<uint8_t> device_port;
  uint32_t timeout_ms = 1000;
  bool timeout_is_given = false;
  TransportChoice transport = TransportChoice::automatic;
  RouteChoices route;
  std::optional<uint64_t> m_key;
  std::string ibdiag_conf;
  std::string node_name_map;

  std::string target;  // empty for the local port
  bool target_is_guid = false;
  std::optional<uint8_t> port;
  AgentChoice agent = AgentChoice::prefer_pmad;
  bool both_agents = false;
  bool follow = false;
  bool totals = false;
  bool driver = false;
  std::vector<PortPattern> target_devices;
  bool clear_errors = false;
  bool all_ports = false;

  std::optional<double> interval_s;
  std::optional<uint64_t> count;
  bool repeats() const { return interval_s || count; }

  std::string topology_cache;
  bool skip_sl = false;
  std::string hosts;
  std::optional<AgentChoice> sweep_agent;
  bool sweeps_through_pmad() const {
    return sweep_agent ? sweep_agent == AgentChoice::pmad : !hosts.empty() || qp;
  }
  std::string verdict_window;
  std::string since;
  std::string plan;
  bool csv = false;
  bool html = false;
  std::string threshold_file;
  CounterSet suppressed;
  bool no_fec = false;
  bool phy = false;
  bool no_phy = false;
  std::string vs_key_file;
  bool check = false;
  bool prometheus = false;
  std::string output;
  std::string record;
  std::optional<uint32_t> record_days;
  std::optional<uint32_t> record_megabytes;

  uint32_t window = 1;
  std::optional<double> duration_s;
  std::optional<uint32_t> qp;

  std::optional<Qpn> named_qp() const { return qp ? std::optional(Qpn{*qp}) : std::nullopt; }
  // From DEVICE[/PORT]. Throws if that contradicts -P.
  void set_local_port(const std::string& text);
};

int status_command(const Options& options);
int reload_command(const Options& options);
int doctor_command(const Options& options);
int remote_doctor_command(const Options& options);
int query_command(const Options& options);
int reset_command(const Options& options);
int watch_command(const Options& options);
int cable_command(const Options& options);
int sweep_command(const Options& options);
int bench_command(const Options& options);

}  // namespace pmad

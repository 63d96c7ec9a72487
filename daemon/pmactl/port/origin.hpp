// The local port that a subcommand sends from, and its ways onto the fabric.
#pragma once

#include "client/ibdiag_conf.hpp"
#include "client/smp_client.hpp"
#include "commands.hpp"
#include "model/port.hpp"
#include "port/key_reader.hpp"
#include "site/node_names.hpp"
#include "transport/transports.hpp"

namespace pmad {

// Enough for discovery.
struct Origin {
  enum class Needs : uint8_t { active_port, any_port };
  // Throws unless the port is as needed.
  explicit Origin(const TargetOptions& chosen, Needs needs = Needs::active_port);

  // Opened when it is first needed. Throws if it cannot be.
  SmpClient& smp();

  // Takes up the key files that have changed. Throws if a named one cannot be used at first.
  void read_keys();
  const FabricKeys& keys() const { return key_reader_.keys(); }
  // Warns if wrong keys may be why nodes did not answer, unless the last call gave the same warning.
  void warn_of_silence(const Ports& ports);

  const IbdiagConf conf;
  const TargetOptions options;  // with the defaults of `conf`
  const NodeNames node_names;
  const PortId port;
  LocalPort local;  // a Sender finds out whether it requires a GRH

 private:
  KeyReader key_reader_;
  std::vector<std::string> told_clues_;
  std::unique_ptr<Transport> smp_transport_;
  std::optional<SmpClient> smp_;
};

// For the agents and the subnet administrator.
struct Sender {
  // `open_ud` gives the UD transport, and is not called if --transport rules that out.
  Sender(Origin& origin, const OpenUd& open_ud);

  // From the subnet administrator. Empty if it does not answer.
  ServiceLevels service_levels();

  // Sends through umad from now on. False if it does already, may not, or cannot.
  bool fall_back_to_umad();

  std::unique_ptr<Transport> transport;
  Requester requester;
  Router router;

 private:
  const Origin& origin_;
};

}  // namespace pmad

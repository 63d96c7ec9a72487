// A client's two ways onto the fabric, and the port that it sends from.
#pragma once

#include <memory>

#include "client/local_port.hpp"
#include "client/probe.hpp"
#include "client/transport.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

// The host's ports that have a QP1.
std::vector<PortInfo> sending_ports();
// As -C and -P of infiniband-diags: what is left open becomes the first active InfiniBand port
// that has a QP1.
PortId choose_port(const std::string& device, std::optional<uint8_t> number);
// A multi-plane adapter has no QP0, and a second device with its port GUID that has. Any other port is its
// own.
PortId smi_port_of(const PortId& port);
LocalPort read_local_port(const PortId& port);

// Needs CAP_NET_RAW and a verbs provider.
std::unique_ptr<Transport> open_ud_transport(const PortId& port);
// Needs the umad device file. It sends one Q_Key only, and gets no replies over RoCE with IPv4.
std::unique_ptr<Transport> open_umad_transport(const PortId& port);
// The first of those two that works.
std::unique_ptr<Transport> open_transport(const PortId& port);

// For SMPs. Needs the umad device file.
std::unique_ptr<Transport> open_smp_transport(const PortId& port);

// Never throws: what stops the probe becomes the reason why the answerer is unknown.
Finding probe_port(const PortId& port, std::unique_ptr<Transport> (*open)(const PortId&));

}  // namespace pmad

#include "port/phy_support.hpp"

#include "client/phy_device.hpp"
#include "port/site_files.hpp"

namespace pmad {

std::string why_no_phy(Connection& connection, const Address& qp1, const std::string& vs_key_file) {
  if (connection.local.is_roce) return "RoCE does not serve it in band";
  const VsKeys keys = load_vs_keys(vs_key_file);
  try {
    const SmpRoute route = connection.keyed_route(qp1.path.lid);
    const auto answered = connection.smp().run(connection.smp().node_info(route));
    const NodeInfo node =
        answered ? *answered : connection.requester.run(connection.router.node_at(qp1.path.lid));
    PhyDevice device(connection.requester,
                     {qp1, vs_key_of(keys, node.port_guid), node.vendor_id, node.device_id, node.is_switch});
    return connection.requester.run(device.probe());
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace pmad

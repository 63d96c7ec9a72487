// The two questions that a client has for the subnet administrator. Each answer fits one MAD.
#pragma once

#include "mad/smp.hpp"

namespace pmad {

// The interface ID under which any subnet administrator takes a request with a GRH.
inline constexpr Guid kSubnetAdminGuid{0x0200000000000002};

Mad path_record_request(const Gid& source, const Gid& destination, PKey pkey);
// With a GRH, which the caller may drop within a subnet.
Path decode_path_record(const Mad& reply);

Mad node_record_request(Lid lid);
NodeInfo decode_node_record(const Mad& reply);

}  // namespace pmad

// The questions that a client has for the subnet administrator.
#pragma once

#include <map>

#include "mad/smp.hpp"

namespace pmad {

// The interface ID under which any subnet administrator takes a request with a GRH.
inline constexpr Guid kSubnetAdminGuid{0x0200000000000002};

// SM_Key, which makes a request trusted.
inline constexpr Field kSaKey{36 * 8, 64};

Mad subnet_admin_info_request();

Mad path_record_request(const Gid& source, const Gid& destination, PKey pkey);
Mad path_record_request(Lid source, Lid destination);
// With a GRH, which the caller may drop within a subnet.
Path decode_path_record(const Mad& reply);

// For one path to each port. Only this answer is longer than a MAD.
Mad path_table_request(const Gid& source, PKey pkey);
using ServiceLevels = std::map<Lid, uint8_t>;
// Empty if the request was refused.
ServiceLevels decode_service_levels(std::span<const uint8_t> reply);

Mad node_record_request(Lid lid);
NodeInfo decode_node_record(const Mad& reply);

}  // namespace pmad

// The two questions that a client has for the subnet administrator. Each answer fits one MAD.
#pragma once

#include "mad/address.hpp"
#include "mad/field.hpp"

namespace pmad {

Mad path_record_request(const Gid& source, const Gid& destination, PKey pkey);
// With a GRH, which the caller may drop within a subnet.
Path decode_path_record(const Mad& reply);

Mad node_record_request(Lid lid);
Guid decode_node_guid(const Mad& reply);

}  // namespace pmad

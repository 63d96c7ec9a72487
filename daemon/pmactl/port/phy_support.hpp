#pragma once

#include "port/connection.hpp"

namespace pmad {

// For `doctor TARGET`. Empty if the device at this address serves its physical layer, and else the cause.
std::string why_no_phy(Connection& connection, const Address& qp1, const std::string& vs_key_file);

}  // namespace pmad

// The parts of the memory that are stored as JSON. The readers throw with the reason.
#pragma once

#include "json/json.hpp"
#include "store/memory_database.hpp"

namespace pmad {

// All but the id, the origin, the series and the conditions.
std::string format_port_state(const StoredPort& port);
StoredPort parse_port_state(std::string_view text);
// The fields of that which a `.history` file has too.
StoredPort read_shared_fields(const Json& json);

// All but its times.
std::string format_condition(const Condition& condition);
Condition parse_condition(std::string_view text);

}  // namespace pmad

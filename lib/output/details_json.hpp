#pragma once

#include <nlohmann/json.hpp>

#include "mad/details.hpp"
#include "output/port_json.hpp"

namespace pmad {

// Keyed by perfquery's names.
inline Json details_json(const Details& details) {
  Json object = Json::object();
  for (const auto& [info, value] : details) object[info->name] = value;
  return object;
}

}  // namespace pmad

#pragma once

#include "history/rail_setup.hpp"
#include "json/fields.hpp"

namespace pmad {

// What is not available is left out.
inline Json setup_json(const RailSetup& setup) {
  Json json = Json::object();
  for (const SetupItemInfo& item : kSetupItems) {
    if (!setup[item.id].empty()) json[std::string(item.name)] = setup[item.id];
  }
  return json;
}

// Null has nothing.
inline RailSetup read_setup_json(const Json& json) {
  RailSetup setup;
  if (json.is_null()) return setup;
  for (const SetupItemInfo& item : kSetupItems) setup[item.id] = json.value(std::string(item.name), "");
  return setup;
}

}  // namespace pmad

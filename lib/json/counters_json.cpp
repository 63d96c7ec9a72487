#include "json/counters_json.hpp"

#include <nlohmann/json.hpp>

#include <string>

namespace pmad {

Json counters_json(const Readings& readings) {
  Json object = Json::object();
  for (const auto& counter : kCounters) {
    if (const auto& value = readings[counter.id]) object[std::string(counter.name)] = *value;
  }
  return object;
}

Json rates_json(const Change& change) {
  Json object = Json::object();
  for (const auto& counter : kCounters) {
    if (const auto rate = change.per_second(counter.id)) object[std::string(counter.name)] = *rate;
  }
  return object;
}

Json details_json(const Details& details) {
  Json object = Json::object();
  for (const auto& [info, value] : details) object[info->name] = value;
  return object;
}

}  // namespace pmad

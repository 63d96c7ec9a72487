#pragma once

#include "history/link.hpp"
#include "json/fields.hpp"

namespace pmad {

inline Json link_json(const Link& link) {
  return {{"state", kLinkStateNames[raw(link.state)]},
          {"rate", or_null(link.rate, std::mem_fn(&LinkRate::name))},
          {"gbps", or_null(link.rate, std::mem_fn(&LinkRate::gbps))},
          {"lid", is_unicast(link.lid) ? Json(raw(link.lid)) : Json()}};
}

inline Link read_link_json(const Json& json) {
  const Json& rate = json.at("rate");
  const Json& lid = json.at("lid");
  return {read_name<LinkState>(json.at("state"), kLinkStateNames),
          rate.is_null() ? std::nullopt : LinkRate::parse("(" + rate.get<std::string>() + ")"),
          static_cast<Lid>(lid.is_null() ? 0 : read_count(lid, 0xbfff))};
}

}  // namespace pmad

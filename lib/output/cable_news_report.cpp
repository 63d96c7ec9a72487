#include "output/cable_news_report.hpp"

#include <nlohmann/json.hpp>

#include "output/finding_json.hpp"
#include "output/phy_text.hpp"

namespace pmad {

std::string cable_news_text(const CableNews& news) {
  if (news.kind == CableNews::Kind::replaced)
    return fmt::format("cable {} was replaced by {}", news.old_serial, news.serial);
  if (news.kind == CableNews::Kind::rising) {
    return fmt::format("the raw BER of cable {} has risen from {} to {}", news.serial,
                       ber_text(news.old_raw_ber), ber_text(news.raw_ber));
  }
  std::string text = fmt::format("cable {} was moved here from {} port {}", news.serial, news.old_node,
                                 news.old_port.second);
  if (news.old_faults > 0)
    text += fmt::format(", where it had {} fault{}", news.old_faults, news.old_faults == 1 ? "" : "s");
  return text;
}

Json cable_news_json(const CableNews& news) {
  Json json{{"change", CableNews::kKindNames.at(raw(news.kind))}, {"serial", news.serial}};
  if (news.kind == CableNews::Kind::rising) {
    json["earlier_raw_ber"] = news.old_raw_ber;
    json["raw_ber"] = news.raw_ber;
    return json;
  }
  json["earlier_serial"] = name_or_null(news.old_serial);
  if (news.kind == CableNews::Kind::moved) {
    json["from"] = {{"node", news.old_node},
                    {"guid", to_string(news.old_port.first)},
                    {"port", news.old_port.second},
                    {"faults", news.old_faults}};
  }
  return json;
}

}  // namespace pmad

#pragma once

#include "health/serial_history.hpp"
#include "json/json.hpp"

namespace pmad {

// It holds other people's text.
std::string cable_news_text(const CableNews& news);
Json cable_news_json(const CableNews& news);

}  // namespace pmad

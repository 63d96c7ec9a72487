#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace pmad {

using Json = nlohmann::ordered_json;

// ASCII only, so that other people's text cannot act on a terminal; bytes that are not UTF-8 are replaced.
std::string to_text(const Json& json, int indent = -1);

}  // namespace pmad

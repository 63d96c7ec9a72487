// The JSON in a page's script element, which page/data.js describes.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <unordered_map>

#include "json/json.hpp"

namespace pmad {

// No text in it can end the script element.
std::string script_text(const Json& json);

// Gives each value a number, so that a large fabric stays a small file.
class ValueTable {
 public:
  size_t number_of(const Json& value);
  // Other people's text is made printable.
  size_t number_of_text(std::string_view text);
  std::string list() const { return '[' + list_ + ']'; }

 private:
  std::unordered_map<std::string, size_t> numbers_;
  std::string list_;
};

}  // namespace pmad

#include "page/page_data.hpp"

#include "base/text.hpp"

namespace pmad {

std::string script_text(const Json& json) {
  std::string text;
  for (const char c : to_text(json)) text += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return text;
}

size_t ValueTable::number_of(const Json& value) {
  const auto [entry, is_new] = numbers_.try_emplace(script_text(value), numbers_.size());
  if (is_new) list_.append(list_.empty() ? "" : ",").append(entry->first);
  return entry->second;
}

size_t ValueTable::number_of_text(std::string_view text) { return number_of(printable(text)); }

}  // namespace pmad

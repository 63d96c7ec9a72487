#include "site/vs_keys.hpp"

#include "base/fail.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"

namespace pmad {

VsKeys parse_vs_keys(std::string_view text, const std::string& file_name) {
  VsKeys keys;
  for_each_line(text, file_name, [&](std::string_view line, size_t) {
    const std::string_view first_word = line.substr(0, line.find_first_of(" \t"));
    const auto guid = parse_number(first_word);
    const auto key = parse_number(trimmed(line.substr(first_word.size())));
    if (!guid || !key) fail("expected a port GUID and its VS key");
    keys[Guid{*guid}] = *key;
  });
  return keys;
}

}  // namespace pmad

#include "topology/vs_keys.hpp"

#include "base/fail.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"

namespace pmad {

VsKeys parse_vs_keys(std::string_view text, const std::string& file_name) {
  VsKeys keys;
  text = without_bom(text);
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = trimmed(take_line(text));
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view first_word = line.substr(0, line.find_first_of(" \t"));
    const auto guid = parse_number(first_word);
    const auto key = parse_number(trimmed(line.substr(first_word.size())));
    if (!guid || !key) fail("{}:{}: expected a port GUID and its VS key", file_name, number);
    keys[Guid{*guid}] = *key;
  }
  return keys;
}

}  // namespace pmad

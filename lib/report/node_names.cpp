#include "report/node_names.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace pmad {

NodeNames parse_node_names(std::string_view text, const std::string& file_name) {
  NodeNames names;
  text = without_bom(text);
  for (size_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = trimmed(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    if (line.empty() || line.starts_with('#')) continue;

    const size_t gap = std::min(line.find_first_of(" \t#"), line.size());
    const auto guid = parse_number(line.substr(0, gap));
    if (!guid) {
      fail("{}:{}: expected a node GUID and a name, such as 0x0002c90300a1b2c0 \"leaf-1\"; found: {}",
           file_name, number, printable(line.substr(0, 80)));
    }
    std::string_view name = trimmed(line.substr(gap));
    name = name.starts_with('"') ? name.substr(1, name.find('"', 1) - 1)
                                 : trimmed(name.substr(0, name.find('#')));
    if (!name.empty()) names.try_emplace(Guid{*guid}, name);
  }
  return names;
}

}  // namespace pmad

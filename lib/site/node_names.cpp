#include "site/node_names.hpp"

#include "base/fail.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"

namespace pmad {

NodeNames parse_node_names(std::string_view text, const std::string& file_name) {
  NodeNames names;
  for_each_line(text, file_name, [&](std::string_view line, size_t) {
    const size_t gap = std::min(line.find_first_of(" \t#"), line.size());
    const auto guid = parse_number(line.substr(0, gap));
    if (!guid) {
      fail("expected a node GUID and a name, such as 0x0002c90300a1b2c0 \"leaf-1\"; found: {}",
           printable(line.substr(0, 80)));
    }
    std::string_view name = trimmed(line.substr(gap));
    name = name.starts_with('"') ? name.substr(1, name.find('"', 1) - 1)
                                 : trimmed(name.substr(0, name.find('#')));
    if (!name.empty()) names.try_emplace(Guid{*guid}, name);
  });
  return names;
}

}  // namespace pmad

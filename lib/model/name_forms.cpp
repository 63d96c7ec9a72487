#include "model/name_forms.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/host_ranges.hpp"

namespace pmad {

std::string without_domain(std::string name) {
  const std::string_view word = std::string_view(name).substr(0, name.find(' '));
  const size_t dot = word.find('.');
  if (dot != std::string::npos && dot + 1 < word.size() && word[dot + 1] >= 'a')
    name.erase(dot, word.size() - dot);
  return name;
}

std::string name_key(std::string_view name) {
  const bool is_plain = std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; });
  std::string key = is_plain ? std::string(trimmed(name)) : printable(trimmed(name));
  for (char& c : key) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
  key.erase(std::ranges::unique(key, [](char a, char b) { return a == ' ' && b == ' '; }).begin(), key.end());
  return key;
}

std::string node_key(std::string_view node_name) {
  return without_domain(std::string(switch_name(name_key(node_name))));
}

std::string host_key(std::string_view node_name) { return without_domain(name_key(host_of(node_name))); }

std::string name_stem(std::string_view name) {
  std::string stem = name_key(name);
  std::erase_if(stem, [](char c) { return c >= '0' && c <= '9'; });
  return stem;
}

std::string_view switch_name(std::string_view node_name) {
  if (!node_name.starts_with("MF0;") && !node_name.starts_with("mf0;")) return node_name;
  // The chips of a modular switch differ only in what follows, as in "MF0;core:CS7500/L01/U1".
  if (std::ranges::count(node_name, '/') > 1) return node_name;
  return node_name.substr(4, node_name.rfind(':') - 4);
}

std::string_view adapter_name(std::string_view node_name) {
  node_name = trimmed(node_name);
  return trimmed(node_name.substr(std::min(node_name.find_first_of(" \t"), node_name.size())));
}

bool is_nameless(std::string_view node_name) { return host_of(node_name).empty(); }

bool is_aggregation_node(std::string_view node_name) {
  constexpr std::string_view kEnding = "aggregation node";
  return node_name.size() >= kEnding.size() &&
         std::ranges::equal(node_name.substr(node_name.size() - kEnding.size()), kEnding, {},
                            [](char c) { return static_cast<char>(c | 0x20); });
}

}  // namespace pmad

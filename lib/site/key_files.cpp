#include "site/key_files.hpp"

#include "base/fail.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

std::pair<std::string_view, std::string_view> first_word_and_rest(std::string_view line) {
  line = without_comment(line);
  const std::string_view first = line.substr(0, line.find_first_of(" \t"));
  return {first, trimmed(line.substr(first.size()))};
}

// Digits after a 0 are octal to OpenSM, and were probably meant as hexadecimal.
std::optional<uint64_t> parse_guid_or_key(std::string_view text) {
  const auto number = parse_number(text);
  const bool lacks_0x = number > 0U && text[0] == '0' && !is_letter(text[1]);
  return lacks_0x ? std::nullopt : number;
}

std::pair<Guid, uint8_t> parse_cable_end(std::string_view text) {
  const size_t colon = text.find(':');
  const auto guid = parse_guid_or_key(text.substr(0, colon));
  const auto port = colon == std::string_view::npos ? std::nullopt : parse_number(text.substr(colon + 1));
  if (!guid || !port || *port > UINT8_MAX)
    fail("expected both ends of a cable, as in 0x0002c90300a1b2c1:1 0x0002c90300d4e5f0:17");
  return {Guid{*guid}, static_cast<uint8_t>(*port)};
}

}  // namespace

PortKeys parse_keys(std::string_view text, const std::string& file_name) {
  PortKeys keys;
  for_each_line(text, file_name, [&](std::string_view line, size_t) {
    const auto [first, rest] = first_word_and_rest(line);
    const auto guid = parse_guid_or_key(first);
    const auto key = parse_guid_or_key(rest);
    if (!guid || !key) fail("expected a port GUID and its key, each after 0x, with a space between");
    if (*key != 0 && keys.try_emplace(Guid{*guid}, *key).first->second != *key)
      fail("an earlier line gives this port another key");
  });
  return keys;
}

Neighbors parse_neighbors(std::string_view text, const std::string& file_name) {
  Neighbors neighbors;
  for_each_line(text, file_name, [&](std::string_view line, size_t) {
    const auto [first, rest] = first_word_and_rest(line);
    const Guid beyond = parse_cable_end(rest).first;
    if (neighbors.try_emplace(parse_cable_end(first), beyond).first->second != beyond)
      fail("an earlier line gives this port another neighbor");
  });
  return neighbors;
}

}  // namespace pmad

#include "site/host_list.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

constexpr unsigned kMostHostBits = 16;
constexpr size_t kMostHosts = size_t{4} << kMostHostBits;

// A host name needs a letter in its last label, so that a mistyped address is not looked up.
bool is_host_name(std::string_view text) {
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  const auto is_allowed = [&](char c) {
    return is_letter(c) || std::string_view("0123456789-_.").find(c) != std::string::npos;
  };
  if (text.ends_with('.')) text.remove_suffix(1);
  return text.size() <= 253 && std::ranges::all_of(text, is_allowed) &&
         std::ranges::any_of(text.substr(text.rfind('.') + 1), is_letter);
}

std::vector<std::string> hosts_in(std::string_view entry) {
  const size_t slash = entry.find('/');
  const auto address = Gid::parse(std::string(entry.substr(0, slash)));
  if (!address && slash == std::string::npos && is_host_name(entry)) return {std::string(entry)};
  const unsigned bits = address && address->is_ipv4() ? 32 : 128;
  const auto length = slash == std::string::npos ? bits : parse_number(entry.substr(slash + 1));
  if (!address || !address->is_unicast() || !length || *length > bits) {
    fail("expected one unicast address, host name or range such as 192.0.2.0/24; found: {}",
         printable(entry.substr(0, 80)));
  }
  if (bits - *length > kMostHostBits) fail("{} has more than {} addresses", entry, 1U << kMostHostBits);

  const uint64_t size = uint64_t{1} << (bits - *length);
  const uint64_t base = raw(address->guid()) & ~(size - 1);
  // The first and the last of an IPv4 range are no hosts' addresses.
  const auto edge = static_cast<uint64_t>(address->is_ipv4() && size > 2);
  std::vector<std::string> hosts;
  for (uint64_t offset = edge; offset < size - edge; ++offset) {
    hosts.push_back(to_string(Gid::from_halves(address->prefix(), Guid{base + offset})));
  }
  return hosts;
}

}  // namespace

std::vector<std::string> parse_host_list(std::string_view text, const std::string& file_name) {
  std::set<std::string> hosts;
  size_t listed = 0;
  for_each_line(text, file_name, [&](std::string_view line, size_t) {
    const std::vector<std::string> more = hosts_in(without_comment(line));
    listed += more.size();
    if (listed > kMostHosts) fail("the list has more than {} hosts", kMostHosts);
    hosts.insert(more.begin(), more.end());
  });
  if (hosts.empty()) fail("{} lists no host", file_name);
  return {hosts.begin(), hosts.end()};
}

}  // namespace pmad

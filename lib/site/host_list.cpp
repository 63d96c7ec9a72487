#include "site/host_list.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"
#include "model/host_ranges.hpp"

namespace pmad {
namespace {

constexpr unsigned kMostHostBits = 16;
constexpr size_t kMostHosts = size_t{4} << kMostHostBits;

// A host name needs a letter in its last label, so that a mistyped address is not looked up.
bool is_host_name(std::string_view text) {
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
    fail(
        "expected a unicast address, a host name, or a range such as gpu[001-004] or 192.0.2.0/24; found: {}",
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

// MPI's "gpu001 slots=8 max_slots=16" becomes "gpu001".
std::string_view without_slots(std::string_view line) {
  const size_t equals = line.find('=');
  const std::string_view head = trimmed(line.substr(0, equals));
  const size_t gap = head.find_last_of(" \t");
  if (equals == std::string::npos || gap == std::string::npos) return line;
  const std::string_view key = head.substr(gap + 1);
  return key == "slots" || key == "max_slots" || key == "max-slots" ? head.substr(0, gap) : line;
}

// MPICH's "gpu001:8" becomes "gpu001". An IPv6 address has two colons or more.
std::string_view without_process_count(std::string_view entry) {
  const size_t colon = entry.find(':');
  return colon != std::string::npos && parse_number(entry.substr(colon + 1)) ? entry.substr(0, colon) : entry;
}

// /etc/hosts also has lines for loopback, multicast and networks, such as "fe00::0 ip6-localnet".
bool is_of_a_host(const Gid& address) {
  if (!address.is_unicast()) return false;
  if (address.is_ipv4()) return address.bytes[12] != 0 && address.bytes[12] != 127;
  return address.prefix() != 0 && address.guid() != Guid{};
}

class HostFile {
 public:
  void add_line(std::string_view line) {
    line = without_slots(without_comment(line));
    const std::vector<std::string> words = expand_hosts(line, kMostHosts);
    const bool is_address_with_names = words.size() > 1 && line.find_first_of(",[") == std::string::npos &&
                                       std::all_of(words.begin() + 1, words.end(), is_host_name);
    if (const auto address = is_address_with_names ? Gid::parse(words[0]) : std::nullopt) {
      if (is_of_a_host(*address)) add_named(words[1], *address);
      return;
    }
    for (const std::string& word : words) {
      for (const std::string& host : hosts_in(without_process_count(word))) add(host, Gid::parse(host));
    }
  }

  // An address that has a name is not listed again without it.
  HostEntries hosts() && {
    for (const std::string& address : named_addresses_) hosts_.erase(address);
    return std::move(hosts_);
  }

 private:
  void add(const std::string& name, const std::optional<Gid>& address) {
    if (++listed_ > kMostHosts) fail("the list has more than {} hosts", kMostHosts);
    std::optional<Gid>& known = hosts_[name];
    if (!known) known = address;
  }

  // A name's further addresses may be other rails, so they are hosts too.
  void add_named(const std::string& name, const Gid& address) {
    const std::string text = to_string(address);
    if (const auto known = hosts_.find(name); known != hosts_.end() && known->second)
      return add(text, address);
    if (named_addresses_.insert(text).second) add(name, address);
  }

  HostEntries hosts_;
  std::set<std::string> named_addresses_;
  size_t listed_ = 0;
};

}  // namespace

HostEntries parse_host_list(std::string_view text, const std::string& file_name) {
  HostFile file;
  for_each_line(text, file_name, [&](std::string_view line, size_t) { file.add_line(line); });
  HostEntries hosts = std::move(file).hosts();
  if (hosts.empty()) fail("{} lists no host", file_name);
  return hosts;
}

}  // namespace pmad

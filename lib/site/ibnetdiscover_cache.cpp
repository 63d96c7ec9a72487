#include "site/ibnetdiscover_cache.hpp"

#include <map>

#include "base/fail.hpp"

namespace pmad {
namespace {

constexpr uint32_t kCacheMagic = 0x8fe7832b;
constexpr uint32_t kCacheVersion = 1;
constexpr uint8_t kCachedSwitch = 2;

// The cache knows a port by the port's GUID and its number.
using CacheKey = std::pair<Guid, uint8_t>;

class CacheReader {
 public:
  explicit CacheReader(std::string_view bytes) : rest_(bytes) {}

  std::span<const uint8_t> bytes(size_t count) {
    if (rest_.size() < count) fail("it ends early");
    const std::span taken(reinterpret_cast<const uint8_t*>(rest_.data()), count);
    rest_.remove_prefix(count);
    return taken;
  }

  // Little-endian.
  template <typename T>
  T number() {
    uint64_t value = 0;
    for (unsigned shift = 0; const uint8_t byte : bytes(sizeof(T))) {
      value |= uint64_t{byte} << shift;
      shift += 8;
    }
    return static_cast<T>(value);
  }

  CacheKey key() {
    const auto guid = number<Guid>();
    return {guid, number<uint8_t>()};
  }

 private:
  std::string_view rest_;
};

void read_cached_node(CacheReader& cache, std::map<CacheKey, Port>& ports) {
  const auto switch_lid = cache.number<Lid>();
  cache.bytes(1);  // LMC
  const bool port0_has_counters = cache.number<uint8_t>() != 0;
  cache.bytes(sizeof(SmpData));  // SwitchInfo
  const auto guid = cache.number<Guid>();
  const bool is_switch = cache.number<uint8_t>() == kCachedSwitch;
  cache.bytes(1);  // the number of ports
  const NodeInfo info = decode_node_info(cache.bytes(sizeof(SmpData)));
  const std::string description = decode_node_description(cache.bytes(sizeof(SmpData)));

  const auto node = std::make_shared<Node>(Node{
      guid, description, role_of(is_switch, description, info.device_id), info.device_id, info.vendor_id});
  for (auto count = cache.number<uint8_t>(); count > 0; --count) {
    const CacheKey key = cache.key();
    if (key.second == 0 && !(is_switch && port0_has_counters)) continue;
    ports[key] = {.self = {node, key.second, key.first}, .lid = is_switch ? switch_lid : Lid{}};
  }
}

void read_cached_port(CacheReader& cache, std::map<CacheKey, Port>& ports) {
  const auto port = ports.find(cache.key());
  cache.bytes(1);  // its number on a chassis
  const auto lid = cache.number<Lid>();
  cache.bytes(1 + sizeof(SmpData) + sizeof(Guid));  // LMC, PortInfo and the node's GUID
  const bool is_cabled = cache.number<uint8_t>() != 0;
  const auto far = ports.find(cache.key());
  if (port == ports.end()) return;
  if (!port->second.self.node->is_switch()) port->second.lid = lid;
  if (!is_cabled || far == ports.end()) return;
  port->second.peer = far->second.self;
  // The far end may have no record of its own.
  if (!far->second.peer) far->second.peer = port->second.self;
}

}  // namespace

Ports parse_topology_cache(std::string_view bytes, std::string_view file) try {
  CacheReader cache(bytes);
  if (cache.number<uint32_t>() != kCacheMagic) fail("it does not begin like one");
  if (const auto version = cache.number<uint32_t>(); version != kCacheVersion)
    fail("it has version {}", version);
  const auto node_count = cache.number<uint32_t>();
  const auto port_count = cache.number<uint32_t>();
  cache.bytes(sizeof(Guid) + sizeof(uint32_t));  // where discovery began, and how far it went

  std::map<CacheKey, Port> by_key;
  for (uint32_t node = 0; node < node_count; ++node) {
    read_cached_node(cache, by_key);
    if (by_key.size() > kMaxTopologyCachePorts) fail("it has more than {} ports", kMaxTopologyCachePorts);
  }
  for (uint32_t port = 0; port < port_count; ++port) read_cached_port(cache, by_key);
  Ports ports;
  while (!by_key.empty()) ports.push_back(std::move(by_key.extract(by_key.begin()).mapped()));
  sort_ports(ports);
  return ports;
} catch (const std::runtime_error& error) {
  fail("{} is not a topology cache: {}; make one with `ibnetdiscover --cache FILE`", file, error.what());
}

}  // namespace pmad

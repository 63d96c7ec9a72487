#include "client/routing.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "mad/header.hpp"

namespace pmad {
namespace {

constexpr PKey kDefaultPartition{0x7fff};
// With the default timeout, that is the 3 s that ibqueryerrors allows.
constexpr int kTimeoutsForATable = 3;

void refuse_if_unusable(const Redirect& redirect, bool by_lid) {
  if (!is_unicast(redirect.qpn)) fail("it names QP {}", redirect.qpn);
  if (by_lid && !is_unicast(redirect.lid)) fail("it names the multicast or permissive LID {}", redirect.lid);
  if (!by_lid && redirect.gid.is_zero()) fail("it names neither a LID nor a GID");
  if (!by_lid && !redirect.gid.is_unicast()) fail("it names the multicast GID {}", redirect.gid);
}

}  // namespace

bool is_node_name(const std::string& text) {
  return text.find_first_not_of("0123456789.") != std::string::npos && !parse_number(text) &&
         !Gid::parse(text);
}

Target parse_target(const std::string& text, bool is_guid) {
  const auto number = parse_number(text);
  if (is_guid) {
    if (number.value_or(0) == 0)
      fail("\"{}\" is not a port GUID, such as 0x0002c90300a1b2c1", printable(text));
    return Guid{number.value_or(0)};
  }
  if (number) {
    if (*number > UINT16_MAX || !is_unicast(static_cast<Lid>(*number))) {
      fail("{} is not a unicast LID (1 to 49151); for a port GUID, add -G", text);
    }
    return static_cast<Lid>(*number);
  }
  const auto gid = Gid::parse(text);
  if (!gid) fail("\"{}\" is not a LID, a GID or an IP address", printable(text));
  if (!gid->is_unicast()) fail("{} is not a unicast address", *gid);
  return *gid;
}

Task<Address> Router::address_of(Target target, RouteChoices choices) {
  if (local_.is_roce && !std::holds_alternative<Gid>(target)) {
    fail("{} is a RoCE port, so the target must be an IP address or a GID", local_.name);
  }
  Address address;
  address.pkey_index = pkey_index(choices.pkey);
  if (const auto* lid = std::get_if<Lid>(&target)) {
    address.path = co_await path_to_lid(*lid);
  } else if (const auto* gid = std::get_if<Gid>(&target)) {
    address = co_await address_of_gid(*gid, address.pkey_index);
  } else {
    const Gid in_subnet = Gid::from_halves(local_.gids.at(0).gid.prefix(), std::get<Guid>(target));
    address = co_await address_of_gid(in_subnet, address.pkey_index);
    address.path.has_grh = local_.requires_grh;
  }
  address.path.sl = choices.sl.value_or(address.path.sl);
  address.pm_key = pm_key_of(address.path.grh.peer.guid());
  co_return address;
}

Address Router::address_of(Lid lid, Guid guid, RouteChoices choices) const {
  Address address{.path = local_.path_to(lid, guid), .pkey_index = pkey_index(choices.pkey)};
  address.path.sl = choices.sl.value_or(0);
  address.pm_key = pm_key_of(guid);
  return address;
}

Task<Address> Router::follow(Redirect redirect, Address asked) {
  const bool by_lid = redirect.lid != Lid{} && !local_.is_roce;
  refuse_if_unusable(redirect, by_lid);
  Address address;
  address.pkey_index = local_.pkey_index(redirect.pkey);
  if (!by_lid) {
    address = co_await address_of_gid(redirect.gid, address.pkey_index);
  } else if (asked.path.has_grh && asked.path.grh.peer == redirect.gid) {
    // The same port, which may be reachable only with a GRH. Beyond a router, its LID means nothing here.
    address.path = asked.path;
    if (redirect.gid.prefix() == asked.path.grh.local.prefix()) address.path.lid = redirect.lid;
  } else if (asked.path.has_grh && asked.path.lid == redirect.lid && redirect.gid.is_zero()) {
    address.path = asked.path;
  } else {
    address.path = co_await path_to_lid(redirect.lid);
  }
  // On RoCE an agent may have copied the SL from a completion, where some providers put other things.
  address.path.sl = local_.is_roce ? asked.path.sl : redirect.sl;
  address.path.grh.traffic_class = redirect.traffic_class;
  address.path.grh.flow_label = redirect.flow_label;
  address.qpn = redirect.qpn;
  address.qkey = redirect.qkey;
  // Within one LMC range, two switches can have LIDs that look like one port's.
  const bool stays = address.path.lid == asked.path.lid && is_same_port(asked.path, address.path);
  address.pm_key = stays ? asked.pm_key : 0;
  co_return address;
}

Task<NodeInfo> Router::node_at(Lid lid) {
  auto question = ask_subnet_admin(node_record_request(lid), fmt::format("node at LID {}", lid));
  co_return decode_node_record(co_await question);
}

Task<std::optional<uint8_t>> Router::service_level_between(Lid source, Lid destination) {
  Mad request = path_record_request(source, destination);
  put(request, kSaKey, sa_key_);
  Exchange exchange(requester_, request, subnet_admin());
  const auto reply = co_await exchange;
  if (!reply || status_of(*reply) != Status::ok) co_return std::nullopt;
  co_return decode_path_record(*reply).sl;
}

ServiceLevels Router::service_levels(Transport& umad, std::optional<PKey> pkey) {
  const auto ask = [&](Mad request, Duration timeout) {
    put(request, kSaKey, sa_key_);
    put(request, header::kTid, requester_.new_id());
    return umad.ask_for_table(request, subnet_admin(), timeout);
  };
  // A host without a subnet manager refuses a Get at once, but stays silent on a GetTable.
  const std::vector<uint8_t> info = ask(subnet_admin_info_request(), requester_.timeout());
  if (info.empty() || get<Status>(info, header::kStatus) == Status::bad_attribute) return {};
  const Mad request = path_table_request(local_.gids.at(0).gid, local_.pkeys.at(pkey_index(pkey)));
  return decode_service_levels(ask(request, kTimeoutsForATable * requester_.timeout()));
}

uint64_t Router::pm_key_of(Guid port) const {
  return pm_keys_ == nullptr || port == Guid{} ? 0 : key_of(pm_keys_->entries, port);
}

std::string Router::pm_key_clue(const Address& silent) const {
  if (pm_keys_ == nullptr) return "";
  if (silent.pm_key != 0) return "; its PM key may be out of date";
  if (!pm_keys_->entries.empty()) return "; it may need a PM key, and none is known for that address";
  return pm_keys_->is_forbidden ? "; it may need a PM key, and this user may not read the file of those" : "";
}

bool Router::is_same_port(const Path& a, const Path& b) const {
  if (local_.is_roce) return a.grh.peer == b.grh.peer;
  if (a.has_grh && b.has_grh && a.grh.peer.prefix() != b.grh.peer.prefix()) return false;
  return with_path_bits(a.lid, local_.lmc, 0) == with_path_bits(b.lid, local_.lmc, 0);
}

Task<Path> Router::path_to_lid(Lid lid) {
  if (lid == local_.lid) co_return local_.path_to(lid, local_.gids.at(0).gid.guid());
  if (!local_.requires_grh) co_return Path{.lid = lid};
  const NodeInfo node = co_await node_at(lid);
  co_return local_.path_to(lid, node.port_guid);
}

Task<Address> Router::address_of_gid(Gid gid, uint16_t pkey_index) {
  Address address;
  if (local_.is_roce) {
    address = local_.roce_address(gid);
  } else {
    if (gid.is_ipv4())
      fail("{} is an InfiniBand port and cannot reach {}; name a RoCE port with -C", local_.name, gid);
    auto question =
        ask_subnet_admin(path_record_request(local_.gids.at(0).gid, gid, local_.pkeys.at(pkey_index)),
                         fmt::format("path to {}", gid));
    address.path = decode_path_record(co_await question);
    if (!is_unicast(address.path.lid)) fail("the path to {} leads to LID {}", gid, address.path.lid);
  }
  address.pkey_index = pkey_index;
  co_return address;
}

Address Router::subnet_admin() const {
  return address_of(local_.sm_lid, kSubnetAdminGuid, {.sl = local_.sm_sl});
}

Task<Mad> Router::ask_subnet_admin(Mad request, std::string subject) {
  put(request, kSaKey, sa_key_);
  Exchange exchange(requester_, request, subnet_admin());
  const auto reply = co_await exchange;
  if (!reply)
    fail("the subnet manager at LID {} did not answer when asked for the {}", local_.sm_lid, subject);
  if (status_of(*reply) != Status::ok)
    fail("the subnet manager at LID {} knows no {}", local_.sm_lid, subject);
  co_return *reply;
}

uint16_t Router::pkey_index(std::optional<PKey> chosen) const {
  if (chosen) return local_.pkey_index(*chosen);
  return index_of_partition(local_.pkeys, kDefaultPartition).value_or(0);
}

}  // namespace pmad

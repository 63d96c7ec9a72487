// From what a user typed, or what a redirect names, to an address that this port can send to.
#pragma once

#include <variant>

#include "client/local_port.hpp"
#include "client/requester.hpp"
#include "mad/class_port_info.hpp"
#include "mad/port_keys.hpp"
#include "mad/subnet_admin.hpp"

namespace pmad {

using Target = std::variant<Lid, Guid, Gid>;

// Neither a number nor an address, and so perhaps a node's name.
bool is_node_name(const std::string& text);
Target parse_target(const std::string& text, bool is_guid);

struct RouteChoices {
  std::optional<uint8_t> sl;
  std::optional<PKey> pkey;
};

class Router {
 public:
  Router(Requester& requester, const LocalPort& local, uint64_t sa_key = 0,
         const KeyFile<PortKeys>* pm_keys = nullptr)
      : requester_(requester), local_(local), sa_key_(sa_key), pm_keys_(pm_keys) {}

  // The target's QP1. It has the port's PM key, unless the target is only a LID.
  Task<Address> address_of(Target target, RouteChoices choices);
  // The same for a port whose LID and GUID are both known.
  Address address_of(Lid lid, Guid guid, RouteChoices choices) const;
  // Where a redirect that came from `asked` leads. Throws if it must not be followed. Another port gets no PM
  // key.
  Task<Address> follow(Redirect redirect, Address asked);
  // By asking the subnet administrator.
  Task<NodeInfo> node_at(Lid lid);
  // Empty if it knows no such path, or does not answer.
  Task<std::optional<uint8_t>> service_level_between(Lid source, Lid destination);
  // Of the paths from here to every port of the partition. Empty if no subnet administrator answers.
  ServiceLevels service_levels(Transport& umad, std::optional<PKey> pkey);

  // What to add to the news that an agent is silent. Empty where the files give no reason to suspect a key.
  std::string pm_key_clue(const Address& silent) const;

  bool is_same_port(const Path& a, const Path& b) const;
  Requester& requester() const { return requester_; }
  const LocalPort& local() const { return local_; }

 private:
  Task<Path> path_to_lid(Lid lid);
  Task<Address> address_of_gid(Gid gid, uint16_t pkey_index);
  uint64_t pm_key_of(Guid port) const;
  Address subnet_admin() const;
  Task<Mad> ask_subnet_admin(Mad request, std::string subject);
  uint16_t pkey_index(std::optional<PKey> chosen = {}) const;

  Requester& requester_;
  const LocalPort& local_;
  uint64_t sa_key_;
  const KeyFile<PortKeys>* pm_keys_;
};

}  // namespace pmad

#include "agent/claim_store.hpp"

#include <algorithm>

#include "agent/systemd_store.hpp"

namespace pmad {

void ClaimStore::inherit(std::string name, Fd fd) {
  claims_.with([&](Claims& all) { all[std::move(name)] = std::make_shared<Claim>(std::move(fd)); });
}

std::shared_ptr<const Claim> ClaimStore::find(const PortInfo& port) {
  release({});  // the number of a removed device's file is soon given to another
  return claims_.with([&](const Claims& all) {
    const auto kept = all.find(name_for(port));
    return kept != all.end() ? kept->second : nullptr;
  });
}

void ClaimStore::keep(const PortInfo& port, std::shared_ptr<const Claim> claim) {
  claims_.with([&](Claims& all) {
    store_in_systemd(name_for(port), claim->fd());
    all[name_for(port)] = std::move(claim);
  });
}

void ClaimStore::release(std::span<const PortInfo> unwanted) {
  claims_.with([&](Claims& all) {
    std::erase_if(all, [&](const auto& entry) {
      const auto& [name, claim] = entry;
      const bool goes = std::ranges::count(unwanted, name, name_for) != 0 || claim->device_was_removed();
      if (goes) remove_from_systemd(name);
      return goes;
    });
  });
}

}  // namespace pmad

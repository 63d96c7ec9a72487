#include "netdev/dcb.hpp"

#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

#include <algorithm>

#include "netdev/netlink.hpp"

namespace pmad {

std::optional<DcbFacts> read_dcb(const std::string& interface) {
  Netlink route(NETLINK_ROUTE);
  mnl_attr_put_strz(route.begin(RTM_GETDCB, dcbmsg{.cmd = DCB_CMD_IEEE_GET}), DCB_ATTR_IFNAME,
                    interface.c_str());
  const Attributes ieee = route.ask("DCB").value_or(Attributes())[DCB_ATTR_IEEE];
  const auto pfc = ieee[DCB_ATTR_IEEE_PFC].as<ieee_pfc>();
  if (!pfc) return std::nullopt;
  DcbFacts facts{.pfc_mask = pfc->pfc_en};
  for (size_t priority = 0; priority < kPriorities; ++priority)
    facts.pauses.at(priority) = {std::span(pfc->indications)[priority], std::span(pfc->requests)[priority]};
  // mlx5 has such entries exactly while it trusts DSCP.
  facts.trusts_dscp =
      std::ranges::any_of(ieee[DCB_ATTR_IEEE_APP_TABLE].all(DCB_ATTR_IEEE_APP), [](const Attributes& entry) {
        return entry.as<dcb_app>().value_or(dcb_app{}).selector == IEEE_8021QAZ_APP_SEL_DSCP;
      });
  return facts;
}

}  // namespace pmad

#include "netdev/ethtool.hpp"

#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>

#include "netdev/dcb.hpp"
#include "netdev/statistics.hpp"

namespace pmad {
namespace {

// Every ethtool request has its header under this type.
constexpr uint16_t kRequestHeader = ETHTOOL_A_FEC_HEADER;
constexpr uint8_t kModuleAddress = 0x50;

// By ethtool_link_ext_state.
constexpr auto kExtendedStates = std::to_array<std::string_view>(
    {"negotiation failed", "training failed", "the ends do not match", "bad signal integrity", kNoCable,
     "unsupported or faulty cable", "unreadable module", "calibration failed", "power budget exceeded",
     "overheated", "the module is not ready"});
static_assert(kExtendedStates[ETHTOOL_LINK_EXT_STATE_NO_CABLE] == kNoCable);

std::string_view fec_mode_name(uint32_t link_mode) {
  switch (link_mode) {
    case ETHTOOL_LINK_MODE_FEC_NONE_BIT: return "off";
    case ETHTOOL_LINK_MODE_FEC_RS_BIT: return "RS";
    case ETHTOOL_LINK_MODE_FEC_BASER_BIT: return "BaseR";
    case ETHTOOL_LINK_MODE_FEC_LLRS_BIT: return "LLRS";
    default: return "";
  }
}

}  // namespace

Ethtool::Ethtool(std::string interface) : interface_(std::move(interface)) {
  mnl_attr_put_strz(generic_.begin(GENL_ID_CTRL, genlmsghdr{CTRL_CMD_GETFAMILY, 1}), CTRL_ATTR_FAMILY_NAME,
                    ETHTOOL_GENL_NAME);
  if (const auto reply = generic_.ask("ethtool's family"))
    family_ = (*reply)[CTRL_ATTR_FAMILY_ID].as<uint16_t>();
}

// Without the family, the kernel refuses the request as one that it does not know.
nlmsghdr* Ethtool::begin(uint8_t command, uint32_t flags) {
  nlmsghdr* request =
      generic_.begin(family_.value_or(GENL_MAX_ID), genlmsghdr{command, ETHTOOL_GENL_VERSION});
  nlattr* header = mnl_attr_nest_start(request, kRequestHeader);
  mnl_attr_put_strz(request, ETHTOOL_A_HEADER_DEV_NAME, interface_.c_str());
  mnl_attr_put_u32(request, ETHTOOL_A_HEADER_FLAGS, flags | ETHTOOL_FLAG_COMPACT_BITSETS);
  mnl_attr_nest_end(request, header);
  return request;
}

Attributes Ethtool::ask(uint8_t command, uint32_t flags, const char* what) {
  begin(command, flags);
  return generic_.ask(what).value_or(Attributes());
}

// Each count is a list that has the total first, and then the lanes.
FecFacts Ethtool::fec() {
  const Attributes reply = ask(ETHTOOL_MSG_FEC_GET, ETHTOOL_FLAG_STATS, "FEC");
  const Attributes counts = reply[ETHTOOL_A_FEC_STATS];
  return {fec_mode_name(reply[ETHTOOL_A_FEC_ACTIVE].as<uint32_t>().value_or(0)),
          counts[ETHTOOL_A_FEC_STAT_CORR_BITS].as<uint64_t>(),
          counts[ETHTOOL_A_FEC_STAT_UNCORR].as<uint64_t>()};
}

PauseCounts Ethtool::global_pauses() {
  const Attributes counts =
      ask(ETHTOOL_MSG_PAUSE_GET, ETHTOOL_FLAG_STATS, "global pause")[ETHTOOL_A_PAUSE_STATS];
  return {counts[ETHTOOL_A_PAUSE_STAT_RX_FRAMES].as<uint64_t>(),
          counts[ETHTOOL_A_PAUSE_STAT_TX_FRAMES].as<uint64_t>()};
}

// The statistics come first, because mlx5 gives DCB the pause counts that it last read for them.
InterfaceFacts Ethtool::facts(bool (*is_wanted)(std::string_view)) {
  return {read_statistics(generic_.fd(), interface_, is_wanted), fec(), global_pauses(),
          read_dcb(interface_)};
}

std::string_view Ethtool::down_reason() {
  const auto state =
      ask(ETHTOOL_MSG_LINKSTATE_GET, 0, "the link's state")[ETHTOOL_A_LINKSTATE_EXT_STATE].as<uint8_t>();
  return state && *state < kExtendedStates.size() ? kExtendedStates.at(*state) : "";
}

std::optional<std::vector<uint8_t>> Ethtool::module_memory(ModuleBytes bytes) {
  nlmsghdr* request = begin(ETHTOOL_MSG_MODULE_EEPROM_GET);
  mnl_attr_put_u32(request, ETHTOOL_A_MODULE_EEPROM_OFFSET, bytes.offset);
  mnl_attr_put_u32(request, ETHTOOL_A_MODULE_EEPROM_LENGTH, bytes.length);
  mnl_attr_put_u8(request, ETHTOOL_A_MODULE_EEPROM_PAGE, bytes.page);
  mnl_attr_put_u8(request, ETHTOOL_A_MODULE_EEPROM_I2C_ADDRESS, kModuleAddress);
  const auto reply = generic_.ask("the module's memory cannot be read");
  if (!reply) return std::nullopt;
  const auto data = (*reply)[ETHTOOL_A_MODULE_EEPROM_DATA].bytes();
  return std::vector(data.begin(), data.end());
}

}  // namespace pmad

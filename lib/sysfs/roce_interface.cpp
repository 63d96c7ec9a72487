#include "sysfs/roce_interface.hpp"

#include <algorithm>
#include <sstream>

#include "base/text.hpp"
#include "counters/table.hpp"
#include "netdev/driver_names.hpp"
#include "netdev/ethtool.hpp"
#include "sysfs/gid_table.hpp"

namespace pmad {
namespace {

constexpr uint64_t kLacpDistributing = 0x20;

// "3,4", or "off".
std::string priorities_text(uint8_t mask) {
  std::vector<int> priorities;
  for (int priority = 0; priority < kPriorities; ++priority) {
    if ((mask >> priority & 1) != 0) priorities.push_back(priority);
  }
  return priorities.empty() ? "off" : fmt::to_string(fmt::join(priorities, ","));
}

// A bond has the value of each member where they differ.
void add_value(std::string& setting, std::string_view value) {
  if (!value.empty() && setting != value) setting.append(setting.empty() ? "" : "/").append(value);
}

}  // namespace

RoceInterface::RoceInterface(const PortId& port, InterfaceFolders folders)
    : port_(port),
      folders_(std::move(folders)),
      name_file_(port.folder(folders_.devices) / "gid_attrs/ndevs/0") {
  const std::string driver = driver_of(folders_.devices / port.device / "device");
  counts_bad_frames_ = driver == "mlx4_core" || driver == "mlx5_core";
}

std::string RoceInterface::name() const {
  return read_attribute(port_.folder(folders_.devices) / "gid_attrs/ndevs/0");
}

std::vector<std::string> RoceInterface::members_of(const std::string& interface) const {
  std::istringstream names(read_attribute(folders_.interfaces / interface / "bonding/slaves"));
  std::vector<std::string> members{std::istream_iterator<std::string>(names), {}};
  std::ranges::sort(members);
  return members;
}

std::vector<std::string> RoceInterface::cabled_interfaces() const {
  const std::string own = name();
  std::vector<std::string> members = members_of(own);
  return members.empty() && !own.empty() ? std::vector{own} : members;
}

void RoceInterface::follow(const std::string& interface) {
  if (std::exchange(interface_, interface) == interface) return;
  carrier_losses_ = AttributeFile(folders_.interfaces / interface / "carrier_down_count");
  bad_frames_ = AttributeFile(folders_.interfaces / interface / "statistics/rx_crc_errors");
  read_again_at_ = kLongAgo;
}

// A text that differs after any change of a link. Every physical link-down also takes the carrier away.
std::string RoceInterface::link_changes(const Observation& seen) const {
  std::string changes =
      fmt::format("{} {}", raw(seen.link.value_or(Link{}).state), seen.carrier_losses.value_or(0));
  for (const std::string& member : members_)
    changes.append(" ").append(read_attribute(folders_.interfaces / member / "carrier_changes"));
  return changes;
}

void RoceInterface::add_to(Observation& seen, Time now, bool wants_reading, bool keep_files_open) {
  follow(name_file_.read(keep_files_open));
  if (interface_.empty()) return;
  seen.carrier_losses = parse_number(carrier_losses_.read(keep_files_open));
  const std::string changes = link_changes(seen);
  if (std::exchange(link_changes_, changes) != changes || wants_reading || now >= read_again_at_) {
    try {
      seen.ethernet = read();
      read_again_at_ = now + kEthernetPeriod;
    } catch (const std::system_error& error) {
      seen.ethernet_failure = fmt::format("{} ({})", interface_, error.what());
      physical_link_downs_.reset();
      read_again_at_ = kLongAgo;
    }
  }
  seen.physical_link_downs = physical_link_downs_;
  if (counts_bad_frames_) add_bad_frames(seen, keep_files_open);
}

EthernetReading RoceInterface::read() {
  EthernetReading reading;
  members_ = members_of(interface_);
  physical_link_downs_.reset();
  if (members_.empty()) add_interface(interface_, false, reading);
  for (const std::string& member : members_) add_interface(member, true, reading);
  add_ecn_counts(reading);
  reading.setup[SetupItem::mtu] = read_attribute(folders_.interfaces / interface_ / "mtu");
  add_gid_table(port_.folder(folders_.devices), folders_.interfaces / interface_, reading);
  return reading;
}

void RoceInterface::add_interface(const std::string& interface, bool is_member, EthernetReading& reading) {
  const fs::path folder = folders_.interfaces / interface;
  Ethtool ethtool(interface);
  const InterfaceFacts facts = ethtool.facts(may_be_counted);
  add_counts(facts, is_member ? interface : "", reading.counts);
  if (facts.dcb) {
    add_value(reading.setup[SetupItem::pfc], priorities_text(facts.dcb->pfc_mask));
    add_value(reading.setup[SetupItem::trust], facts.dcb->trusts_dscp ? "DSCP" : "PCP");
  }
  // The file cannot be read while the interface is switched off.
  const std::string carrier = read_attribute(folder / "carrier");
  std::string down_reason;
  if (carrier == "1") {
    add_value(reading.setup[SetupItem::fec], facts.fec.mode);
  } else {
    down_reason = carrier.empty() ? "switched off" : ethtool.down_reason();
  }
  const std::optional<uint64_t> downs = physical_link_downs(facts.statistics);
  if (!is_member) {
    physical_link_downs_ = downs;
    reading.down_reason = down_reason;
    return;
  }
  if (const auto count = downs ? downs : parse_number(read_attribute(folder / "carrier_down_count")))
    reading.counts[EthernetCounter{kMemberLinkDowns, {}, interface}.name()] = *count;
  BondMember& member = reading.members[interface];
  const auto lacp = parse_number(read_attribute(folder / "bonding_slave/ad_actor_oper_port_state"));
  if (carrier != "1") {
    member = {BondMember::State::down, down_reason};
  } else if (lacp && (*lacp & kLacpDistributing) == 0) {
    member = {BondMember::State::unused, "LACP has left it out"};
  }
}

void RoceInterface::add_ecn_counts(EthernetReading& reading) const {
  const fs::path folder = port_.folder(folders_.counters) / "hw_counters";
  NameSet unreadable;
  const std::vector<std::string> files = list_folder(folder);
  for (const auto& [file, measure] : kEcnFiles) {
    if (!std::ranges::binary_search(files, file)) continue;
    const auto count = parse_number(read_attribute(folder / file));
    if (!count) unreadable.emplace(measure);
    uint64_t& sum = reading.counts[std::string(measure)];
    sum = saturating_add(sum, count.value_or(0));
  }
  for (const std::string& measure : unreadable) reading.counts.erase(measure);
}

// mlx5 shows the InfiniBand port counters on Ethernet too, but they are not known to count there.
void RoceInterface::add_bad_frames(Observation& seen, bool keep_files_open) {
  const std::string receive_errors(kCounters[kRcvErrors].name);
  seen.totals.erase(receive_errors);
  std::erase_if(seen.unreadable,
                [](const std::string& counter) { return find_counter(counter).has_value(); });
  if (const auto bad_frames = parse_number(bad_frames_.read(keep_files_open))) {
    seen.totals[receive_errors] = *bad_frames;
    seen.hides_errors = false;
  }
}

}  // namespace pmad

#include "sysfs/gid_table.hpp"

#include "mad/ids.hpp"

namespace pmad {
namespace {

// A table has hundreds of entries, each a file, and the kernel fills the lowest free one.
constexpr size_t kGidsRead = 32;

struct GidEntry {
  size_t index = 0;
  Gid gid;
  bool is_v2 = false;
  std::string interface;

  std::string_view family() const {
    if (gid.is_link_local()) return "link-local";
    return gid.is_ipv4() ? "IPv4" : "IPv6";
  }
};

// The entries of containers come and go, and are left out.
std::vector<GidEntry> read_own_gids(const fs::path& port_folder, const fs::path& interface) {
  const std::string own = interface.filename();
  std::vector<GidEntry> entries;
  for (size_t index = 0; index < kGidsRead; ++index) {
    const std::string number = std::to_string(index);
    const Gid gid = Gid::parse(read_attribute(port_folder / "gids" / number)).value_or(Gid{});
    if (gid.is_zero()) continue;
    std::string name = read_attribute(port_folder / "gid_attrs/ndevs" / number);
    if (name != own && !is_there(interface / ("upper_" + name))) continue;
    entries.push_back(
        {index, gid, read_attribute(port_folder / "gid_attrs/types" / number) == "RoCE v2", std::move(name)});
  }
  return entries;
}

// The index that a job would be given for this family.
std::string first_index(const std::vector<GidEntry>& entries, std::string_view family) {
  std::string found = "none";
  for (const GidEntry& entry : entries) {
    if (entry.family() != family) continue;
    if (entry.is_v2) return std::to_string(entry.index);
    if (found == "none") found = fmt::format("{} (v1)", entry.index);
  }
  return found;
}

}  // namespace

void add_gid_table(const fs::path& port_folder, const fs::path& interface, EthernetReading& reading) {
  const std::vector<GidEntry> entries = read_own_gids(port_folder, interface);
  std::vector<std::string> table;
  for (const GidEntry& entry : entries) {
    const std::string_view version = entry.is_v2 ? "v2" : "v1";
    table.push_back(fmt::format("{} {} {}", entry.index, version, entry.family()));
    if (!entry.gid.is_link_local())
      reading.gid_indexes[fmt::format("{} {} {}", version, entry.gid, entry.interface)] = entry.index;
  }
  reading.setup[SetupItem::gids] = fmt::to_string(fmt::join(table, ", "));
  reading.setup[SetupItem::ipv4_gid] = first_index(entries, "IPv4");
  reading.setup[SetupItem::ipv6_gid] = first_index(entries, "IPv6");
}

}  // namespace pmad

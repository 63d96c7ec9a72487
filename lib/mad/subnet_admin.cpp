#include "mad/subnet_admin.hpp"

#include "mad/header.hpp"

namespace pmad {
namespace {

constexpr unsigned kFirstRecordAt = 56;
constexpr Field in_record(unsigned offset, unsigned width) { return {(kFirstRecordAt * 8) + offset, width}; }

constexpr uint8_t kSaVersion = 2;
constexpr Method kGetTable{0x12};
constexpr Field kRecordWords{44 * 8, 16};  // of 8 bytes
constexpr Field kComponentMask{48 * 8, 64};

constexpr uint16_t kPathRecord = 0x35;
constexpr Field kDestinationGid = in_record(64, 64);
constexpr Field kSourceGid = in_record(192, 64);
constexpr Field kDestinationLid = in_record(320, 16);
constexpr Field kSourceLid = in_record(336, 16);
constexpr Field kPathFlowLabel = in_record(356, 20);
constexpr Field kPathTrafficClass = in_record(384, 8);
constexpr Field kReversible = in_record(392, 1);
constexpr Field kPathCount = in_record(393, 7);
constexpr Field kPKey = in_record(400, 16);
constexpr Field kSl = in_record(428, 4);
constexpr size_t kPathRecordSize = 64;
// SGID, Reversible, NumbPath and P_Key.
constexpr uint64_t kPathComponents = (1 << 3) | (1 << 11) | (1 << 12) | (1 << 13);
constexpr uint64_t kDestinationGidComponent = 1 << 2;
constexpr uint64_t kBothLidComponents = (1 << 4) | (1 << 5);

constexpr uint16_t kNodeRecord = 0x11;
constexpr Field kNodeLid = in_record(0, 16);
constexpr size_t kNodeInfoAt = 60;
constexpr uint64_t kNodeComponents = 1 << 0;  // LID

Mad record_request(uint16_t attribute, uint64_t components) {
  Mad mad = make_request(Method::get, Attribute{}, MadClass::subnet_admin);
  put(mad, header::kClassVersion, kSaVersion);
  put(mad, header::kAttribute, attribute);
  put(mad, kComponentMask, components);
  return mad;
}

void put_gid(Mad& mad, Field first_half, const Gid& gid) {
  put(mad, first_half, gid.prefix());
  put(mad, first_half.nth(1), gid.guid());
}

Gid get_gid(const Mad& mad, Field first_half) {
  return Gid::from_halves(get(mad, first_half), get<Guid>(mad, first_half.nth(1)));
}

Mad path_request(const Gid& source, PKey pkey, uint64_t more_components) {
  Mad mad = record_request(kPathRecord, kPathComponents | more_components);
  put_gid(mad, kSourceGid, source);
  put(mad, kReversible, 1);
  put(mad, kPathCount, 1);
  put(mad, kPKey, pkey);
  return mad;
}

}  // namespace

Mad subnet_admin_info_request() { return record_request(raw(Attribute::class_port_info), 0); }

Mad path_record_request(const Gid& source, const Gid& destination, PKey pkey) {
  Mad mad = path_request(source, pkey, kDestinationGidComponent);
  put_gid(mad, kDestinationGid, destination);
  return mad;
}

Mad path_record_request(Lid source, Lid destination) {
  Mad mad = record_request(kPathRecord, kBothLidComponents);
  put(mad, kSourceLid, source);
  put(mad, kDestinationLid, destination);
  return mad;
}

Mad path_table_request(const Gid& source, PKey pkey) {
  Mad mad = path_request(source, pkey, 0);
  put(mad, header::kMethod, kGetTable);
  return mad;
}

ServiceLevels decode_service_levels(std::span<const uint8_t> reply) {
  ServiceLevels levels;
  if (reply.size() < kFirstRecordAt || get(reply, header::kStatus) != 0) return levels;
  const size_t record_size = 8 * get(reply, kRecordWords);
  if (record_size < kPathRecordSize) return levels;
  // Each step moves the next record to where the first one was.
  for (; reply.size() >= kFirstRecordAt + record_size; reply = reply.subspan(record_size))
    levels[get<Lid>(reply, kDestinationLid)] = get<uint8_t>(reply, kSl);
  return levels;
}

Path decode_path_record(const Mad& reply) {
  return {.lid = get<Lid>(reply, kDestinationLid),
          .sl = get<uint8_t>(reply, kSl),
          .has_grh = true,
          .grh = {.peer = get_gid(reply, kDestinationGid),
                  .local = get_gid(reply, kSourceGid),
                  .flow_label = get<uint32_t>(reply, kPathFlowLabel),
                  .traffic_class = get<uint8_t>(reply, kPathTrafficClass)}};
}

Mad node_record_request(Lid lid) {
  Mad mad = record_request(kNodeRecord, kNodeComponents);
  put(mad, kNodeLid, lid);
  return mad;
}

NodeInfo decode_node_record(const Mad& reply) {
  return decode_node_info(std::span(reply).subspan(kNodeInfoAt));
}

}  // namespace pmad

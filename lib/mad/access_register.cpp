#include "mad/access_register.hpp"

#include <algorithm>

namespace pmad {
namespace {

constexpr MadClass kNvidiaClass{0x0a};
constexpr Attribute kGeneralInfo{0x0017};
constexpr Attribute kAccessRegisterGmp{0x0051};
constexpr size_t kRegisterStart = 36;
constexpr Status kUnsupportedRegister{0x14};
constexpr SmpAttribute kAccessRegisterSmp{0xff52};
constexpr size_t kRegisterStartInSmp = 84;
constexpr Field kVsKey{24 * 8, 64};
constexpr Field kServesRegisters{(160 * 8) + 11, 1};  // bit 20 of the word

// A request sets nothing but the first two words of a register.
struct RegisterAddress {
  std::string_view name;
  uint16_t id = 0;
  uint32_t word0 = 0;
  uint32_t word1 = 0;
  Field plane;  // in the register
};

constexpr Field kLocalPortField{8, 8};
constexpr Field kPlaneInWord0{20, 4};
constexpr Field kPlaneInWord1{52, 4};

// In the order of PhyQuestion. Bit 31 of PPCNT's second word would clear its counters, even in a Get.
constexpr auto kRegisterAddresses = std::to_array<RegisterAddress>({
    {"GeneralInfo"},
    {"PCAM", 0x507f},
    {"PLIB", 0x500a},
    {"PPCR", 0x504c},
    {"MCIA", 0x9014},
    {"PMLP", 0x5002, 0, 0, kPlaneInWord0},
    {"PDDR", 0x5031, 0, 0, kPlaneInWord0},
    {"PDDR", 0x5031, 0, 1, kPlaneInWord0},
    {"PDDR", 0x5031, 0, 3, kPlaneInWord0},
    {"PDDR", 0x5031, 0, 3 | (1U << 29), kPlaneInWord0},
    {"PDDR", 0x5031, 0, 6, kPlaneInWord0},
    {"PPCNT", 0x5008, 0x16, 0, kPlaneInWord1},
    {"PPCNT", 0x5008, 0x22, 0, kPlaneInWord1},
    {"PPCNT", 0x5008, 0x23, 0, kPlaneInWord1},
    {"PPHCR", 0x503e, 0, 0, {24, 4}},
});
static_assert(kRegisterAddresses.size() == raw(PhyQuestion::histogram_bins) + 1);

void put_address(std::span<uint8_t> data, PhyQuestion question, uint8_t local_port, uint8_t plane) {
  const RegisterAddress& address = kRegisterAddresses.at(raw(question));
  put(data, {0, 32}, address.word0);
  put(data, {32, 32}, address.word1);
  // PCAM is about the whole device, and has another field where the others have the port.
  if (question != PhyQuestion::features) put(data, kLocalPortField, local_port);
  if (address.plane.exists()) put(data, address.plane, plane);
}

// An operation TLV and the head of a register TLV come before the register.
Mad read_by_smp(const SmpAccess& access, PhyQuestion question) {
  constexpr Field kOperation{64 * 8, 32};
  constexpr uint32_t kReadOfRegisterClass = 0x0101;
  const bool is_short = question == PhyQuestion::port_number || question == PhyQuestion::planes;
  const size_t words = (is_short ? 16 : kBytesInSmp) / 4;
  Mad mad = smp_request(access.route, kAccessRegisterSmp, 0, access.m_key);
  put(mad, header::kMethod, Method::set);
  put(mad, kOperation, (1U << 27) | (4U << 16));
  put(mad, kOperation.nth(1),
      (uint32_t{kRegisterAddresses.at(raw(question)).id} << 16) | kReadOfRegisterClass);
  put(mad, kOperation.nth(4), (3U << 27) | ((words + 1) << 16));
  return mad;
}

// The TLV has codes of its own.
Status status_of_operation(uint8_t code) {
  switch (code) {
    case 4: return kUnsupportedRegister;
    case 5:
    case 6: return Status::bad_attribute;
    case 7: return Status::bad_field;
    default: return static_cast<Status>(code << 8);
  }
}

}  // namespace

Mad phy_request(PhyQuestion question, uint8_t local_port, uint64_t vs_key, uint8_t plane) {
  const bool is_register = question != PhyQuestion::general_info;
  Mad mad = make_request(Method::get, is_register ? kAccessRegisterGmp : kGeneralInfo, kNvidiaClass);
  put(mad, kVsKey, vs_key);
  if (!is_register) return mad;

  put(mad, header::kModifier, kRegisterAddresses.at(raw(question)).id);
  put_address(std::span(mad).subspan(kRegisterStart), question, local_port, plane);
  return mad;
}

std::string_view register_name(PhyQuestion question) { return kRegisterAddresses.at(raw(question)).name; }

bool reads_module(PhyQuestion question) {
  return question == PhyQuestion::module_dbm || question == PhyQuestion::module_uw ||
         question == PhyQuestion::module_memory;
}

bool means_unsupported(Status status) {
  return status == Status::bad_version || status == Status::bad_method || status == Status::bad_attribute ||
         status == kUnsupportedRegister;
}

bool announces_registers(const Mad& reply) { return get<bool>(reply, kServesRegisters); }

// Newer devices have wider fields for the version, and older ones leave those zero.
Firmware decode_firmware(const Mad& reply) {
  constexpr Field kNarrowVersion{65 * 8, 8};
  constexpr Field kWideVersion{100 * 8, 32};
  const Field major = get(reply, kWideVersion) != 0 ? kWideVersion : kNarrowVersion;
  if (get(reply, major) == 0) return {};
  const auto psid = std::span(reply).subspan(80, 16);
  return {fmt::format("{}.{}.{}", get(reply, major), get(reply, major.nth(1)), get(reply, major.nth(2))),
          {psid.begin(), std::ranges::find(psid, 0)}};
}

Mad phy_smp_request(const SmpAccess& access, PhyQuestion question, uint8_t local_port, uint8_t plane) {
  Mad mad = read_by_smp(access, question);
  put_address(std::span(mad).subspan(kRegisterStartInSmp), question, local_port, plane);
  return mad;
}

Mad module_memory_request(const SmpAccess& access, uint8_t module, ModuleBytes bytes) {
  constexpr uint32_t kI2cAddress = 0x50;
  constexpr Field kFirstWord{kRegisterStartInSmp * 8, 32};
  Mad mad = read_by_smp(access, PhyQuestion::module_memory);
  put(mad, kFirstWord, uint32_t{module} << 16);
  put(mad, kFirstWord.nth(1), (kI2cAddress << 24) | (uint32_t{bytes.page} << 16) | bytes.offset);
  put(mad, kFirstWord.nth(2), bytes.length);
  return mad;
}

Status register_status(const Mad& reply) {
  if (class_of(reply) != kDirectedSmp) return status_of(reply);
  const auto status = get<Status>(reply, {33, 15});  // without the direction
  return status != Status::ok ? status : status_of_operation(get<uint8_t>(reply, {(66 * 8) + 1, 7}));
}

RegisterData register_in(const Mad& reply) {
  RegisterData data{};
  const bool is_smp = class_of(reply) == kDirectedSmp;
  std::copy_n(reply.begin() + (is_smp ? kRegisterStartInSmp : kRegisterStart),
              is_smp ? kBytesInSmp : data.size(), data.begin());
  return data;
}

}  // namespace pmad

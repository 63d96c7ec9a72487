#include "mad/module_memory.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"

namespace pmad {
namespace {

constexpr unsigned kMemoryInMcia = 0x10;
constexpr unsigned kModulePageStart = 8;
constexpr bool kIsPower = true;

// Part, serial number, temperature, voltage, Rx power and Tx power, and then the alarms of those four.
using ModuleLayout = std::array<ModulePiece, 10>;
constexpr size_t kPiecesOfCopper = 2;
constexpr size_t kPiecesWithoutPages = 4;

constexpr ModuleLayout kSff8636{{{{0, 168, 16}, 0x24},
                                 {{0, 196, 16}, 0x3c},
                                 {{0, 22, 2}, 0x4c},
                                 {{0, 26, 2}, 0x4e},
                                 {{0, 34, 8}, 0x50, kIsPower},
                                 {{0, 50, 8}, 0x60, kIsPower},
                                 {{3, 128, 4}, 0x80},
                                 {{3, 144, 4}, 0x84},
                                 {{3, 176, 4}, 0x88, kIsPower},
                                 {{3, 192, 4}, 0x8c, kIsPower}}};

constexpr ModuleLayout kCmis{{{{0, 148, 16}, 0x24},
                              {{0, 166, 16}, 0x3c},
                              {{0, 14, 2}, 0x4c},
                              {{0, 16, 2}, 0x4e},
                              {{0x11, 186, 16}, 0x50, kIsPower},
                              {{0x11, 154, 16}, 0x60, kIsPower},
                              {{2, 128, 4}, 0x80},
                              {{2, 136, 4}, 0x84},
                              {{2, 192, 4}, 0x88, kIsPower},
                              {{2, 176, 4}, 0x8c, kIsPower}}};

uint8_t cable_type_in(const RegisterData& page) {
  return get<uint8_t>(page, {(kModulePageStart + 4) * 8, 4});
}
uint8_t form_in(const RegisterData& page) { return page[kModulePageStart + 6]; }
// QSFP-DD, QSFP with CMIS, and OSFP.
bool has_cmis(const RegisterData& page) { return form_in(page) >= 6 && form_in(page) <= 8; }

// As PDDR numbers the types of cable.
constexpr uint8_t kActiveCable = 1;
constexpr uint8_t kOpticalModule = 2;
constexpr uint8_t kCopperCable = 3;
constexpr uint8_t kUpperPage = 128;

// For the module's identifier, as SFF-8024 has it. The result is PDDR's number.
uint8_t form_of(uint8_t identifier) {
  switch (identifier) {
    case 0x11: return 0;
    case 0x0c:
    case 0x0d: return 1;
    case 0x18: return 6;
    case 0x1e: return 7;
    case 0x19: return 8;
    case 0x03: fail("it is an SFP module, and only SFF-8636 and CMIS are read");
    case 0x00:
    case 0xff: fail("the module's memory is blank");
    default: fail("the module's memory has the unknown identifier {:#04x}", identifier);
  }
}

std::vector<uint8_t> read_whole(const ReadModuleMemory& read, ModuleBytes wanted) {
  std::vector<uint8_t> bytes = read(wanted);
  if (bytes.size() < wanted.length)
    fail("the module's memory is cut short at byte {} of page {}", wanted.offset + bytes.size(), wanted.page);
  return bytes;
}

// Fills in the type, the length and the vendor, from the upper half of page 0.
void add_identity(const ReadModuleMemory& read, RegisterData& page) {
  const bool is_cmis = has_cmis(page);
  const std::vector<uint8_t> upper = read_whole(read, {0, kUpperPage, 96});
  const auto byte = [&](unsigned address) { return upper[address - kUpperPage]; };
  const unsigned checksum = is_cmis ? 222 : 191;
  if (std::accumulate(upper.begin(), upper.begin() + (checksum - kUpperPage), 0) % 256 != byte(checksum))
    fail("the module's memory is damaged: its checksum is wrong");
  // An optical cable that cannot be taken off its ends has the connector 0x23.
  uint8_t type = byte(is_cmis ? 203 : 130) == 0x23 ? kActiveCable : kOpticalModule;
  const int technology = is_cmis ? byte(212) : byte(147) >> 4;
  if (technology >= 0x0a && technology <= 0x0f) type = technology <= 0x0b ? kCopperCable : kActiveCable;
  page[kModulePageStart + 4] = static_cast<uint8_t>(type << 4);
  if (type != kOpticalModule) page[kModulePageStart + 5] = byte(is_cmis ? 202 : 146);
  std::copy_n(upper.begin() + ((is_cmis ? 129 : 148) - kUpperPage), 16,
              page.begin() + kModulePageStart + 0x14);
}

void require_plausible(const std::optional<Monitor>& monitor, double least, double most,
                       std::string_view unit) {
  if (monitor && (monitor->value < least || monitor->value > most))
    fail("the module's memory makes no sense: it reads {:.3g} {}", monitor->value, unit);
}

}  // namespace

bool has_known_memory(const RegisterData& page) {
  return cable_type_in(page) >= kActiveCable && cable_type_in(page) <= kCopperCable &&
         (form_in(page) <= 1 || has_cmis(page));
}

std::span<const ModulePiece> module_pieces(const RegisterData& page, const RegisterData& paging) {
  const std::span<const ModulePiece> pieces = has_cmis(page) ? kCmis : kSff8636;
  if (cable_type_in(page) == kCopperCable) return pieces.first(kPiecesOfCopper);
  if ((paging[kMemoryInMcia] & (has_cmis(page) ? 0x80 : 0x04)) == 0) return pieces;
  // Without pages, a CMIS module has no monitors at all.
  return pieces.first(has_cmis(page) ? kPiecesOfCopper : kPiecesWithoutPages);
}

uint8_t module_status(const RegisterData& mcia) { return mcia[3]; }

void add_piece(const ModulePiece& piece, const RegisterData& mcia, RegisterData& page) {
  for (unsigned byte = 0; byte < piece.from.length; byte += 2) {
    const uint64_t value = get(mcia, {(kMemoryInMcia + byte) * 8, 16});
    put(page, {(kModulePageStart + piece.to + byte) * 8, 16}, piece.is_power ? (value + 5) / 10 : value);
  }
}

CableModule read_cable_module(const ReadModuleMemory& read) {
  const auto as_mcia = [&](ModuleBytes wanted) {
    RegisterData mcia{};
    std::copy_n(read_whole(read, wanted).begin(), wanted.length, mcia.begin() + kMemoryInMcia);
    return mcia;
  };
  RegisterData page{};
  page[kModulePageStart + 6] = form_of(read_whole(read, {0, 0, 1}).front());
  const RegisterData paging = as_mcia(kModulePaging);
  if (!has_cmis(page) && (paging[kMemoryInMcia] & 1) != 0)
    fail("the module says that its data are not ready");
  add_identity(read, page);
  for (const ModulePiece& piece : module_pieces(page, paging)) add_piece(piece, as_mcia(piece.from), page);

  std::vector<uint8_t> lanes(has_cmis(page) ? 8 : 4);
  std::iota(lanes.begin(), lanes.end(), 0);
  CableModule cable = decode_cable_module(page, PowerUnit::microwatts, {.rx = lanes, .tx = lanes});
  require_plausible(cable.celsius, -60, 125, "C");
  require_plausible(cable.volts, 1, 5, "V");
  return cable;
}

}  // namespace pmad

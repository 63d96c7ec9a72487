#include "harness/phy_firmware.hpp"

#include <algorithm>
#include <cmath>

namespace lab {
namespace {

using Spec = nlohmann::json;
using RegisterBytes = std::span<uint8_t>;

constexpr uint16_t kBusyStatus = 0x01;
constexpr uint16_t kNoSuchAttribute = 0x0c;
constexpr uint16_t kNoSuchRegister = 0x14;
constexpr uint16_t kBadParameter = 0x1c;

const Spec& default_device() {
  static const Spec spec{{"switch", false},
                         {"behaviour", "answers"},  // or silent, busy, refuses, no_registers
                         {"vs_key", 0},
                         {"refused_register", 0},
                         {"refusal", kNoSuchRegister},
                         {"before_hdr", false},
                         {"whole_dbm", false},  // it ignores the request for microwatts
                         {"clock_runs", true},
                         {"psid", "MT_0000000223"},
                         {"firmware", {20, 39, 1002}},
                         {"ports", Spec::object()}};
  return spec;
}

const Spec& default_port() {
  static const Spec spec = Spec::parse(R"json({
    "state": 3, "speed_bit": 6, "lanes": 4, "fec": 7, "seconds": 7200, "gbps": 212.5,
    "raw_ber": 1e-8, "effective_ber": 0, "symbol_ber": 0, "resent_share": 0, "worst_bin": 3,
    "type": 1, "form": 0, "length": 20, "vendor": "Mellanox", "part": "MFS1S00-H020V", "serial": "MT0000",
    "celsius": 54, "celsius_alarms": [-5, 75], "volts": 3.28, "volts_alarms": [2.97, 3.63],
    "first_lane": 0, "mapped_lanes": 4, "module_seconds": 0, "module_hangs": false,
    "uncorrectable_blocks": 0, "planes": [], "flat_memory": false, "i2c_status": 0,
    "rx_uw": [1544, 1500, 1450, 1400], "rx_alarms": [91, 3981],
    "tx_uw": [1300, 1310, 1320, 1330], "tx_alarms": [200, 3981],
    "blame": 0, "reason": 0, "far_reason": 0, "code": 0, "message": "No issue was observed"})json");
  return spec;
}

// One object's keys, and the defaults for those that it lacks.
struct Settings {
  const Spec& own;
  const Spec& defaults;

  const Spec& operator[](const char* key) const { return own.contains(key) ? own.at(key) : defaults.at(key); }
  double real(const char* key) const { return (*this)[key].get<double>(); }
  uint64_t whole(const char* key) const { return (*this)[key].get<uint64_t>(); }
  bool is(const char* key) const { return (*this)[key].get<bool>(); }
};

void poke_text(RegisterBytes page, size_t at, size_t length, std::string text, char padding) {
  text.resize(length, padding);
  std::ranges::copy(text, page.subspan(at).begin());
}

void poke_signed(RegisterBytes page, size_t at, double value) {
  poke(page, at, 2, static_cast<uint16_t>(std::lround(value)));
}

void poke_count(RegisterBytes page, size_t at, double count) {
  poke(page, at, 8, static_cast<uint64_t>(std::fmod(std::round(count), 0x1p64)));
}

// One digit and a power of ten, where 15E-255 means no errors.
void poke_ber(RegisterBytes page, size_t at, double ber) {
  const double magnitude = ber > 0 ? -std::floor(std::log10(ber) + 1e-9) : 255;
  poke(page, at + 2, 1, static_cast<uint8_t>(magnitude));
  poke(page, at + 3, 1, ber > 0 ? std::lround(ber * std::pow(10, magnitude)) : 15);
}

void fill_module(RegisterBytes page, const Settings& port, bool in_microwatts) {
  poke(page, 4, 3, (port.whole("type") << 20) | (port.whole("length") << 8) | port.whole("form"));
  if (port.whole("type") == 4) return;
  poke_text(page, 0x14, 16, port["vendor"], ' ');
  poke_text(page, 0x24, 16, port["part"], ' ');
  poke_text(page, 0x3c, 16, port["serial"], ' ');
  if (port.whole("type") == 3) return;

  const auto put_alarms = [&](size_t at, const char* key, const auto& scale) {
    poke_signed(page, at, scale(port[key].at(1)));
    poke_signed(page, at + 2, scale(port[key].at(0)));
  };
  const auto power = [&](double uw) {
    return in_microwatts ? uw : 10 * std::log10(std::max(uw, 0.1) / 1000);
  };
  poke_signed(page, 0x4c, port.real("celsius") * 256);
  poke_signed(page, 0x4e, port.real("volts") * 10000);
  put_alarms(0x80, "celsius_alarms", [](double celsius) { return celsius * 256; });
  put_alarms(0x84, "volts_alarms", [](double volts) { return volts * 10000; });
  put_alarms(0x88, "rx_alarms", power);
  put_alarms(0x8c, "tx_alarms", power);
  for (size_t lane = 0; lane < 8; ++lane) {
    const size_t own = lane - port.whole("first_lane");
    const bool is_own = own < port.whole("lanes");
    poke_signed(page, 0x50 + (2 * lane), power(is_own ? port["rx_uw"].at(own).get<double>() : 0));
    poke_signed(page, 0x60 + (2 * lane), power(is_own ? port["tx_uw"].at(own).get<double>() : 0));
  }
}

// MCIA. The module's memory has the layout of CMIS in an OSFP or QSFP-DD, and else that of SFF-8636.
void fill_mcia(RegisterBytes reg, const Settings& port) {
  const bool is_cmis = port.whole("form") >= 6;
  const bool is_flat = port.whole("type") == 3 || port.is("flat_memory");
  const unsigned page = reg[5];
  poke(reg, 3, 1, port.whole("type") == 4 ? 3 : port.whole("i2c_status"));
  if (reg[4] != 0x50 || (is_flat && page != 0)) poke(reg, 3, 1, 9);
  if (reg[3] != 0) return;

  std::map<unsigned, Packet> pages;
  const auto in = [&](unsigned number) -> Packet& { return pages.try_emplace(number, 256).first->second; };
  if (is_flat) in(0)[2] = is_cmis ? 0x80 : 0x04;
  poke_text(in(0), is_cmis ? 148 : 168, 16, port["part"], ' ');
  poke_text(in(0), is_cmis ? 166 : 196, 16, port["serial"], ' ');
  poke_signed(in(0), is_cmis ? 14 : 22, port.real("celsius") * 256);
  poke_signed(in(0), is_cmis ? 16 : 26, port.real("volts") * 10000);
  const auto put_row = [&](unsigned number, size_t at, const char* key, double scale) {
    for (const Spec& value : port[key])
      poke_signed(in(number), std::exchange(at, at + 2), value.get<double>() * scale);
  };
  const size_t first = 2 * port.whole("first_lane");
  put_row(is_cmis ? 0x11 : 0, (is_cmis ? 186 : 34) + first, "rx_uw", 10);
  put_row(is_cmis ? 0x11 : 0, (is_cmis ? 154 : 50) + first, "tx_uw", 10);
  const auto put_alarms = [&](size_t in_cmis, size_t in_sff, const char* key, double scale) {
    const RegisterBytes alarms =
        is_cmis ? std::span(in(2)).subspan(in_cmis) : std::span(in(3)).subspan(in_sff);
    poke_signed(alarms, 0, port[key].at(1).get<double>() * scale);
    poke_signed(alarms, 2, port[key].at(0).get<double>() * scale);
  };
  put_alarms(128, 128, "celsius_alarms", 256);
  put_alarms(136, 144, "volts_alarms", 10000);
  put_alarms(192, 176, "rx_alarms", 10);
  put_alarms(176, 192, "tx_alarms", 10);
  const auto length = std::min<size_t>(reg[11], 256 - reg[7]);
  std::ranges::copy(std::span(in(page)).subspan(reg[7], length), reg.begin() + 0x10);
}

void fill_pddr(RegisterBytes reg, const Settings& device, const Settings& port) {
  const RegisterBytes page = reg.subspan(8);
  if (reg[7] == 0) {
    poke(page, 1, 1, 0x10);  // InfiniBand
    poke(page, 4, 1, port.whole("state"));
    poke(page, 0x14, 4, (port.whole("lanes") << 16) | (uint64_t{1} << port.whole("speed_bit")));
    poke(page, 0x1c, 2, port.whole("fec"));
  } else if (reg[7] == 1) {
    poke(page, 6, 2, port.whole("code"));
    poke_text(page, 0x0c, 236, port["message"], '\0');
  } else if (reg[7] == 3) {
    fill_module(page, port, (reg[4] & 0x60) == 0x20 && !device.is("whole_dbm"));
  } else if (reg[7] == 6) {
    poke(page, 0, 4, port.whole("blame"));
    poke(page, 4, 4, port.whole("reason"));
    poke(page, 8, 4, port.whole("far_reason"));
  }
}

void fill_ppcnt(RegisterBytes reg, const Settings& device, const Settings& port, double running) {
  const RegisterBytes page = reg.subspan(8);
  const double seconds = port.real("seconds") + (device.is("clock_runs") ? running : 0);
  const double bits = seconds * port.real("gbps") * 1e9;
  const double codewords = bits / 5440;
  const unsigned group = reg[3] & 0x3fU;
  if (group == 0x16) {
    poke_count(page, 0, seconds * 1000);
    poke_count(page, 0x08, bits);
    poke_count(page, 0x10, bits * port.real(device.is("before_hdr") ? "effective_ber" : "symbol_ber"));
    poke_count(page, 0x18, bits * port.real("raw_ber"));
    // Lane n has n + 1 shares of the errors, so that no two lanes can be mistaken.
    const double lanes = port.real("lanes");
    const double share = bits * port.real("raw_ber") / (lanes * (lanes + 1) / 2);
    for (size_t lane = 0; lane < port.whole("lanes"); ++lane)
      poke_count(page, 0x20 + (8 * lane), share * static_cast<double>(lane + 1));
    poke_ber(page, 0x60, port.real("raw_ber"));
    poke_ber(page, 0x64, port.real("effective_ber"));
    if (device.is("before_hdr")) return;
    poke_ber(page, 0x68, port.real("symbol_ber"));
    poke_count(page, 0x7c, bits * port.real("effective_ber"));
  } else if (group == 0x22) {
    poke_count(page, 0x00, codewords);
    poke_count(page, 0x18, codewords);
    poke_count(page, 0x20, codewords * port.real("resent_share"));
  } else if (group == 0x23) {
    for (size_t bin = 0; bin <= port.whole("worst_bin"); ++bin)
      poke_count(page, 8 * bin, std::ceil(codewords / std::pow(4, bin)));
  }
}

// An adapter has local port 1 alone. A switch uses its odd ones, in the reverse order of their InfiniBand
// numbers. 0 if it has no such port.
unsigned ib_port_of(const Settings& device, unsigned local_port) {
  if (!device.is("switch")) return local_port == 1 ? 1 : 0;
  return local_port % 2 == 1 && local_port < 80 ? 40 - (local_port / 2) : 0;
}

Settings port_of(const Settings& device, unsigned number) {
  const auto own = device["ports"].find(std::to_string(number));
  return {own == device["ports"].end() ? default_port() : *own, default_port()};
}

// A port without planes ignores the index. Each of `planes` has the keys of a port.
Settings plane_of(const Settings& port, RegisterBytes reg, uint64_t id) {
  size_t index = 0;
  if (id == 0x5002 || id == 0x5031) index = reg[2] & 0x0fU;
  if (id == 0x5008) index = reg[6] & 0x0fU;
  if (id == 0x503e) index = reg[3] >> 4U;
  if (index == 0 || index > port["planes"].size()) return port;
  return {port["planes"].at(index - 1), default_port()};
}

// The port whose module page is asked for. Empty for any other request.
std::optional<Settings> module_asked_for(const Packet& asked, const Settings& device) {
  if (attribute_of(asked) != 0x51 || peek(asked, 20, 4) != 0x5031 || asked[43] != 3) return std::nullopt;
  return port_of(device, ib_port_of(device, asked[37]));
}

// Returns the status.
uint16_t fill_register(RegisterBytes reg, uint64_t id, const Settings& device, double running) {
  if (id == device.whole("refused_register")) return device["refusal"];
  const unsigned number = ib_port_of(device, reg[1]);
  const bool names_port = id == 0x500a || id == 0x5002 || id == 0x5031 || id == 0x5008 || id == 0x503e;
  if (names_port && number == 0) return kBadParameter;
  const Settings whole_port = port_of(device, number);
  const Settings port = plane_of(whole_port, reg, id);
  if (names_port) std::ranges::fill(reg.subspan(8), 0);

  switch (id) {
    case 0x507f:  // PCAM
      poke(reg, 0x30, 8, 1 | (1ULL << 43) | (device.is("before_hdr") ? 0 : (1ULL << 51) | (1ULL << 54)));
      break;
    case 0x500a: poke(reg, 2, 2, number); break;                          // PLIB
    case 0x504c: poke(reg, 0x0f, 1, whole_port["planes"].size()); break;  // PPCR
    case 0x5002:  // PMLP, with one lane number for both directions
      poke(reg, 3, 1, port.whole("mapped_lanes"));
      for (size_t lane = 0; lane < port.whole("mapped_lanes"); ++lane)
        poke(reg, 4 + (4 * lane), 4, ((port.whole("first_lane") + lane) << 16) | (number - 1));
      break;
    case 0x9014: fill_mcia(reg, port_of(device, reg[1] + 1)); break;
    case 0x5031: fill_pddr(reg, device, port); break;
    case 0x5008: fill_ppcnt(reg, device, port, running); break;
    case 0x503e:  // PPHCR
      poke(reg, 0, 1, 0x10);
      poke(reg, 5, 1, 16);
      for (uint64_t bin = 0; bin < 16; ++bin) poke(reg, 0x10 + (4 * bin), 4, (bin << 16) | bin);
      break;
    // Only mstlink asks for the rest.
    case 0x5006:                                  // PAOS: enabled and up
    case 0x5012: poke(reg, 2, 2, 0x0101); break;  // PMAOS: enabled and plugged
    case 0x5027: poke(reg, 0, 1, 3); break;       // SLTP: 16 nm
    case 0x5004:                                  // PTYS
      for (const size_t at : {0x10, 0x1c, 0x28})
        poke(reg, at, 4, (port.whole("lanes") << 16) | (uint64_t{1} << port.whole("speed_bit")));
      break;
    default: break;
  }
  return 0;
}

// AccessRegisterGMP, in which the register begins at byte 36 and comes back in blocks.
uint16_t serve_block(Packet& mad, const Settings& device, double running) {
  constexpr size_t kBlock = 220;
  Packet reg(mad.begin() + 36, mad.end());
  reg.resize(16 * kBlock);
  const uint16_t status = fill_register(reg, peek(mad, 20, 4), device, running);
  std::ranges::copy(std::span(reg).subspan((peek(mad, 32, 2) % 16) * kBlock, kBlock), mad.begin() + 36);
  return status;
}

// The older form, with an operation TLV at `start`, which mstlink uses for short registers. In an SMP it
// is the only one.
void serve_tlv(Packet& mad, size_t start, size_t room, const Settings& device, double running) {
  const RegisterBytes carried = std::span(mad).subspan(start + 20, room);
  Packet reg(carried.begin(), carried.end());
  reg.resize(1024);
  const uint16_t status = fill_register(reg, peek(mad, start + 4, 2), device, running);
  if (status != 0) mad[start + 2] = status == kNoSuchRegister ? 4 : 7;
  mad[start + 6] |= 0x80;
  std::ranges::copy(std::span(reg).first(room), carried.begin());
}

// A read of PPCNT can clear it.
bool only_reads(const Packet& asked) {
  const uint64_t attribute = attribute_of(asked);
  if (asked[1] == 0x81) return attribute == 0xff52 && asked[70] == 1 && peek(asked, 68, 2) != 0x5008;
  const bool clears = attribute == 0x51 && peek(asked, 20, 4) == 0x5008 && (asked[40] & 0x80) != 0;
  return asked[3] == kGet && (attribute == 0x17 || attribute == 0x51) && !clears;
}

// PortExtendedSpeedsCounters, which ibsim lacks. The count stands where each of its two layouts has it.
Packet serve_fec_counters(Packet mad, const Settings& device) {
  const uint64_t blocks = port_of(device, mad[65]).whole("uncorrectable_blocks");
  poke(mad, 64 + 92, 4, blocks);
  poke(mad, 64 + 144, 4, blocks);
  mad[3] = kGetResp;
  poke(mad, 6, 2, 0);
  return mad;
}

void serve_general_info(Packet& mad, const Settings& device) {
  poke(mad, 160, 4, device["behaviour"] == "no_registers" ? 0 : 1U << 20);
  poke_text(mad, 80, 16, device["psid"], 0);
  for (size_t part = 0; part < 3; ++part) poke(mad, 100 + (4 * part), 4, device["firmware"].at(part));
}

Packet as_reply(Packet mad, uint16_t status) {
  const bool is_directed = mad[1] == 0x81;
  mad[3] = kGetResp;
  poke(mad, 4, 2, is_directed ? status | 0x8000U : status);
  return mad;
}

}  // namespace

// As much of a Quantum's configuration space as mstlink needs to know the chip and to use its mailbox.
void PhyFirmware::access_config_space(Packet& mad) {
  constexpr uint32_t kMailbox = 0x200000;
  constexpr uint32_t kSemaphore = 0xa68f8;
  config_space_[0xf0014] = 0x24d;
  config_space_[0x100000] = (1U << 24) | kMailbox;
  const auto first = static_cast<uint32_t>((peek(mad, 20, 1) << 16) | peek(mad, 22, 2));
  for (uint32_t word = 0; word < std::min(mad[21] & 0x3fU, 56U); ++word) {
    const uint32_t address = first + (4 * word);
    uint32_t& value = config_space_[address];
    if (mad[3] == kSet) value = static_cast<uint32_t>(peek(mad, 32 + (4 * word), 4));
    poke(mad, 32 + (4 * word), 4, value);
    if (mad[3] == kGet && address == kSemaphore) value = 1;
    if (address == kMailbox + 0x3fc && (value & 1) != 0) {
      value &= ~1U;
      config_space_[kMailbox] = 0x20000000;
    }
  }
}

double PhyFirmware::finishes_at(const Packet& asked, uint16_t lid, double seconds) {
  const auto own = devices.find(std::to_string(lid));
  if (own == devices.end()) return seconds;
  const auto port = module_asked_for(asked, {*own, default_device()});
  return busy_until_[lid] = std::max(busy_until_[lid], seconds) + (port ? port->real("module_seconds") : 0);
}

std::optional<Packet> PhyFirmware::answer(const Packet& asked, uint16_t lid, double seconds) {
  const uint64_t attribute = attribute_of(asked);
  const auto own = devices.find(std::to_string(lid));
  if (own != devices.end() && asked[1] == 0x04 && attribute == 0x1f)
    return serve_fec_counters(asked, {*own, default_device()});
  const bool is_directed = asked[1] == 0x81;
  // On ibsim it stands in a subnet manager's place, and so says in SMInfo that it is not active.
  if (asked[1] != 0x0a && asked[3] == kGet && attribute == 0x20) return as_reply(asked, 0);
  if (!only_reads(asked)) ++harmful_requests;

  if (own == devices.end()) return std::nullopt;
  const Settings device{*own, default_device()};
  const Spec& behaviour = device["behaviour"];
  if (behaviour == "silent" || (!is_directed && peek(asked, 24, 8) != device.whole("vs_key")))
    return std::nullopt;
  if (const auto port = module_asked_for(asked, device); port && port->is("module_hangs"))
    return std::nullopt;

  Packet reply = asked;
  uint16_t status = 0;
  if (behaviour == "busy" || behaviour == "refuses") {
    status = behaviour == "busy" ? kBusyStatus : kNoSuchAttribute;
  } else if (attribute == 0x17) {
    serve_general_info(reply, device);
  } else if (attribute == 0x51) {
    status = serve_block(reply, device, seconds);
  } else if (attribute == 0x50) {
    access_config_space(reply);
  } else if (attribute == 0xff52) {
    asked[1] == 0x0a ? serve_tlv(reply, 32, 204, device, seconds) : serve_tlv(reply, 64, 44, device, seconds);
  } else {
    status = kNoSuchAttribute;
  }
  return as_reply(std::move(reply), status);
}

}  // namespace lab

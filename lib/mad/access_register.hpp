// NVIDIA's vendor class and SMP, through which a device's firmware serves its registers. They are only ever
// read.
#pragma once

#include "mad/smp.hpp"

namespace pmad {

// All that is ever asked. The names after each are the register and its page or group.
enum class PhyQuestion : uint8_t {
  general_info,    // no register: whether the device serves registers at all
  features,        // PCAM
  port_number,     // PLIB
  planes,          // PPCR
  module_memory,   // MCIA
  lanes,           // PMLP
  operation,       // PDDR 0
  diagnosis,       // PDDR 1
  module_dbm,      // PDDR 3
  module_uw,       // the same, with power in microwatts
  last_down,       // PDDR 6
  bit_errors,      // PPCNT 0x16
  retransmission,  // PPCNT 0x22
  histogram,       // PPCNT 0x23
  histogram_bins,  // PPHCR
};

// The first block of a register, which holds every field that is used.
using RegisterData = std::array<uint8_t, 220>;

// Builds every request of this class. `local_port` is the chip's number for the port. Plane 0 is all of the
// port.
Mad phy_request(PhyQuestion question, uint8_t local_port, uint64_t vs_key, uint8_t plane = 0);
// Such as "PPCNT".
std::string_view register_name(PhyQuestion question);
// The firmware has to fetch the answer from the module.
bool reads_module(PhyQuestion question);

// The device has no such class, method, attribute or register.
bool means_unsupported(Status status);
// From the reply to general_info.
bool announces_registers(const Mad& reply);

// Also from GeneralInfo.
struct Firmware {
  std::string version;  // empty if it is not known
  std::string psid;     // the board; other people's text
};
Firmware decode_firmware(const Mad& reply);

// A port that is not active takes only SMPs by directed route, which hold so much of a register.
inline constexpr size_t kBytesInSmp = 44;

struct SmpAccess {
  DirectedRoute route;
  uint64_t m_key = 0;
};

// A part of one half of a page of a module's memory. MCIA reads at most 28 bytes.
struct ModuleBytes {
  uint8_t page = 0;
  uint8_t offset = 0;
  uint8_t length = 0;
};

// These are Sets, as mstflint's are, and the operation inside is a read.
Mad phy_smp_request(const SmpAccess& access, PhyQuestion question, uint8_t local_port, uint8_t plane);
Mad module_memory_request(const SmpAccess& access, uint8_t module, ModuleBytes bytes);  // MCIA

// Of a reply in either form. What an SMP does not hold of the register is zero.
Status register_status(const Mad& reply);
RegisterData register_in(const Mad& reply);

}  // namespace pmad

// Makes up PDDR's module page from the module's own memory: the part that an SMP cannot hold, or on Ethernet
// all of it. The layouts are those of SFF-8636 and CMIS.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "mad/access_register.hpp"
#include "mad/phy_registers.hpp"

namespace pmad {

struct ModulePiece {
  ModuleBytes from;
  uint8_t to = 0;         // the byte in the module page
  bool is_power = false;  // the module counts tenths of a microwatt, and the page whole ones
};

// The byte that says whether the module has pages.
inline constexpr ModuleBytes kModulePaging{0, 2, 1};

// Whether the module, of which `page` has the first bytes, has one of these layouts.
bool has_known_memory(const RegisterData& page);
// `paging` is MCIA with kModulePaging. Values come before their alarms, so a reading that stops early shows
// no false ones. None of them is a flag that reading would clear.
std::span<const ModulePiece> module_pieces(const RegisterData& page, const RegisterData& paging);

// 0 if the module answered.
uint8_t module_status(const RegisterData& mcia);
void add_piece(const ModulePiece& piece, const RegisterData& mcia, RegisterData& page);

// The result may be short.
using ReadModuleMemory = std::function<std::vector<uint8_t>(ModuleBytes)>;

// With all of the module's lanes. Throws std::runtime_error for memory that is cut short or makes no sense.
CableModule read_cable_module(const ReadModuleMemory& read);

}  // namespace pmad

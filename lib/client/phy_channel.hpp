// Asks one device's firmware for its registers, and keeps the cause of what it did not give.
#pragma once

#include <string>

#include "client/requester.hpp"
#include "mad/access_register.hpp"

namespace pmad {

struct PhyTarget {
  Address address;
  uint64_t vs_key = 0;
  uint32_t vendor_id = 0;
  uint16_t device_id = 0;
  bool is_switch = false;
  uint8_t plane = 0;                // of an adapter's port, from 1; 0 for all of it
  std::optional<SmpAccess> by_smp;  // in place of the vendor's class
};

// Why something was not read.
struct PhyGap {
  std::string cause;        // empty if there is no gap
  bool is_failure = false;  // the device may well have what was asked for
};

// A caller awaits each task before it starts the next.
class PhyChannel {
 public:
  PhyChannel(Requester& requester, PhyTarget target) : requester_(requester), target_(std::move(target)) {}

  const PhyTarget& target() const { return target_; }
  void move_to(const PhyTarget& port) { target_ = port; }
  Time now() const { return requester_.now(); }

  // Finds out, once, whether the device serves its registers. If it does not, it is asked no more.
  Task<bool> open();
  Task<std::optional<RegisterData>> read(PhyQuestion question, uint8_t local_port);
  // Only by SMP.
  Task<std::optional<RegisterData>> read(uint8_t module, ModuleBytes bytes);

  // Keeps the first gap. A later gap replaces it only if the later one is a failure and the first is not.
  void note(PhyGap gap);
  // The gap since the last call, or why the device is asked no more.
  PhyGap take_gap();

 private:
  Task<std::optional<Mad>> ask(PhyQuestion question, Mad request);
  void note_silence(PhyQuestion question, bool met_busy);

  Requester& requester_;
  PhyTarget target_;
  bool was_opened_ = false;
  bool has_answered_ = false;
  bool is_behind_ = false;  // it may still be working on the repeats of the last request
  Duration lost_{};         // waiting while it was silent or busy
  PhyGap gap_;
  std::optional<PhyGap> given_up_;
};

}  // namespace pmad

// What one end of a cable said of its physical layer, and the error rates that follow from that.
#pragma once

#include "base/time.hpp"
#include "mad/phy_registers.hpp"

namespace pmad {

// The firmware's counts since their last clear.
struct PhyCounts {
  Time read_at;
  BitCounts bits;
  std::optional<PlrCounts> plr;
  std::vector<FecBin> histogram;
};

struct PhyReading {
  std::string unavailable;  // why a part is missing, or all of it; the first cause if there are several
  std::optional<PhyOperation> operation;
  std::optional<CableModule> cable;
  std::optional<LastDown> last_down;
  std::optional<PhyDiagnosis> diagnosis;
  std::optional<PhyCounts> counts;  // of a link that is active
  std::vector<PhyCounts> earlier;   // a few readings of the same counts, oldest first

  bool is_ticket = false;  // it was read to describe a fault, and is not judged
  // A part that was demanded, and that the device may well have, is missing. So the cable cannot be judged.
  bool has_failed = false;
  uint16_t device_id = 0;  // of the chip; 0 if it is not known

  bool is_active() const { return operation && operation->is_active; }
  std::optional<FecMode> fec() const { return operation ? operation->fec : std::nullopt; }
  // Empty if it is not known.
  std::string serial() const { return cable ? cable->serial : std::string(); }

  // A copy whose counts were read at that time.
  PhyReading dated(Time read_at) const {
    PhyReading copy = *this;
    if (copy.counts) copy.counts->read_at = read_at;
    return copy;
  }
  // A port may map more of its module's lanes than the link uses, and the rest are dark.
  void drop_idle_lanes();
  // Does that where the mapping is not known. A lane that receives nothing on an active link is idle if it
  // sends nothing either, or if it lies beyond the link's width.
  void drop_dark_lanes();
  // Takes over the earlier counts, unless they have been cleared since or were another cable's. The oldest
  // that stays is about an hour old, so that frequent readings still see rare errors.
  void continue_from(const PhyReading& before);
};

struct ErrorRate {
  uint64_t errors = 0;
  double rate = 0;  // of the bits received
};

struct PhyRates {
  bool is_increase = false;  // between two readings, rather than since the last clear
  std::chrono::milliseconds span{};
  double bits = 0;
  ErrorRate raw;
  std::optional<ErrorRate> effective;
  std::optional<ErrorRate> symbol;
  std::vector<uint64_t> raw_by_lane;
  std::optional<uint8_t> fec_margin;  // how many more symbols FEC could have corrected in the worst codeword
  std::optional<double> resent_share;
};

// Empty if no bits were counted.
std::optional<PhyRates> phy_rates(const PhyReading& reading);

}  // namespace pmad

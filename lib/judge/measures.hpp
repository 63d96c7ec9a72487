// What is measured at a port, with the default limits. docs/rules.md and docs/optics.md give the sources.
#pragma once

#include "counters/table.hpp"
#include "history/counts.hpp"
#include "judge/finding.hpp"

namespace pmad {

enum class MeasureClass : uint8_t {
  link_error,       // this link damaged data
  link_down,        // a fault if the link flapped, and none if a node restarted
  remote_error,     // another link damaged data
  discard,          // a healthy fabric drops packets every day
  resent,           // the link repaired it
  waiting,          // a busy fabric waits
  retransmission,   // something on the path lost a packet
  dead_connection,  // a request failed after all its retries
  pause,            // a receiver asked for a pause
  pause_time,       // it belongs to a count of pauses
  storm,            // the driver saw pauses that did not end
  near_storm,
  lossless_discard,
  congestion_signal,  // the network asked a sender to slow down
  corrected_bits,
  member_down,  // a bond goes on with its other members
  gid_move,     // a connection names its address by that index
  evidence,     // rules look at it, and it is no finding
  // Those above are counters, and those below are gauges.
  bit_errors,     // the share of the bits that stayed wrong
  resent_errors,  // the share that FEC left wrong, and that PLR then sent again
  raw_errors,     // the share that was wrong before FEC
  fec_margin,
  temperature,
  voltage,
  power,
  diagnosis,  // the firmware's code
  unread,     // it stands for the gauges that could not be read
};

struct Measure {
  std::string_view name;
  MeasureClass measure_class = MeasureClass::discard;
  uint64_t per_hour = 0;     // more is a fault for a link error, and a warning for retransmissions
  uint64_t per_restart = 0;  // for a link error: what the loss of the far end's signal can cause
  std::string_view words;    // for a gauge, and for pauses
  std::string_view unit;
  double limit = 0;
};

// A link-down for which the firmware gave such a reason, and discards that may be for a packet's age.
inline constexpr std::string_view kDownsForBadSignal = "LinkDownsForBadSignal";
inline constexpr std::string_view kDownsByCommand = "LinkDownsByCommand";
inline constexpr std::string_view kAgedDiscards = "AgedDiscards";

inline constexpr std::string_view kSymbolBer = "symbol_ber";
inline constexpr std::string_view kEffectiveBer = "effective_ber";
inline constexpr std::string_view kEffectiveBerWithPlr = "effective_ber_with_plr";
inline constexpr std::string_view kRawBer = "raw_ber";
inline constexpr std::string_view kFecMargin = "fec_margin";
inline constexpr std::string_view kModuleTemperature = "temperature";
inline constexpr std::string_view kModuleVoltage = "voltage";
inline constexpr std::string_view kRxPowerName = "rx_power";
inline constexpr std::string_view kTxPowerName = "tx_power";
inline constexpr std::string_view kDiagnosis = "diagnosis";
inline constexpr std::string_view kPhyUnread = "phy_unread";

// clang-format off
inline constexpr auto kMeasures = std::to_array<Measure>({
  // One bad bit in 10^12 on a 4X QDR link. A signal that fades can fill the counter.
  {"SymbolErrorCounter",           MeasureClass::link_error, 120, 65535},
  // They are the symbol errors of a link with FEC.
  {kUncorrectableBlocks,           MeasureClass::link_error, 120, 65535},
  {kPerhapsResentBlocks,           MeasureClass::link_error, 120, 65535},
  {kResentBlocks,                  MeasureClass::resent},
  // Each is a lost packet or a retrained link, which a job survives now and then.
  {"PortRcvErrors",                MeasureClass::link_error, 10, 1000},
  {"LinkErrorRecoveryCounter",     MeasureClass::link_error, 10, 20},
  // The port counts these only after its own threshold of errors has been passed.
  {"LocalLinkIntegrityErrors",     MeasureClass::link_error, 0, 2},
  {"ExcessiveBufferOverrunErrors", MeasureClass::link_error, 0, 2},
  {"LinkDownedCounter",            MeasureClass::link_down},
  // An earlier link marked the packet as bad, and counted it itself.
  {"PortRcvRemotePhysicalErrors",  MeasureClass::remote_error},
  // Multicast, reboots, partitions and busy managers cause these. No cable does.
  {"PortXmitDiscards",             MeasureClass::discard},
  {"PortRcvSwitchRelayErrors",     MeasureClass::discard},
  {"PortXmitConstraintErrors",     MeasureClass::discard},
  {"PortRcvConstraintErrors",      MeasureClass::discard},
  {"VL15Dropped",                  MeasureClass::discard},
  {"QP1Dropped",                   MeasureClass::discard},
  {"PortXmitWait",                 MeasureClass::waiting},
  {kDownsForBadSignal,             MeasureClass::evidence},
  {kDownsByCommand,                MeasureClass::evidence},
  {kAgedDiscards,                  MeasureClass::evidence},

  // As mlx5, bnxt_re and rxe name it.
  {"req_transport_retries_exceeded", MeasureClass::dead_connection},
  {"max_retry_exceeded",           MeasureClass::dead_connection},
  {"retry_exceeded_err",           MeasureClass::dead_connection},

  {kCorrectedBits,                 MeasureClass::corrected_bits},
  {kRcvPauses,                     MeasureClass::pause, 0, 0, "was paused by the switch"},
  {kXmitPauses,                    MeasureClass::pause, 0, 0, "paused the switch"},
  {kRcvPauseTime,                  MeasureClass::pause_time},
  {kXmitPauseTime,                 MeasureClass::pause_time},
  {kPauseStorms,                   MeasureClass::storm},
  {kPauseStormWarnings,            MeasureClass::near_storm},
  {kRcvDiscards,                   MeasureClass::discard},
  {kLosslessDiscards,              MeasureClass::lossless_discard},
  {kEcnMarks,                      MeasureClass::congestion_signal},
  {kXmitCnps,                      MeasureClass::congestion_signal},
  {kRcvCnps,                       MeasureClass::congestion_signal},
  {kMemberLinkDowns,               MeasureClass::member_down},
  {kGidMoves,                      MeasureClass::gid_move},

    // These two limits are for links that ber_limits.cpp has none for.
    {kSymbolBer,         MeasureClass::bit_errors,  0, 0, "symbol BER",    "", 1e-13},
    {kEffectiveBer,      MeasureClass::bit_errors,  0, 0, "effective BER", "", 1e-12},
    {kEffectiveBerWithPlr, MeasureClass::resent_errors, 0, 0, "effective BER"},
    // A raw BER below this limit is never reported as worse than that of similar cables.
    {kRawBer,            MeasureClass::raw_errors,  0, 0, "raw BER",       "", 1e-6},
    {kFecMargin,         MeasureClass::fec_margin,  0, 0, "FEC margin"},
    // The limit is for a module that has no alarms of its own.
    {kModuleTemperature, MeasureClass::temperature, 0, 0, "module at",     "C", 70},
    {kModuleVoltage,     MeasureClass::voltage,     0, 0, "module at",     "V"},
    {kRxPowerName,       MeasureClass::power,       0, 0, "Rx power",      "dBm"},
    {kTxPowerName,       MeasureClass::power,       0, 0, "Tx power",      "dBm"},
    {kDiagnosis,         MeasureClass::diagnosis,   0, 0, "diagnosis"},
    {kPhyUnread,         MeasureClass::unread,      0, 0, "physical layer"},
});
// clang-format on

// An undated count of link errors is a fault only above this share of the bits received.
inline constexpr double kMostErrorsPerBit = 1e-12;
// The strongest FEC of InfiniBand, RS(544,514), is specified up to this raw BER.
inline constexpr double kMostCorrectableBer = 2.4e-4;
// From a tenth of that share on, an undated count is reported as unknown if it also exceeds the hourly limit
// times this many hours.
inline constexpr uint64_t kHoursOfUndatedErrors = 1000;
// A restart zeroes one end's count, so more undated link-downs than this at both ends may be flaps.
inline constexpr uint64_t kMostUndatedFlaps = 20;
// A boot takes a link down once, and firmware and driver may do so again.
inline constexpr uint64_t kDownsPerBoot = 3;
// They may do so for this long after the link has come up.
inline constexpr Millis kBootTime = 10min;
// The links of a node that starts are all active within this time of the first.
inline constexpr Millis kLinkUpTime = 3min;
// More link-downs of restarts than this in a day name the node.
inline constexpr uint64_t kMostRestartsPerDay = 5;
// A job does not notice this many retransmissions. The number is an estimate.
inline constexpr uint64_t kFewRetransmissionsPerHour = 100;

// Any other name is one of the driver's retransmission counters.
constexpr Measure measure_named(std::string_view name) {
  name = measure_of(name);
  for (const Measure& measure : kMeasures) {
    if (measure.name == name) return measure;
  }
  return {name, MeasureClass::retransmission, kFewRetransmissionsPerHour};
}

// Of a link that is slower than this source expects.
constexpr Severity severity_below(ExpectedRate::Source source) {
  using enum ExpectedRate::Source;
  if (source == usual || source == enabled) return Severity::note;
  return source == siblings ? Severity::warning : Severity::fault;
}

// From HDR on, 2X is a normal width: an HDR100 card enables 4X and HDR, and never runs both.
constexpr bool has_lost_lanes(LinkRate rate, uint8_t enabled_lanes) {
  const uint8_t least = rate.speed >= Speed::hdr ? 2 : 4;
  return rate.lanes < std::min(least, enabled_lanes);
}

// A few links that are slower than similar links are degraded. If there are many, they are taken for another
// kind of cable or card.
constexpr bool are_few(size_t slower, size_t faster) {
  return slower < faster && slower <= std::max<size_t>(2, (slower + faster) / 10);
}

}  // namespace pmad

// One round after another: read a snapshot, add it to the timeline and the record, and assess the present.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assess/assess.hpp"
#include "record/recorder.hpp"
#include "site/plan_match.hpp"
#include "sweep/source.hpp"

namespace pmad {

// Which cables are asked for their physical layer.
enum class PhyReach : uint8_t {
  none,
  faulty,  // to report their serial numbers
  slowly,  // and a few in each round, so that all are read once an hour
  all,
};

struct SweepSettings {
  FabricScope scope;
  std::string subnet;  // empty for the name that the record or the source has
  Thresholds thresholds;
  NodeNames names;
  Ports cache;
  std::optional<FabricSnapshot> baseline;
  std::string baseline_file;
  std::optional<CablingPlan> plan;
  PhyReach phy = PhyReach::faulty;
  bool is_audit = false;
  bool reads_for_audit = false;    // as a sweep that is saved does
  bool wants_details = false;      // of each cable, in the report
  std::optional<Millis> interval;  // empty for a sweep of one round
  std::optional<RecordFile> record;
  Zone zone = nullptr;
  // For what the operator should know, though the sweep goes on. The text may be other people's.
  std::function<void(const std::string&)> warn;
};

class Sweep {
 public:
  // The source must outlive this.
  Sweep(Source& source, SweepSettings settings);

  // Throws if the fabric cannot be read at all, or if the baseline or the plan is another fabric's.
  Report next_round();
  // After a round. Returns what went wrong.
  std::vector<std::string> clear_errors() { return source_.clear_errors(latest_->ports); }

  // These leave a record whole in its one file: after a round, and after the last.
  void flush_record();
  void finish();

  bool has_failed_to_record() const { return recorder_ && recorder_->has_failed(); }

 private:
  const Ports& known() const { return timeline_.latest ? timeline_.latest->ports : settings_.cache; }
  std::string subnet_name(const std::string& by_source) const;
  SubnetChecks checks_to_judge() const;
  FabricSnapshot read_until_settled(SubnetFindings& findings);
  FabricSnapshot read_snapshot();
  void keep_host_verdicts();
  void tell_of_clock(const RoundDate& date) const;
  void add_baseline(const FabricSnapshot& first);
  ExpectationsPtr expect_plan(FabricSnapshot& snapshot);
  void read_phy(FabricSnapshot& snapshot);
  void read_down_reasons(Ports& ports);
  void read_setup(FabricSnapshot& snapshot, SubnetChecks checks);
  void read_tickets(const Report& report);

  Source& source_;
  SweepSettings settings_;
  LiveTimeline timeline_;
  std::shared_ptr<FabricSnapshot> latest_;  // the timeline's, to which tickets and clears are added
  std::optional<FabricRecorder> recorder_;
  std::vector<std::string> plan_remarks_;
  size_t rounds_ = 0;
};

}  // namespace pmad

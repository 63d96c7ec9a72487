// What every scenario starts from: an active subnet whose counters are zero and whose wire has no faults.
#pragma once

#include <gmock/gmock.h>

#include <csignal>

#include "harness/daemon.hpp"
#include "harness/fabric.hpp"
#include "harness/load.hpp"
#include "harness/stock_client.hpp"

namespace lab {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

// Longer than a sample is served by default, unless it was slow and its source rests.
void let_sample_expire();
// Returns once the daemon serves a sample of this port that began after the call.
void await_new_sample(const std::string& port);
// Returns once the daemon has taken a sample of each port after the call, and another `span` later. It asks
// for none, so the daemon needs a short sample_period_ms.
void await_samples_over(Clock::duration span, const Daemon& daemon, const std::vector<std::string>& ports);

// Commands that run another with less than root has.
inline const std::string kAsNobody = "setpriv --reuid=65534 --regid=65534 --clear-groups";
inline const std::string kWithoutNetRaw = "setpriv --bounding-set=-net_raw";

// `pmactl COMMAND --json -C hca0`, which must succeed.
Json pmactl_json(std::string_view command, std::string_view arguments);

// Matches a Result that has this status and this text on stderr.
MATCHER_P2(FailsWith, status, text, "") {
  *result_listener << "status " << arg.status << ", stderr: " << arg.err;
  return arg.status == status && arg.err.find(text) != std::string::npos;
}

// A tree for counters_dir. Its values hold still, where the hardware's count the test's own packets.
class CounterTree {
 public:
  void set(std::string_view port, std::string_view file, uint64_t value) const {
    write(port, file, fmt::format("{}\n", value));
  }
  void write(std::string_view port, std::string_view file, std::string_view text) const {
    write_text(path(port, file), text);
  }
  void fill(std::string_view port, uint64_t value) const;
  fs::path path(std::string_view port, std::string_view file) const;
  std::string config() const { return fmt::format("counters_dir = \"{}\"\n", root_.path().string()); }

 private:
  TempDir root_;
};

class Scenario : public testing::Test {
 protected:
  void SetUp() override;

  // One OpenSM serves scenario after scenario, until one of them replaces it.
  static const Subnet& subnet();
  static const Subnet& replace_subnet(const SubnetOptions& options);
  static void stop_subnet();
};

}  // namespace lab

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "port/connection.hpp"

namespace pmad {
namespace {

constexpr std::string_view kColumns = "{:8}  {:>10}  {:>11}  {:>10}  {:>11}  {:>9}  {}\n";

std::string highlighted(const std::string& text) {
  const bool colour = isatty(STDOUT_FILENO) != 0 && secure_getenv("NO_COLOR") == nullptr;
  return colour && !text.empty() ? "\x1b[1;31m" + text + "\x1b[0m" : text;
}

std::string time_of_day() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  return fmt::format("{:02}:{:02}:{:02}", local.tm_hour, local.tm_min, local.tm_sec);
}

using Origin = std::pair<bool, uint64_t>;

class Watch {
 public:
  explicit Watch(const Options& options)
      : options_(options), connection_(options), agent_(connection_.find_agent()) {}

  // The first reading must succeed; after that, failures are ridden through.
  void begin() {
    read();
    if (options_.json) return;
    fmt::print("# {}, {}\n", connection_.title_of(agent_), describe(agent_));
    fmt::print(kColumns, "TIME", "SENT", "", "RECEIVED", "", "WAIT", "NEW ERRORS");
    std::ignore = std::fflush(stdout);
  }

  void round() {
    try {
      // Where the driver answers too, it stands in while pmad restarts.
      if (std::exchange(must_locate_, false) || (has_seen_pmad_ && !agent_.is_pmad())) {
        connection_.requester.run(agent_.locate());
      }
      print(read());
    } catch (const std::runtime_error& error) {
      must_locate_ = true;
      fmt::print(stderr, "{}  {}\n", time_of_day(), error.what());
    }
  }

 private:
  // Nothing is known to have changed from one agent's counters to another's, or to totals that began anew.
  Change read() {
    const PortReading before = std::exchange(last_, connection_.requester.run(agent_.read(options_.port)));
    const Origin origin{agent_.is_pmad(), agent_.status() ? agent_.status()->totals_id : 0};
    agent_changed_ = std::exchange(last_origin_, origin) != origin;
    has_seen_pmad_ |= agent_.is_pmad();
    if (agent_changed_) return {};
    note_falls(before, last_);
    return Change::between(before, last_);
  }

  void print(const Change& change) {
    if (options_.json) {
      Json json = connection_.identify(agent_);
      add_reading(json, last_, agent_.status());
      json["rates"] = rates_json(change);
      fmt::print("{}\n", to_text(json));
    } else if (agent_changed_) {
      fmt::print("# now {}\n", describe(agent_));
    } else {
      fmt::print(kColumns, time_of_day(), change.rate_text(kXmitData), change.rate_text(kXmitPackets),
                 change.rate_text(kRcvData), change.rate_text(kRcvPackets), change.rate_text(kXmitWait),
                 highlighted(error_list(change.counted, "+")));
    }
  }

  const Options& options_;
  Connection connection_;
  RemoteAgent agent_;
  PortReading last_;
  Origin last_origin_;
  bool has_seen_pmad_ = false;
  bool agent_changed_ = false;
  bool must_locate_ = false;
};

}  // namespace

int watch_command(const Options& options) {
  Watch watch(options);
  watch.begin();
  repeat(options, Clock::now() + interval_of(options), [&] { watch.round(); });
  return 0;
}

}  // namespace pmad

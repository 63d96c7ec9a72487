#include <fmt/chrono.h>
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

std::string time_of_day() { return fmt::format("{:%T}", fmt::localtime(std::time(nullptr))); }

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
  // Two agents have two sets of counters, so nothing is known to have changed between them.
  Change read() {
    const Readings before = std::exchange(last_, connection_.requester.run(agent_.read(options_.port)));
    const Time then = std::exchange(last_read_at_, Clock::now());
    agent_changed_ = std::exchange(last_was_pmad_, agent_.is_pmad()) != agent_.is_pmad();
    has_seen_pmad_ |= agent_.is_pmad();
    return agent_changed_ ? Change{} : Change::between(before, last_, last_read_at_ - then);
  }

  void print(const Change& change) {
    if (options_.json) {
      Json json = connection_.identify(agent_);
      json["counters"] = counters_json(last_);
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
  Readings last_;
  Time last_read_at_;
  bool last_was_pmad_ = false;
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

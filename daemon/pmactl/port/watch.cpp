#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "port/connection.hpp"
#include "port/port_reader.hpp"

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

// After the errors, and not highlighted: many of them count ordinary traffic.
std::string driver_changes(const PortAnswer& before, const PortAnswer& now) {
  std::string text;
  for (const auto& [name, total] : now.driver_counters) {
    const auto earlier = before.driver_counters.find(name);
    if (earlier != before.driver_counters.end() && total > earlier->second)
      text += fmt::format("  {} +{}", printable(name), total - earlier->second);
  }
  return text;
}

void print_change(const WatchOptions& options, PortReader& reader, const PortAnswer& before,
                  PortAnswer& now) {
  const bool continues = now.continues(before);
  if (continues) note_falls(before.reading, now.reading);
  Change change = continues ? Change::between(before.reading, now.reading) : Change{};
  for (const auto& counter : kCounters) {
    if (now.status && now.status->unreadable[counter.id]) change.counted[counter.id].reset();
  }
  if (options.json) {
    Json json = reader.identify();
    add_observation(json, now, options);
    json["rates"] = rates_json(change);
    fmt::print("{}\n", to_text(json));
  } else if (continues) {
    fmt::print(kColumns, time_of_day(), change.rate_text(kXmitData), change.rate_text(kXmitPackets),
               change.rate_text(kRcvData), change.rate_text(kRcvPackets), change.rate_text(kXmitWait),
               highlighted(error_list(change.counted, "+")) + driver_changes(before, now));
  } else {
    fmt::print("# counting anew: {}\n", reader.heading());
  }
}

}  // namespace

// The first reading must succeed; after that, failures are ridden through.
int watch_command(const WatchOptions& options) {
  // sysfs goes on counting while the local link is down, when no agent can be asked.
  auto started = start_reading(options, LocalSource::sysfs);
  PortReader& reader = *started.first;
  PortAnswer& last = started.second;
  if (!options.json) {
    fmt::print("# {}\n", reader.heading());
    fmt::print(kColumns, "TIME", "SENT", "", "RECEIVED", "", "WAIT", "NEW ERRORS");
    std::ignore = std::fflush(stdout);
  }
  options.repeat(Clock::now() + options.interval(), [&] {
    try {
      PortAnswer now = reader.read();
      print_change(options, reader, last, now);
      last = now;
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "{}  {}\n", time_of_day(), error.what());
    }
  });
  return 0;
}

}  // namespace pmad

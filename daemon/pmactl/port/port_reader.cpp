#include "port/port_reader.hpp"

#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "port/connection.hpp"
#include "source/counter_source.hpp"

namespace pmad {
namespace {

class AgentReader : public PortReader {
 public:
  explicit AgentReader(const Options& options)
      : connection_(options), agent_(connection_.find_agent(options.agent)) {}

  Observation read() override {
    // Where the driver answers too, it stands in while pmad restarts.
    if (std::exchange(must_locate_, true) || (has_seen_pmad_ && !agent_.is_pmad())) {
      connection_.requester.run(agent_.locate());
    }
    last_ = connection_.requester.run(agent_.read(connection_.options.port));
    must_locate_ = false;
    has_seen_pmad_ |= agent_.is_pmad();
    return {last_, agent_.status(), agent_.is_pmad()};
  }

  Details read_details() override { return connection_.read_details(agent_, agent_.port_select(), last_); }
  std::string heading() override {
    return fmt::format("{}, {}", connection_.title_of(agent_), describe(agent_));
  }
  Json identify() override { return connection_.identify(agent_); }

 private:
  Connection connection_;
  RemoteAgent agent_;
  PortReading last_;
  bool has_seen_pmad_ = false;
  bool must_locate_ = false;
};

class SysfsReader : public PortReader {
 public:
  explicit SysfsReader(const Options& options)
      : port_(choose_port(options.device, options.device_port)), source_(port_.folder()) {}

  Observation read() override {
    const Time now = Clock::now();
    const Sample sample = source_.read(now, std::atomic(false));
    PortReading reading{.read_at = now};
    for (const auto& counter : kCounters) {
      const Field narrow = counter.in[kBasic].field;
      const uint64_t maximum = sample.wide[counter.id] || !narrow.exists() ? UINT64_MAX : narrow.max();
      if (const auto& value = sample.readings[counter.id]) reading.set(counter.id, *value, maximum);
    }
    if (reading.present.none())
      fail("{} has no counters: {}", port_.name(), describe(source_.why_no_counters()));
    return {reading};
  }

  std::string heading() override {
    return fmt::format("{}, which is {}, read from sysfs", port_.name(), read_link(port_).state);
  }

  Json identify() override {
    return {{"target", port_.name()}, {"port", port_.number}, {"agent", "other"},
            {"lid", nullptr},         {"gid", nullptr},       {"qp", nullptr},
            {"another_port", false},  {"transport", "sysfs"}};
  }

 private:
  PortId port_;
  CounterSource source_;
};

std::pair<std::unique_ptr<PortReader>, Observation> start_from(const Options& options, LocalSource source) {
  std::unique_ptr<PortReader> reader;
  if (source == LocalSource::agent) {
    reader = std::make_unique<AgentReader>(options);
  } else {
    reader = std::make_unique<SysfsReader>(options);
  }
  const Observation first = reader->read();
  return {std::move(reader), first};
}

}  // namespace

std::pair<std::unique_ptr<PortReader>, Observation> start_reading(const Options& options,
                                                                  LocalSource preferred) {
  const bool asks_for_agent =
      options.agent != AgentChoice::prefer_pmad || options.transport != TransportChoice::automatic;
  if (!options.target.empty() || asks_for_agent) return start_from(options, LocalSource::agent);
  try {
    return start_from(options, preferred);
  } catch (const std::runtime_error& first) {
    try {
      return start_from(options, preferred == LocalSource::agent ? LocalSource::sysfs : LocalSource::agent);
    } catch (const std::runtime_error& second) {
      if (std::string_view(first.what()) == second.what()) throw;
      fail("{}\n{}", first.what(), second.what());
    }
  }
}

void add_reading(Json& json, const PortReading& reading, const std::optional<PortStatus>& status) {
  json["host"] = status ? Json(status->host) : Json();
  json["device"] = status ? Json(status->device) : Json();
  json["age_ms"] = status ? Json(status->age_ms) : Json();
  json["absent"] = names_of(~reading.present);
  json["unreadable"] = names_of(status ? status->unreadable : CounterSet());
  json["saturated"] = names_of(reading.saturated);
  json["counters"] = counters_json(reading.readings());
}

}  // namespace pmad

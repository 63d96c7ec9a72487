#include "port/port_reader.hpp"

#include <nlohmann/json.hpp>

#include "api/remote_host.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "json/counters_json.hpp"
#include "port/connection.hpp"
#include "port/site_files.hpp"
#include "sysfs/counter_source.hpp"

namespace pmad {
namespace {

bool wants_totals(const QueryOptions& options) { return options.totals || !options.target_devices.empty(); }

class AgentReader : public PortReader {
 public:
  explicit AgentReader(const QueryOptions& options)
      : options_(options),
        connection_(options),
        agent_(connection_.find_agent(options.agent, true, wants_totals(options) || options.driver)) {}

  PortAnswer read() override {
    // Where the driver answers too, it stands in while pmad restarts.
    if (std::exchange(must_locate_, true) || (has_seen_pmad_ && !agent_.is_pmad())) {
      connection_.requester.run(agent_.locate());
    }
    last_ = connection_.requester.run(wants_totals(options_) ? read_totals() : read_since_reset());
    must_locate_ = false;
    has_seen_pmad_ |= agent_.is_pmad();
    return last_;
  }

  Details read_details() override {
    return connection_.read_details(agent_, agent_.port_select(), last_.reading);
  }
  std::string heading() override {
    std::string text = fmt::format("{}, {}", connection_.title_of(agent_), describe(agent_));
    if (const auto& status = last_.status; status && wants_totals(options_))
      text +=
          printable(fmt::format(": the totals of {}/{} of {}", status->device, status->port, status->host));
    return text;
  }
  Json identify() override { return connection_.identify(agent_); }

 private:
  Task<RemoteTotals> ask_pmad() {
    const std::vector<PortPattern>& devices = options_.target_devices;
    const auto device = devices.empty() ? std::nullopt : std::optional(devices.front());
    return ask_for_totals(agent_, {.port_select = options_.port.value_or(0)}, device, options_.driver);
  }

  Task<PortAnswer> read_since_reset() {
    auto reading = agent_.read(options_.port);
    PortAnswer seen{.from_pmad = agent_.is_pmad()};
    if (options_.driver) {
      auto question = ask_pmad();
      RemoteTotals answer = co_await question;
      seen.driver_counters = std::move(answer.driver_counters);
      seen.driver_values = std::move(answer.driver_values);
    }
    seen.reading = co_await reading;
    seen.status = agent_.status();
    co_return seen;
  }

  Task<PortAnswer> read_totals() {
    auto question = ask_pmad();
    const RemoteTotals answer = co_await question;
    const auto& [status, totals, driver_counters, driver_values] = answer;
    if (status.no_counters != NoCounters::has_some)
      fail("{}/{} has no counters: {}", status.device, status.port, describe(status.no_counters));
    PortReading reading{.read_at = Clock::now()};
    for (const auto& counter : kCounters) {
      if (const auto& total = totals[counter.id]) reading.set(counter.id, *total);
    }
    reading.saturated = status.saturated;
    co_return PortAnswer{reading, status, true, driver_counters, driver_values};
  }

  const QueryOptions options_;
  Connection connection_;
  RemoteAgent agent_;
  PortAnswer last_;
  bool has_seen_pmad_ = false;
  bool must_locate_ = false;
};

class SysfsReader : public PortReader {
 public:
  SysfsReader(const SendOptions& options, bool with_driver)
      : with_driver_(with_driver),
        port_(choose_port(options.device, options.device_port)),
        source_(port_.folder()) {}

  PortAnswer read() override {
    const Time now = Clock::now();
    Sample sample = source_.read(now, std::atomic(false));
    PortReading reading{.read_at = now};
    for (const auto& counter : kCounters) {
      const Field narrow = counter.in[kBasic].field;
      const uint64_t maximum = sample.wide[counter.id] || !narrow.exists() ? UINT64_MAX : narrow.max();
      if (const auto& value = sample.readings[counter.id]) reading.set(counter.id, *value, maximum);
    }
    if (reading.present.none())
      fail("{} has no counters: {}", port_.name(), describe(source_.why_no_counters()));
    PortAnswer seen{reading};
    if (with_driver_) {
      seen.driver_values = source_.read_driver_counters(sample, std::atomic(false));
      ledger_.absorb(sample);
      for (const auto& [name, value] : sample.driver)
        seen.driver_counters[name] = ledger_.contents().driver.at(name).count();
    }
    return seen;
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
  bool with_driver_;
  PortId port_;
  CounterSource source_;
  Ledger ledger_;  // for the wraps and misreadings of driver counters
};

std::pair<std::unique_ptr<PortReader>, PortAnswer> start_from(const QueryOptions& options,
                                                              LocalSource source) {
  std::unique_ptr<PortReader> reader;
  if (source == LocalSource::agent) {
    reader = std::make_unique<AgentReader>(options);
  } else {
    reader = std::make_unique<SysfsReader>(with_defaults(options, load_ibdiag_conf(options.ibdiag_conf)),
                                           options.driver);
  }
  const PortAnswer first = reader->read();
  return {std::move(reader), first};
}

}  // namespace

std::pair<std::unique_ptr<PortReader>, PortAnswer> start_reading(const QueryOptions& options,
                                                                 LocalSource preferred) {
  const bool asks_for_agent = wants_totals(options) || options.qp ||
                              options.agent != AgentChoice::prefer_pmad ||
                              options.transport != TransportChoice::automatic;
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

void add_observation(Json& json, const PortAnswer& seen, const QueryOptions& options) {
  add_reading(json, seen.reading, seen.status);
  if (seen.status && wants_totals(options)) json.update({{"port", seen.status->port}, {"totals", true}});
  if (options.driver)
    json.update({{"driver_counters", seen.driver_counters}, {"driver_values", seen.driver_values}});
}

}  // namespace pmad

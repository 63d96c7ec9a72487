#include "record/sweep_recorder.hpp"

#include <csignal>

#include "base/text.hpp"
#include "port/connection.hpp"

namespace pmad {
namespace {

RecorderSettings recorder_settings(const Options& options) {
  RecorderSettings settings{.file = options.record, .complain = [](const std::string& text) {
                              fmt::print(stderr, "pmactl: {}\n", printable(text));
                            }};
  if (options.record_days) settings.limits.age = 24h * *options.record_days;
  if (options.record_megabytes) settings.limits.bytes = uint64_t{*options.record_megabytes} * 1'000'000;
  if (options.repeats()) settings.interval = std::chrono::ceil<Millis>(interval_of(options));
  return settings;
}

}  // namespace

SweepRecorder::SweepRecorder(const Options& options, Fabric& fabric)
    : fabric_(fabric), recorder_(recorder_settings(options)) {
  // A limit on the size of files must end the recording, and not the sweep.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
}

void SweepRecorder::add_round(Round& round, Ports& previous, FabricHistory& history, Criteria& criteria,
                              Instant now) {
  if (auto known = recorder_.recall(round.ports, previous, history, now)) {
    routes_ = RouteWatch(std::move(*known));
    criteria.previous = &previous;
  }
  const FabricNews news = history.add_round(round.ports, now);
  if (!recorder_.is_open()) return;

  SmpClient* smp = round.why_not_discovered.empty() ? fabric_.smp() : nullptr;
  const auto subnet = smp != nullptr ? read_subnet_settings(*smp) : std::nullopt;
  if (subnet) routes_.update(*smp, round.ports, subnet->lmc);
  recorder_.keep(round.ports, history, news, criteria, routes_.routes(), subnet ? subnet->manager : Lid{},
                 now.wall);
}

}  // namespace pmad

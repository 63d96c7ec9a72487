#include "client/bench.hpp"

#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "port/connection.hpp"
#include "port/port_commands.hpp"

namespace pmad {
namespace {

constexpr double kDefaultSeconds = 3;

double microseconds(Duration span) { return std::chrono::duration<double, std::micro>(span).count(); }

}  // namespace

int bench_command(const BenchOptions& options) {
  Connection connection(options, kMaxBenchWindow);
  BenchPlan plan{
      .window = options.window,
      .duration = from_seconds(options.duration_s.value_or(options.count ? 86400 : kDefaultSeconds)),
      .max_requests = options.count.value_or(UINT64_MAX),
      .timeout = connection.requester.timeout()};
  Json json{{"target", options.target}, {"transport", connection.transport->name()}};
  std::string subject;
  if (options.qp) {
    plan.to = connection.target_address();
    plan.to.qpn = *options.qp;
    plan.request = counters_request(Method::get, kExtended, options.port.value_or(0));
    subject = "sent to " + to_string(plan.to);
  } else {
    RemoteAgent agent = connection.find_agent(options.agent);
    connection.requester.run(agent.read(options.port));  // so that a bad port is an error, not a result
    plan.to = agent.address();
    plan.request = counters_request(Method::get, agent.capabilities().has_extended() ? kExtended : kBasic,
                                    agent.port_select());
    json = connection.identify(agent);
    subject = describe(agent);
  }

  const BenchResult result = run_bench(*connection.transport, plan);
  if (result.latencies.count() == 0)
    fail("none of {} requests to {} was answered with counters", result.sent, to_string(plan.to));
  const double loss_percent = 100 * static_cast<double>(result.lost) / static_cast<double>(result.sent);
  json.update({{"attribute", describe(attribute_of(plan.request))},
               {"window", plan.window},
               {"seconds", to_seconds(result.elapsed)},
               {"sent", result.sent},
               {"lost", result.lost},
               {"refused", result.refused},
               {"rate", result.rate()},
               {"p50_us", microseconds(result.latencies.percentile(50))},
               {"p99_us", microseconds(result.latencies.percentile(99))},
               {"p999_us", microseconds(result.latencies.percentile(99.9))}});
  if (options.json) {
    fmt::print("{}\n", to_text(json, 2));
    return 0;
  }
  fmt::print("# Get({}) at window {} through {}, {}\n", describe(attribute_of(plan.request)), plan.window,
             connection.transport->name(), subject);
  fmt::print("rate     {:.0f} requests/s over {:.2f} s\n", result.rate(), to_seconds(result.elapsed));
  fmt::print("loss     {} of {} ({:.3f}%), and {} refused\n", result.lost, result.sent, loss_percent,
             result.refused);
  fmt::print("latency  p50 {:.1f} us, p99 {:.1f} us, p99.9 {:.1f} us\n", json["p50_us"].get<double>(),
             json["p99_us"].get<double>(), json["p999_us"].get<double>());
  return 0;
}

}  // namespace pmad

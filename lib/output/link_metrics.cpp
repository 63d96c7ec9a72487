#include "output/link_metrics.hpp"

#include "output/prometheus.hpp"
#include "output/verdict_text.hpp"

namespace pmad {
namespace {

constexpr double bytes_per_second(double gbps) { return gbps * 1e9 / 8; }

void add_link(Metrics& metrics, const Labels& labels, const History& history, const Link& link) {
  metrics.gauge("link_state", "0 device missing, 1 down, 2 init, 3 armed, 4 active.", labels,
                raw(link.state));
  metrics.gauge("link_has_been_active", "1 if the port has been active in this boot.", labels,
                history.last_active ? 1 : 0);
  metrics.counter("link_flaps", "Times that the link went down since pmad first saw it.", labels,
                  sum_after(history.series_of({EventKind::link_down}), kLongAgo).certain);
  if (history.best_gbps > 0) {
    metrics.gauge("link_best_rate_bytes_per_second", "The link's best nominal rate in this boot.", labels,
                  bytes_per_second(history.best_gbps));
  }
  if (!link.rate) return;
  metrics.gauge("link_rate_bytes_per_second", "The link's nominal rate.", labels,
                bytes_per_second(link.rate->gbps()));
  metrics.gauge("link_width_lanes", "The link's width.", labels, link.rate->lanes);
}

}  // namespace

std::string link_metrics(const Evidence& evidence) {
  Metrics metrics("pmad");
  metrics.gauge("metrics_timestamp_seconds", "When this file was written.", {},
                std::chrono::duration<double>(evidence.now.wall.time_since_epoch()).count());
  for (const Evidence::Port& port : evidence.watched) {
    const Labels labels{{"device", port.label.device}, {"port", std::to_string(port.label.number)}};
    if (port.history.link) add_link(metrics, labels, port.history, *port.history.link);
    const Verdict verdict = give_verdict({}, {evidence.now, {port}});
    if (verdict.ports.empty()) continue;
    metrics.gauge("check_status",
                  "The verdict of pmactl check: 0 healthy, 1 warning, 2 unhealthy, 3 unknown.", labels,
                  nagios_status(verdict.severity()));
  }
  return metrics.text();
}

}  // namespace pmad

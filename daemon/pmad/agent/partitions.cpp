#include "agent/partitions.hpp"

namespace pmad {

void Partitions::reconcile(std::span<const PKey> table, const Settings& settings) {
  const std::vector<uint16_t> wanted = choose_partitions(table, settings.partitions, qps_);
  drop_unwanted(table, wanted);
  const std::string obstacle = settings.redirect ? add_missing(table, wanted, settings.receive_depth) : "";
  if (obstacle != obstacle_ && !obstacle.empty()) {
    agent_.log()->warn("serving {}on QP1 without redirect: {}", partitions_.empty() ? "" : "some partitions ",
                       obstacle);
  }
  obstacle_ = obstacle;

  qps_.clear();
  for (Partition& partition : partitions_) qps_.push_back({partition.pkey, partition.server.queue().qpn()});
}

void Partitions::drop_unwanted(std::span<const PKey> table, std::span<const uint16_t> wanted) {
  partitions_.remove_if([&](Partition& partition) {
    const auto index = index_of_partition(table, partition.pkey);
    if (!index || std::ranges::find(wanted, *index) == wanted.end()) {
      agent_.log()->debug("closing QP {} of partition {}", partition.server.queue().qpn(), partition.pkey);
      partition.server.drop_waiting();
      return true;
    }
    partition.pkey = table[*index];
    if (partition.server.queue().binding().pkey_index != *index) partition.server.rebind(*index);
    return false;
  });
}

std::string Partitions::add_missing(std::span<const PKey> table, std::span<const uint16_t> wanted,
                                    uint32_t receive_depth) {
  try {
    for (const uint16_t index : wanted) {
      if (std::ranges::find(partitions_, table[index], &Partition::pkey) != partitions_.end()) continue;
      Partition& added =
          partitions_.emplace_back(table[index], port_, index, receive_depth, agent_, resolver_);
      agent_.log()->debug("QP {} serves partition {}", added.server.queue().qpn(), added.pkey);
    }
    return {};
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

bool Partitions::arm() {
  bool any = false;
  for (Partition& partition : partitions_) any |= partition.server.queue().arm();
  return any;
}

Time Partitions::next_deadline() const {
  Time deadline = kNever;
  for (const Partition& partition : partitions_)
    deadline = std::min(deadline, partition.server.next_deadline());
  return deadline;
}

bool Partitions::has_waiting() const {
  return std::ranges::any_of(partitions_,
                             [](const Partition& partition) { return partition.server.has_waiting(); });
}

void Partitions::adopt_resolved_routes(Time now) {
  for (RouteResolver::Route& route : resolver_.take_resolved()) {
    const auto asker =
        std::ranges::find(partitions_, route.asked_by, [](Partition& p) { return p.server.queue().qpn(); });
    if (asker != partitions_.end()) asker->server.adopt_route(std::move(route), now);
  }
}

void Partitions::forget_routes() {
  for (Partition& partition : partitions_) partition.server.queue().addresses().clear();
}

void Partitions::recover_failed() {
  for (Partition& partition : partitions_) partition.server.recover();
}

}  // namespace pmad

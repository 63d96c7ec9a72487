#include "agent/partitions.hpp"

namespace pmad {

void Partitions::reconcile(std::span<const PKey> table, const Settings& settings) {
  const std::vector<uint16_t> wanted = choose_partitions(table, settings.partitions, qps());
  drop_unwanted(table, wanted);
  redirects_ = settings.redirect;
  why_missing_ = redirects_ ? add_missing(table, wanted, settings.receive_depth) : "";
}

std::optional<Qpn> Partitions::offer_qp(PKey key) {
  UdServer* server = server_of(key);
  if (!redirects_ || server == nullptr || !server->activate()) return std::nullopt;
  return server->qpn();
}

UdServer* Partitions::server_of(PKey key) {
  const auto found = std::ranges::find(partitions_, partition_of(key), [](const Partition& partition) {
    return partition_of(partition.pkey);
  });
  return found == partitions_.end() ? nullptr : &found->server;
}

std::vector<PartitionQp> Partitions::qps() const {
  std::vector<PartitionQp> all(partitions_.size());
  std::ranges::transform(partitions_, all.begin(), &Partition::qp);
  return all;
}

bool Partitions::has_exactly(std::span<const PartitionQp> qps) const {
  return std::ranges::equal(partitions_, qps, {}, &Partition::qp);
}

const std::string& Partitions::obstacle() const {
  for (const Partition& partition : partitions_) {
    if (!partition.server.obstacle().empty()) return partition.server.obstacle();
  }
  return why_missing_;
}

void Partitions::drop_unwanted(std::span<const PKey> table, std::span<const uint16_t> wanted) {
  partitions_.remove_if([&](Partition& partition) {
    const auto index = index_of_partition(table, partition.pkey);
    if (!index || std::ranges::find(wanted, *index) == wanted.end()) {
      agent_.log()->debug("closing QP {} of partition {}", partition.server.qpn(), partition.pkey);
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
      if (server_of(table[index]) != nullptr) continue;
      Partition& added =
          partitions_.emplace_back(table[index], port_, index, receive_depth, agent_, resolver_);
      agent_.log()->debug("QP {} serves partition {}", added.server.qpn(), added.pkey);
      // Managers use the first partition. The others wait for a client.
      if (partitions_.size() == 1 && !added.server.activate()) {
        std::string why = added.server.obstacle();
        partitions_.clear();
        return why;
      }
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
    if (UdServer* asker = server_of(route.partition)) asker->adopt_route(std::move(route), now);
  }
}

void Partitions::forget_routes() {
  for (Partition& partition : partitions_) partition.server.queue().addresses().clear();
}

void Partitions::recover_failed() {
  for (Partition& partition : partitions_) partition.server.recover();
}

}  // namespace pmad

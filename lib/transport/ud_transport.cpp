#include <map>

#include "base/fail.hpp"
#include "os/wakeup.hpp"
#include "rdma/ud_queue.hpp"
#include "transport/neighbour_lookups.hpp"
#include "transport/transports.hpp"

namespace pmad {
namespace {

constexpr Duration kSpinBeforeSleep = 1ms;

class UdTransport : public Transport {
 public:
  // The first QP is made at once, so that a missing capability shows before a transport is chosen.
  UdTransport(const PortId& port, uint32_t receive_depth) : verbs_(port), receive_depth_(receive_depth) {
    queue_for({});
  }

  void send(const Mad& request, const Address& to, Duration timeout) override {
    UdQueue& queue = queue_for({to.pkey_index, to.qkey});
    AddressCache::Entry& route = queue.addresses().find_or_add(to.path);
    if (!route.handle && verbs_.is_roce()) return lookups_.hold({request, to, timeout});
    if (!route.handle) queue.addresses().set_handle(route, verbs_.create_handle(to.path), kNever);
    if (!route.handle) fail("no route to {}: {}", port_name(to.path), error_text());
    if (!queue.has_room()) wait_for_room(queue, now() + timeout);
    queue.next_mad() = request;
    queue.push(route, to.qpn);
  }

  void receive(Time deadline, std::vector<Mad>& replies) override {
    replies.clear();
    post_sends();
    const Time sleep_at = now() + kSpinBeforeSleep;
    while (!collect(replies)) {
      const Time time = now();
      if (time >= deadline) return;
      if (time < sleep_at) continue;
      for (auto& [binding, queue] : queues_) queue.arm();
      if (collect(replies)) return;
      std::array<pollfd, 2> waits{{{verbs_.completion_fd(), POLLIN}, {lookups_.fd(), POLLIN}}};
      poll_until(waits, deadline);
      const auto& [completions, lookups] = waits;
      if (lookups.revents != 0) post_sends();
      if ((completions.revents & (POLLERR | POLLHUP)) != 0) fail("the local device was removed");
      if (completions.revents != 0) UdQueue::disarm_fired(verbs_);
    }
  }

  Time now() override { return Clock::now(); }
  std::string_view name() const override { return "ud"; }
  std::optional<bool> requires_grh() const override { return verbs_.requires_grh(); }

 private:
  // A UD QP has one partition, and receives one Q_Key, which is the one that the peer answers with.
  UdQueue& queue_for(UdBinding binding) {
    return queues_.try_emplace(binding, verbs_, binding, receive_depth_).first->second;
  }

  void post_sends() {
    lookups_.collect([&](AddressHandle handle, const std::vector<NeighbourLookups::Request>& requests) {
      const Address& to = requests.front().to;
      AddressCache& routes = queue_for({to.pkey_index, to.qkey}).addresses();
      routes.set_handle(routes.find_or_add(to.path), std::move(handle), kNever);
      for (const auto& request : requests) send(request.mad, request.to, request.timeout);
    });
    for (auto& [binding, queue] : queues_) {
      queue.flush();
      queue.reap_sends();
    }
  }

  void wait_for_room(UdQueue& queue, Time deadline) {
    queue.flush();
    for (queue.reap_sends(); !queue.has_room(); queue.reap_sends()) {
      if (now() >= deadline) fail("the local port does not send");
    }
  }

  bool collect(std::vector<Mad>& replies) {
    for (auto& [binding, queue] : queues_) {
      std::span<const ibv_wc> batch;
      do {
        batch = queue.receive();
        for (const ibv_wc& completion : batch) {
          if (completion.status == IBV_WC_SUCCESS && UdQueue::holds_whole_mad(completion)) {
            replies.push_back(queue.slot_of(completion).mad);
          }
        }
        queue.repost(batch);
      } while (batch.size() == UdQueue::kBatch && replies.size() < receive_depth_);
      if (queue.needs_recovery()) queue.recover();
    }
    return !replies.empty();
  }

  VerbsPort verbs_;
  const uint32_t receive_depth_;
  std::map<UdBinding, UdQueue> queues_;
  NeighbourLookups lookups_{verbs_};
};

}  // namespace

std::unique_ptr<Transport> open_ud_transport(const PortId& port, uint32_t window) {
  // A request that was repeated may be answered twice.
  return std::make_unique<UdTransport>(port, 2 * window);
}

}  // namespace pmad

// One port of an open verbs device: its tables, its events and its address handles.
#pragma once

#include <infiniband/verbs.h>

#include <optional>
#include <vector>

#include "mad/address.hpp"
#include "os/owned.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

using AddressHandle = Owned<ibv_ah, ibv_destroy_ah>;

// What the asynchronous events since the last look ask for.
struct PortEvents {
  bool tables_changed = false;
  uint64_t port_errors = 0;  // times that the link left the active state
  bool qp_failed = false;
  bool device_lost = false;
};

class VerbsPort {
 public:
  explicit VerbsPort(PortId id);

  // On mlx5 these two are firmware commands, one for each P_Key.
  ibv_port_attr attributes() const;
  bool requires_grh() const { return (attributes().flags & IBV_QPF_GRH_REQUIRED) != 0; }
  std::vector<PKey> pkeys() const;
  // Asked anew each time, as Linux 6.1 sends no event for an alias GUID. Zero for an empty entry.
  Gid gid_at(uint8_t index) const;
  std::vector<LocalGid> gids() const;
  uint8_t device_port_count() const;

  // Null, with errno set, if there is no route. On RoCE it can block for seconds. Any thread may call it.
  AddressHandle create_handle(const Path& path) const;

  PortEvents take_events();
  int event_fd() const { return context_->async_fd; }
  int completion_fd() const { return channel_->fd; }

  bool is_roce() const { return is_roce_; }
  uint8_t number() const { return id_.number; }
  ibv_context* context() const { return context_.get(); }
  ibv_pd* pd() const { return pd_.get(); }
  ibv_comp_channel* channel() const { return channel_.get(); }

 private:
  std::optional<uint8_t> find_gid(const GlobalRoute& route) const;

  PortId id_;
  Owned<ibv_context, ibv_close_device> context_;
  Owned<ibv_pd, ibv_dealloc_pd> pd_;
  Owned<ibv_comp_channel, ibv_destroy_comp_channel> channel_;
  bool is_roce_ = false;
  uint32_t gid_table_size_ = 0;
};

}  // namespace pmad

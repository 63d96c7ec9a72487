#include "rdma/address_cache.hpp"

#include <bit>

namespace pmad {

AddressCache::AddressCache() {
  entries_.reserve(kCapacity);
  buckets_.fill(kNone);
}

uint64_t AddressCache::hash_of(const GlobalRoute& route) {
  const uint64_t flow = (uint64_t{route.flow_label} << 8) | route.traffic_class;
  return raw(route.peer.guid()) ^ std::rotl(route.peer.prefix(), 11) ^
         std::rotl(raw(route.local.guid()), 23) ^ (flow << 32);
}

AddressCache::Entry& AddressCache::add(const Path& path) {
  auto index = static_cast<uint16_t>(entries_.size());
  if (index < kCapacity) {
    entries_.emplace_back();
  } else {
    index = std::exchange(oldest_, static_cast<uint16_t>((oldest_ + 1) % kCapacity));
    uint16_t* link = &buckets_[bucket_of(entries_[index].path)];
    while (*link != index) link = &entries_[*link].next;
    *link = entries_[index].next;
    retire(entries_[index]);
  }
  entries_[index] = {.path = path, .next = std::exchange(buckets_[bucket_of(path)], index)};
  return entries_[index];
}

void AddressCache::set_handle(Entry& entry, AddressHandle handle, Time expires) {
  retire(entry);
  entry = {.path = entry.path, .handle = std::move(handle), .expires = expires, .next = entry.next};
}

void AddressCache::clear() {
  for (Entry& entry : entries_) retire(entry);
  entries_.clear();
  buckets_.fill(kNone);
  oldest_ = 0;
}

void AddressCache::note_completed(uint64_t send_number) {
  completed_ = send_number;
  std::erase_if(retired_, [&](const Retired& old) { return old.last_send <= completed_; });
}

void AddressCache::retire(Entry& entry) {
  if (entry.handle && entry.last_send > completed_)
    retired_.push_back({std::move(entry.handle), entry.last_send});
  entry.handle.reset();
}

}  // namespace pmad

// The address handles of one QP: a hash table of fixed size that forgets its oldest entry.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "base/time.hpp"
#include "rdma/verbs_port.hpp"

namespace pmad {

class AddressCache {
 public:
  static constexpr size_t kCapacity = 2048;

  struct Entry {
    Path path;
    AddressHandle handle;    // null while there is no route
    uint64_t last_send = 0;  // the hardware may read the handle until this send completes
    Time expires = kLongAgo;
    uint16_t next = kNone;
    uint16_t held = 0;  // requests that wait for the handle
    bool resolving = false;
  };

  AddressCache();

  Entry* find(const Path& path) {
    for (uint16_t index = buckets_[bucket_of(path)]; index != kNone; index = entries_[index].next) {
      if (entries_[index].path == path) return &entries_[index];
    }
    return nullptr;
  }

  Entry& find_or_add(const Path& path) {
    Entry* found = find(path);
    return found != nullptr ? *found : add(path);
  }

  void set_handle(Entry& entry, AddressHandle handle, Time expires);
  void clear();
  // Sends up to this number have completed.
  void note_completed(uint64_t send_number);

 private:
  static constexpr uint16_t kNone = UINT16_MAX;
  static constexpr unsigned kBucketBits = 12;

  struct Retired {
    AddressHandle handle;
    uint64_t last_send = 0;
  };

  static size_t bucket_of(const Path& path) {
    uint64_t key = path.local_key();
    if (path.has_grh) key ^= hash_of(path.grh);
    return (key * 0x9e3779b97f4a7c15) >> (64 - kBucketBits);
  }
  static uint64_t hash_of(const GlobalRoute& route);

  Entry& add(const Path& path);
  void retire(Entry& entry);

  std::array<uint16_t, size_t{1} << kBucketBits> buckets_{};
  std::vector<Entry> entries_;
  uint16_t oldest_ = 0;
  std::vector<Retired> retired_;  // at most one for each send in flight
  uint64_t completed_ = 0;
};

}  // namespace pmad

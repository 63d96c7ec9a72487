#include "agent/umad_fd_store.hpp"

#include <fcntl.h>
#include <systemd/sd-daemon.h>

#include "os/owned.hpp"
#include "os/wakeup.hpp"

namespace pmad {
namespace {

Fd duplicate(int fd) { return Fd(fcntl(fd, F_DUPFD_CLOEXEC, 0)); }

bool is_alive(const Fd& fd) {
  pollfd descriptor{.fd = fd.get()};
  poll_until({&descriptor, 1}, kLongAgo);
  return descriptor.revents == 0;
}

void remove_from_systemd(const std::string& name) {
  sd_notifyf(0, "FDSTOREREMOVE=1\nFDNAME=%s", name.c_str());
}

}  // namespace

UmadFdStore::UmadFdStore() {
  char** list = nullptr;
  const int count = sd_listen_fds_with_names(1, &list);
  const Owned<void, free> freed_at_end(static_cast<void*>(list));
  Descriptors inherited;
  for (int index = 0; index < count; ++index) {
    const Owned<char, free> name(list[index]);
    inherited[name.get()] = Fd(SD_LISTEN_FDS_START + index);
  }
  descriptors_.store(std::move(inherited));
}

Fd UmadFdStore::find(const PortId& port) {
  Fd copy = descriptors_.with([&](const Descriptors& kept) {
    const auto found = kept.find(port.name());
    return found == kept.end() ? Fd() : duplicate(found->second.get());
  });
  return copy && is_alive(copy) ? std::move(copy) : Fd();
}

void UmadFdStore::keep(const PortId& port, int fd) {
  descriptors_.with([&](Descriptors& kept) { kept[port.name()] = duplicate(fd); });
  remove_from_systemd(port.name());
  sd_pid_notify_with_fds(0, 0, ("FDSTORE=1\nFDNAME=" + port.name()).c_str(), &fd, 1);
}

void UmadFdStore::release_unless(const std::function<bool(const std::string&)>& wanted) {
  Descriptors released;
  descriptors_.with([&](Descriptors& kept) {
    for (auto next = kept.begin(); next != kept.end();) {
      const auto entry = next++;
      if (!wanted(entry->first)) released.insert(kept.extract(entry));
    }
  });
  for (const auto& [name, fd] : released) remove_from_systemd(name);
}

}  // namespace pmad

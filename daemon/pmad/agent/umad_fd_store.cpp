#include "agent/umad_fd_store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <set>

#include "agent/systemd_store.hpp"
#include "base/text.hpp"
#include "os/owned.hpp"
#include "os/wakeup.hpp"

namespace pmad {
namespace {

Fd duplicate(int fd) {
  return Fd(checked(fcntl(fd, F_DUPFD_CLOEXEC, 0), "cannot keep the QP1 registration"));
}

// 0 if there is no such file.
dev_t device_number(int folder_or_file, const fs::path& path = {}) {
  struct stat status{};
  fstatat(folder_or_file, path.c_str(), &status, AT_EMPTY_PATH);
  return status.st_rdev;
}

// The number of a removed device is soon given to another.
bool is_alive(const Fd& fd) {
  pollfd descriptor{.fd = fd.get()};
  poll_until({&descriptor, 1}, kLongAgo);
  return descriptor.revents == 0;
}

}  // namespace

UmadFdStore::UmadFdStore() {
  char** list = nullptr;
  const int count = sd_listen_fds_with_names(1, &list);
  const Owned<void, free> freed_at_end(static_cast<void*>(list));
  Descriptors inherited;
  for (int index = 0; index < count; ++index) {
    const Owned<char, free> name(list[index]);
    const int fd = SD_LISTEN_FDS_START + index;
    if (ClaimStore::is_claim(name.get())) {
      claims_.inherit(name.get(), Fd(fd));
    } else {
      inherited[device_number(fd)] = {Fd(fd), name.get()};
    }
  }
  descriptors_.store(std::move(inherited));
}

UmadPort UmadFdStore::open_registered(const PortInfo& port, const std::function<void(bool is_new)>& prepare) {
  UmadPort umad(port.id);
  const dev_t number = device_number(umad.fd());
  const auto is_kept = [&](const Descriptors& all) {
    return all.contains(number) && is_alive(all.at(number).fd);
  };
  prepare(!descriptors_.with(is_kept));
  // Under the lock, because the thread of a renamed port may still be here.
  descriptors_.with([&](Descriptors& all) {
    if (is_kept(all)) return umad.resume(duplicate(all.at(number).fd.get()));

    umad.register_as_pma();
    const int fd = umad.fd();
    const std::string name = port.umad_file.filename();
    all[number] = {duplicate(fd), name};
    store_in_systemd(name, fd);
  });
  return umad;
}

void UmadFdStore::release(std::span<const PortInfo> unwanted) {
  claims_.release(unwanted);  // first, or nobody would answer in between
  std::set<dev_t> numbers;
  for (const PortInfo& port : unwanted) numbers.insert(device_number(AT_FDCWD, port.umad_file));
  descriptors_.with([&](Descriptors& all) {
    std::erase_if(all, [&](const auto& entry) {
      const bool goes = numbers.contains(entry.first) || !is_alive(entry.second.fd);
      if (goes) remove_from_systemd(entry.second.name);
      return goes;
    });
  });
}

std::vector<PortId> UmadFdStore::registered_ports() {
  std::vector<PortId> ports;
  descriptors_.with([&](const Descriptors& all) {
    for (const auto& [number, kept] : all) {
      const fs::path node = fmt::format("/sys/dev/char/{}:{}", major(number), minor(number));
      if (const auto port = parse_number(read_attribute(node / "port")))
        ports.push_back({read_attribute(node / "ibdev"), static_cast<uint8_t>(*port)});
    }
  });
  return ports;
}

}  // namespace pmad

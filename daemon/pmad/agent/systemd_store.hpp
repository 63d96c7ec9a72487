// systemd's store of descriptors, which it passes to the next process of the unit.
#pragma once

#include <systemd/sd-daemon.h>

#include <string>

namespace pmad {

inline void remove_from_systemd(const std::string& name) {
  sd_notifyf(0, "FDSTOREREMOVE=1\nFDNAME=%s", name.c_str());
}

// It replaces any of that name.
inline void store_in_systemd(const std::string& name, int fd) {
  remove_from_systemd(name);
  sd_pid_notify_with_fds(0, 0, ("FDSTORE=1\nFDNAME=" + name).c_str(), &fd, 1);
}

}  // namespace pmad

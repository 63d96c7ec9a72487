#include "sysfs/about_host.hpp"

#include <sys/utsname.h>

namespace pmad {
namespace {

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

}  // namespace

std::string host_name() {
  const utsname names = system_names();
  return std::begin(names.nodename);
}

About about_host(const PortId& port) {
  const utsname names = system_names();
  return {host_name(),
          port.name(),
          PMAD_VERSION,
          std::begin(names.release),
          describe_device(port.device).driver,
          read_attribute(fs::path(kSysfsDevices) / port.device / "fw_ver")};
}

}  // namespace pmad

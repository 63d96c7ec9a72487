#include "sysfs/about_host.hpp"

#include <sys/utsname.h>

#include "sysfs/adapter.hpp"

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
          read_firmware_version(port.device)};
}

}  // namespace pmad

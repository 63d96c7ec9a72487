#include "harness/package.hpp"

namespace lab {

void run_dpkg(std::string_view action) {
  if (!fs::exists("/var/lib/dpkg/status")) write_text("/var/lib/dpkg/status", "");
  fs::remove("/usr/sbin/policy-rc.d");  // a container's, which the guest sees in its copy of /usr
  // The guest's package database is empty, so dpkg cannot see that the dependencies are there.
  must("dpkg --force-depends {} '{}'/pmad_{}_*.deb", action, PMAD_BUILD_DIR, PMAD_VERSION);
}

std::string unit_property(std::string_view name) {
  const std::string line = must("systemctl show --value -p {} pmad", name);
  return line.substr(0, line.size() - 1);
}

}  // namespace lab

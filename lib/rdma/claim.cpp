#include "rdma/claim.hpp"

#include <fcntl.h>
#include <pmad_take_over.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>

#include <fstream>

#include "base/fail.hpp"
#include "os/files.hpp"
#include "os/wakeup.hpp"

namespace pmad {
namespace {

constexpr const char* kClaimDevice = "/dev/" PMAD_TAKE_OVER_NAME;

Fd open_claim_device() {
  Fd fd(open(kClaimDevice, O_RDWR | O_CLOEXEC));
  if (fd) return fd;
  switch (errno) {
    case ENOENT: fail("the module " PMAD_TAKE_OVER_NAME " is not loaded; `pmactl doctor` says why");
    case EACCES: fail("this user may not open {}: the udev rule of pmad-dkms gives it to pmad", kClaimDevice);
    case EPERM:
      fail("the unit does not allow {}: it needs the drop-in of pmad-dkms, and then `systemctl restart pmad`",
           kClaimDevice);
    default: fail("cannot open {}: {}", kClaimDevice, error_text());
  }
}

std::string kernel_release() {
  utsname kernel{};
  uname(&kernel);
  return kernel.release;
}

// The module's line in modules.dep, which names the modules that it needs. Empty if it is not installed.
std::string dependencies_of(const std::string& module) {
  std::ifstream modules("/lib/modules/" + kernel_release() + "/modules.dep");
  for (std::string line; std::getline(modules, line);) {
    if (line.find("/" + module + ".ko") < line.find(':')) return line;
  }
  return {};
}

bool kernel_demands_signatures() {
  const std::string lockdown = read_attribute("/sys/kernel/security/lockdown");
  return (!lockdown.empty() && !lockdown.starts_with("[none]")) ||
         read_attribute("/sys/module/module/parameters/sig_enforce") == "Y";
}

}  // namespace

Claim::Claim(uint32_t device_index, uint8_t port) : fd_(open_claim_device()) {
  const pmad_take_over_port wanted{.device_index = device_index, .port = port};
  if (ioctl(fd(), PMAD_TAKE_OVER_CLAIM, &wanted) == 0) return;
  if (errno == EBUSY) fail("another process has claimed the port");
  fail("the module refuses the port: {}", error_text());
}

std::optional<Mad> Claim::ask_driver(const Mad& request) const {
  static_assert(sizeof(Mad) == sizeof(pmad_take_over_mad));
  Mad mad = request;
  return ioctl(fd(), PMAD_TAKE_OVER_RELAY, &mad) == 0 ? std::optional(mad) : std::nullopt;
}

void Claim::send_at_release(std::span<const Mad> sets) const {
  std::array<Mad, PMAD_TAKE_OVER_MAX_SETS> padded{};
  static_assert(sizeof(padded) == sizeof(pmad_take_over_sets));
  for (size_t index = 0; index < sets.size(); ++index) padded.at(index) = sets[index];
  ioctl(fd(), PMAD_TAKE_OVER_AT_RELEASE, padded.data());
}

bool Claim::device_was_removed() const {
  pollfd descriptor{.fd = fd()};
  poll_until({&descriptor, 1}, kLongAgo);
  return descriptor.revents != 0;
}

bool has_nvidia_ofed() { return dependencies_of("ib_core").find("/mlx_compat.ko") != std::string::npos; }

std::string why_no_take_over_module() {
  if (is_there("/sys/module/" PMAD_TAKE_OVER_NAME)) return {};
  if (has_nvidia_ofed()) {
    return "the module " PMAD_TAKE_OVER_NAME
           " is not supported beside NVIDIA's OFED, whose ib_core replaces the kernel's: set take_over = "
           "false";
  }
  if (dependencies_of(PMAD_TAKE_OVER_NAME).empty()) {
    return fmt::format("the module " PMAD_TAKE_OVER_NAME
                       " is not installed for Linux {}: install that kernel's headers, and pmad-dkms or the "
                       "module by hand, as take-over.md says",
                       kernel_release());
  }
  if (kernel_demands_signatures()) {
    return "the module " PMAD_TAKE_OVER_NAME
           " is not loaded, and under Secure Boot or lockdown the kernel refuses it until its key is "
           "enrolled: run `mokutil --import /var/lib/dkms/mok.pub`, and boot";
  }
  return "the module " PMAD_TAKE_OVER_NAME
         " is installed but not loaded: `systemctl restart pmad` loads it, and `dmesg` says why if that "
         "fails";
}

}  // namespace pmad

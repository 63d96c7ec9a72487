#include "scenarios/takeover/module.hpp"

#include <fcntl.h>
#include <pmad_take_over.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace lab {
namespace {

int errno_of(long result) { return result < 0 ? errno : 0; }

int must_open(const char* path, int flags) {
  const int fd = open(path, flags | O_CLOEXEC);
  if (fd < 0) throw std::system_error(errno, std::generic_category(), path);
  return fd;
}

uint32_t index_of_device(std::string_view name) {
  const std::shared_ptr<ibv_device*> list(ibv_get_device_list(nullptr), ibv_free_device_list);
  for (ibv_device** device = list.get(); *device != nullptr; ++device) {
    if (name == ibv_get_device_name(*device)) return ibv_get_device_index(*device);
  }
  throw std::runtime_error(fmt::format("no device {}", name));
}

}  // namespace

void load_module() {
  static const int file = must_open("/job/pmad_take_over.ko", O_RDONLY);
  if (const int error = errno_of(syscall(SYS_finit_module, file, "", 0)))
    throw std::system_error(error, std::generic_category(), "loading the module");
}

int unload_module() { return errno_of(syscall(SYS_delete_module, "pmad_take_over", O_NONBLOCK)); }

Claim::Claim() : fd_(must_open(kTakeOverDevice, O_RDWR)) {}

Claim::Claim(std::string_view port) : Claim() {
  if (const int error = claim(port)) throw std::system_error(error, std::generic_category(), "claiming");
}

Claim::~Claim() { close(fd_); }

int Claim::claim(std::string_view port) const {
  return claim(index_of_device(port.substr(0, port.find('/'))), port.back() - '0');
}

int Claim::claim(uint32_t device_index, uint32_t port) const {
  const pmad_take_over_port wanted{device_index, port};
  return errno_of(ioctl(fd_, PMAD_TAKE_OVER_CLAIM, &wanted));
}

int Claim::relay(Packet& mad) const { return errno_of(ioctl(fd_, PMAD_TAKE_OVER_RELAY, mad.data())); }

int Claim::send_at_release(const Packet& mad) const {
  pmad_take_over_sets sets{};
  std::ranges::copy(mad, std::begin(sets.mads[1].bytes));
  return errno_of(ioctl(fd_, PMAD_TAKE_OVER_AT_RELEASE, &sets));
}

void WithModule::SetUp() {
  Scenario::SetUp();
  load_module();
}

}  // namespace lab

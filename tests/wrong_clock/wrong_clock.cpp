// A library to preload. The wall clock is ahead by as many seconds as the file that WRONG_CLOCK names says.
// Or it stands still, at the Unix time in STOPPED_CLOCK.
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <fstream>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  if (clock != CLOCK_REALTIME) return result;
  if (const char* stopped = secure_getenv("STOPPED_CLOCK")) {
    *time = {.tv_sec = std::strtol(stopped, nullptr, 10)};
    return result;
  }
  time_t error = 0;
  std::ifstream(secure_getenv("WRONG_CLOCK")) >> error;
  time->tv_sec += error;
  return result;
}

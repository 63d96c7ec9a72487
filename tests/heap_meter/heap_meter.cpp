// A library to preload. When the file that HEAP_METER names is missing, it writes there how many bytes the
// process has allocated.
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace {

void serve(const char* file) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    if (access(file, F_OK) == 0) continue;
    const auto heap = mallinfo2();
    std::ofstream(file) << heap.uordblks + heap.hblkhd << '\n';
  }
}

[[gnu::constructor]] void start() {
  // The thread must not take the program's signals.
  sigset_t all{};
  sigset_t before{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(serve, secure_getenv("HEAP_METER")).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

// Counts each thread's allocations. The linker sends operator new through here (--wrap), which leaves the
// sanitizers' own in place.
#include <cstddef>
#include <cstdint>

namespace {

uint64_t& count() {
  thread_local uint64_t own = 0;
  return own;
}

}  // namespace

void* real_new(size_t size) asm("__real__Znwm");
void* counted_new(size_t size) asm("__wrap__Znwm");

void* counted_new(size_t size) {
  ++count();
  return real_new(size);
}

namespace pmad {

uint64_t allocations() { return count(); }

}  // namespace pmad

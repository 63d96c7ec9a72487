#pragma once

#include <cstdio>
#include <cstdlib>

namespace pmad {

inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fputs(claim, stderr);
  std::abort();
}

}  // namespace pmad

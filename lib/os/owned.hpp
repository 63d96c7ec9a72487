#pragma once

#include <memory>

namespace pmad {

template <auto release>
struct ReleaseWith {
  void operator()(auto* object) const { release(object); }
};

// Owns an object of a C library.
template <typename T, auto release>
using Owned = std::unique_ptr<T, ReleaseWith<release>>;

}  // namespace pmad

#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace pmad {

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace pmad

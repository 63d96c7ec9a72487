#pragma once

#include <chrono>

namespace pmad {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;
using namespace std::chrono_literals;

inline constexpr Time kNever = Time::max();
inline constexpr Time kLongAgo = Time::min();

constexpr double to_seconds(Duration span) { return std::chrono::duration<double>(span).count(); }

}  // namespace pmad

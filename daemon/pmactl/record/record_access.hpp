// What the subcommands that read the record have in common.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "model/timeline.hpp"

namespace pmad {

// The default, if `named` is empty.
std::string record_file(const std::string& named);

// Passes on what `read` returns. A problem with the file is thrown with its name.
int with_record(const std::string& named, const NodeNames& names, const std::function<int(Timeline&)>& read);

// From the value of a flag such as --since. A span counts back from `now`.
WallTime moment_from(std::string_view flag, const std::string& text, WallTime now);

}  // namespace pmad

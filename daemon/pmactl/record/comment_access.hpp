// What the subcommands that write or list comments have in common.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/comment.hpp"

namespace pmad {

// A comment about several subnets is in the record of each, with one ID.
using CommentsByFile = std::vector<std::pair<std::string, Comment>>;

// The one that is named, or else whoever ran sudo, or else the user.
std::string author_from(const std::optional<std::string>& named);

// Nothing is written unless each of the files can be opened for it.
void store_and_print(const CommentsByFile& comments);

}  // namespace pmad

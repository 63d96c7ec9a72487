#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace pmad {

namespace fs = std::filesystem;

// Throws std::system_error, with EFBIG for a file larger than `limit`.
std::string read_file(const fs::path& path, size_t limit);
// A sysfs attribute without its newline; empty if it is missing or refused. Throws in a shortage.
std::string read_attribute(const fs::path& path);
// A reader sees the old text or the new, never a part. There is no fsync.
void replace_file(const fs::path& path, std::string_view text);
// Much cheaper, for a file that is read only once its writer has ended: a writer that is killed leaves the
// old text or the new, but a reader at the same moment may see parts of both.
void overwrite_file(const fs::path& path, std::string_view text);
bool is_there(const fs::path& path);
// Sorted; empty if the folder is missing. Throws if it cannot be listed.
std::vector<std::string> list_folder(const fs::path& path);

}  // namespace pmad

#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "os/fd.hpp"

namespace pmad {

namespace fs = std::filesystem;

// Throws std::system_error, with EFBIG for a file larger than `limit`.
std::string read_file(const fs::path& path, size_t limit);
// A sysfs attribute without its newline; empty if it is missing or refused. Throws if is_shortage(errno).
std::string read_attribute(const fs::path& path);

// For a sysfs attribute that is read over and over: finding the file costs more than reading it.
class AttributeFile {
 public:
  explicit AttributeFile(fs::path path) : path_(std::move(path)) {}

  // As read_attribute(). After a failure the file is looked for anew.
  std::string read(bool keep_open);

 private:
  fs::path path_;
  Fd open_file_;
};

// A reader sees the old text or the new, never a part. There is no fsync.
void replace_file(const fs::path& path, std::string_view text);
// Much cheaper, for a file that is read only once its writer has ended: a writer that is killed leaves the
// old text or the new, but a reader at the same moment may see parts of both.
void overwrite_file(const fs::path& path, std::string_view text);
bool is_there(const fs::path& path);
// Sorted; empty if the folder is missing. Throws if it cannot be listed.
std::vector<std::string> list_folder(const fs::path& path);

}  // namespace pmad

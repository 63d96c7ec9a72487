#include "os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace pmad {
namespace {

// The kernel lets a signal end a write only between pages.
constexpr ssize_t kSmallestPage = 4096;

// False unless one write does it and the file is neither empty nor longer.
bool write_at_start(const fs::path& path, std::string_view text) {
  const ssize_t size = std::ssize(text);
  const Fd file(open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  const off_t old_size = file ? lseek(file.get(), 0, SEEK_END) : -1;
  return old_size > 0 && old_size <= size && size <= kSmallestPage &&
         pwrite(file.get(), text.data(), text.size(), 0) == size;
}

}  // namespace

std::string read_file(const fs::path& path, size_t limit) {
  const std::string what = "cannot read " + path.string();
  const Fd file(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), what));
  std::string text;
  std::array<char, 4096> block{};
  while (const auto size = checked(read(file.get(), block.data(), block.size()), what)) {
    text.append(block.data(), static_cast<size_t>(size));
    if (text.size() > limit) {
      throw std::system_error(EFBIG, std::generic_category(),
                              fmt::format("{} (limit {} bytes)", what, limit));
    }
  }
  return text;
}

std::string read_attribute(const fs::path& path) { return AttributeFile(path).read(false); }

// Not through read_file(): many attributes are absent, and an exception costs more than the read.
std::string AttributeFile::read(bool keep_open) {
  Fd file = open_file_ ? std::move(open_file_) : Fd(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, kSmallestPage> page{};
  const ssize_t size = file ? pread(file.get(), page.data(), page.size(), 0) : -1;
  if (size < 0) {
    if (const int error = errno; is_shortage(error))
      throw std::system_error(error, std::generic_category(), "cannot read " + path_.string());
    return {};
  }
  if (keep_open) open_file_ = std::move(file);
  return std::string(trimmed({page.data(), static_cast<size_t>(size)}));
}

void replace_file(const fs::path& path, std::string_view text) {
  const std::string what = "cannot write " + path.string();
  const std::string draft = path.string() + ".new";
  const Fd file(
      checked(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644), what));
  checked(fchmod(file.get(), 0644), what);  // whatever the umask, node_exporter must read it
  while (!text.empty()) {
    text.remove_prefix(static_cast<size_t>(checked(write(file.get(), text.data(), text.size()), what)));
  }
  checked(rename(draft.c_str(), path.c_str()), what);
}

// Cutting a longer file would be a second step.
void overwrite_file(const fs::path& path, std::string_view text) {
  if (!write_at_start(path, text)) replace_file(path, text);
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::vector<std::string> list_folder(const fs::path& path) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
    throw std::system_error(error, "cannot list " + path.string());
  std::ranges::sort(names);
  return names;
}

}  // namespace pmad

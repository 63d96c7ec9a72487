#include "port/key_reader.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text.hpp"
#include "fabric/output.hpp"
#include "os/files.hpp"
#include "site/key_files.hpp"

namespace pmad {
namespace {

// Returns a value that changes when the file is edited, is replaced or gets new permissions. For a pipe it is
// constant, because a pipe can be read only once.
std::array<int64_t, 4> version_of_file(const std::string& name) {
  struct stat status{};
  if (stat(name.c_str(), &status) != 0) return {-errno};
  if (!S_ISREG(status.st_mode)) return {};
  return {static_cast<int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

template <typename Table>
KeyFile<Table> named_or_cached(const std::string& named, const char* file_name) {
  return {.name = named.empty() ? in_opensm_cache(file_name) : named, .is_named = !named.empty()};
}

}  // namespace

std::string in_opensm_cache(const char* file_name) {
  const char* folder = secure_getenv("OSM_CACHE_DIR");
  return fs::path(folder != nullptr && *folder != 0 ? folder : "/var/cache/opensm") / file_name;
}

void warn_of_keys(const std::string& text) {
  ProgressLine().show("");
  write_error(fmt::format("pmactl: {}\n", printable(text)));
}

KeyReader::KeyReader(const SendOptions& options, bool has_common_m_key)
    : keys_{named_or_cached<PortKeys>(options.m_key_file, "guid2mkey"),
            named_or_cached<PortKeys>(options.pm_key_file, "guid2pmkey"),
            named_or_cached<Neighbors>(options.neighbors_file, "neighbors")},
      has_common_m_key_(has_common_m_key) {}

template <typename Table>
void KeyReader::update(KeyFile<Table>& file, Version& last,
                       Table (*parse)(std::string_view, const std::string&)) {
  const auto version = version_of_file(file.name);
  if (last == version) return;
  const bool is_readable = file.is_named || eaccess(file.name.c_str(), R_OK) == 0;
  file.is_forbidden = !is_readable && errno == EACCES;
  try {
    file.entries = is_readable ? parse(read_file(file.name, kMaxKeyFileSize), file.name) : Table();
  } catch (const std::runtime_error& error) {
    if (file.is_named && !last) throw;
    warn_of_keys(fmt::format("going on {}: {}",
                             file.entries.empty() ? "without this file" : "with this file as it was",
                             error.what()));
  }
  last = version;
}

void KeyReader::read_m_keys() {
  if (keys_.m.is_named || !has_common_m_key_) update(keys_.m, m_, parse_keys);
  if (keys_.neighbors.is_named || !keys_.m.entries.empty())
    update(keys_.neighbors, neighbors_, parse_neighbors);
}

void KeyReader::read_pm_keys() { update(keys_.pm, pm_, parse_keys); }

}  // namespace pmad

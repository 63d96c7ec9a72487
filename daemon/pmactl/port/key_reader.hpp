// Keeps the keys as the subnet manager's files have them. A fault in a named file is an error when it is
// first read. Any other fault is a warning, and the keys stay as they were.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "commands.hpp"
#include "mad/port_keys.hpp"

namespace pmad {

// The path of that file in OpenSM's cache folder.
std::string in_opensm_cache(const char* file_name);

// On stderr, clear of a line of progress.
void warn_of_keys(const std::string& text);

class KeyReader {
 public:
  // With `has_common_m_key`, M_Keys come only from a named file.
  KeyReader(const SendOptions& options, bool has_common_m_key);

  // Each reads only the files that have changed.
  void read_m_keys();
  void read_pm_keys();

  const FabricKeys& keys() const { return keys_; }

 private:
  // Of a file when it was last looked at.
  using Version = std::optional<std::array<int64_t, 4>>;

  template <typename Table>
  static void update(KeyFile<Table>& file, Version& last,
                     Table (*parse)(std::string_view, const std::string&));

  FabricKeys keys_;
  Version m_;
  Version pm_;
  Version neighbors_;
  bool has_common_m_key_;
};

}  // namespace pmad

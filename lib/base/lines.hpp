#pragma once

#include <algorithm>
#include <string_view>

namespace pmad {

// Takes the first line off the text. It may end with LF, CRLF, CR or nothing.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  return line;
}

}  // namespace pmad

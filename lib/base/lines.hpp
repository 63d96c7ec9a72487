#pragma once

#include <algorithm>
#include <string_view>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace pmad {

// Takes the first line off the text. It may end with LF, CRLF, CR or nothing.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  return line;
}

// Calls `take(line, number)` for each line that is neither blank nor a comment. The line is trimmed. What
// `take` throws is passed on with the file's name and the line's number.
void for_each_line(std::string_view text, std::string_view file_name, const auto& take) {
  text = without_bom(text);
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = trimmed(take_line(text));
    try {
      if (!line.empty() && !line.starts_with('#')) take(line, number);
    } catch (const std::runtime_error& error) {
      fail("{}:{}: {}", file_name, number, error.what());
    }
  }
}

inline std::string_view without_comment(std::string_view line) {
  return trimmed(line.substr(0, line.find('#')));
}

}  // namespace pmad

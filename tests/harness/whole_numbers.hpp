// Matches text that begins or ends with a number. Unlike with HasSubstr, "+40" does not match "+400".
#pragma once

#include <gmock/gmock.h>

#include <string_view>

namespace lab {

// The first place from `start` on at which `part` stands without cutting a number at either end.
inline size_t find_whole(std::string_view text, std::string_view part, size_t start = 0) {
  const auto is_digit_at = [&](size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  const auto cuts_a_number = [&](size_t at) { return at > 0 && is_digit_at(at - 1) && is_digit_at(at); };
  size_t at = text.find(part, start);
  while (at != std::string_view::npos && (cuts_a_number(at) || cuts_a_number(at + part.size())))
    at = text.find(part, at + 1);
  return at;
}

inline size_t whole_occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = find_whole(text, part); at != std::string_view::npos; at = find_whole(text, part, at + 1))
    ++count;
  return count;
}

MATCHER_P(has_whole, part, "") { return find_whole(arg, part) != std::string_view::npos; }
MATCHER_P(starts_with_whole, part, "") { return find_whole(arg, part) == 0; }

}  // namespace lab

#include "client/ibdiag_conf.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/fail.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

constexpr uint64_t kLongestAttemptMs = 1'200'000;

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

// As strtoull reads it there: hexadecimal after 0x, and octal after 0. The message leaves out the value,
// which may be a key.
uint64_t conf_number(std::string_view value, uint64_t most) {
  const bool is_hex = value.starts_with("0x") || value.starts_with("0X");
  const int base = value.starts_with('0') ? 8 : 10;
  if (is_hex) value.remove_prefix(2);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), number, is_hex ? 16 : base);
  if (error != std::errc() || end != value.end() || number > most)
    fail("must be a number from 0 to {}", most);
  return number;
}

// An empty value, or 0, gives the default again.
void take_conf_value(IbdiagConf& conf, std::string_view key, std::string_view value) {
  const auto number = [&](uint64_t most) { return value.empty() ? 0 : conf_number(value, most); };
  if (key == "ca") {
    conf.device = value;
  } else if (key == "port") {
    const auto port = static_cast<uint8_t>(number(254));
    conf.port = port != 0 ? std::optional(port) : std::nullopt;
  } else if (key == "timeout") {
    const auto timeout = static_cast<uint32_t>(number(kLongestAttemptMs));
    conf.timeout_ms = timeout != 0 ? std::optional(timeout) : std::nullopt;
  } else if (key == "m_key") {
    conf.m_key = number(UINT64_MAX);
  } else if (key == "sa_key") {
    conf.sa_key = number(UINT64_MAX);
  } else if (key == "mlx_epi") {
    conf.may_ask_for_fdr10 = value.empty() || in_lower_case(value) == "true";
  }
}

}  // namespace

IbdiagConf parse_ibdiag_conf(std::string_view text, std::string_view file) {
  if (text.find('\0') != std::string_view::npos) fail("{} is not plain text; save it as UTF-8", file);
  IbdiagConf conf;
  for_each_line(text, file, [&](std::string_view line, size_t) {
    line = without_comment(line);
    const size_t equals = line.find('=');
    if (equals == std::string_view::npos) return;
    const std::string_view key = trimmed(line.substr(0, equals));
    try {
      take_conf_value(conf, in_lower_case(key), trimmed(line.substr(equals + 1)));
    } catch (const std::runtime_error& error) {
      fail("{} {}", key, error.what());
    }
  });
  return conf;
}

}  // namespace pmad

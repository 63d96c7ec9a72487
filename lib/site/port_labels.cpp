#include "site/port_labels.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include "base/text.hpp"
#include "model/name_forms.hpp"

namespace pmad {
namespace {

constexpr unsigned kHighestPort = 254;
// A switch with this many ports has two in each cage, and one with twice as many is split again.
constexpr unsigned kPortsInTwinCages = 64;

// A spreadsheet may have made 3.0, 3,0 or 3E+00 of 3.
std::optional<uint8_t> port_number(std::string_view text) {
  std::string digits(trimmed(text));
  std::ranges::replace(digits, ',', '.');
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  const bool is_number = error == std::errc{} && end == digits.data() + digits.size();
  if (!is_number || number < 0 || number > kHighestPort || number != std::floor(number)) return std::nullopt;
  return static_cast<uint8_t>(number);
}

// The numbers of "1/3/2" or "3p2". Empty if there is anything else.
std::vector<unsigned> numbers_of_label(std::string_view label) {
  std::vector<unsigned> numbers;
  for (size_t start = 0; start <= label.size();) {
    const std::string_view part = label.substr(start, label.find_first_of("/p", start) - start);
    const auto number = port_number(part);
    if (!number || *number == 0) return {};
    numbers.push_back(*number);
    start += part.size() + 1;
  }
  return numbers;
}

}  // namespace

std::optional<uint8_t> switch_port_number(std::string_view label, unsigned port_count) {
  const std::string key = name_key(label);
  const size_t first_digit = std::min(key.find_first_of("0123456789"), key.size());
  const std::string_view prefix = trimmed(std::string_view(key).substr(0, first_digit));
  constexpr auto kPrefixes =
      std::to_array<std::string_view>({"", "p", "port", "sw", "swp", "ib", "infiniband"});
  if (std::ranges::count(kPrefixes, prefix) == 0) return std::nullopt;

  std::vector<unsigned> numbers = numbers_of_label(std::string_view(key).substr(first_digit));
  const bool is_twin =
      numbers.size() > 1 && numbers.back() <= 2 && (port_count == 0 || port_count >= kPortsInTwinCages);
  // A switch's own command line begins with the slot, which is 1.
  const bool has_slot = numbers.size() == 3 || (numbers.size() == 2 && (prefix.starts_with('i') || !is_twin));
  if (has_slot && numbers.front() == 1) numbers.erase(numbers.begin());

  unsigned number = 0;
  if (numbers.size() == 1) number = numbers[0];
  if (numbers.size() == 2 && is_twin) {
    number = (2 * numbers[0]) + numbers[1] - 2;
    // Quantum-2 has 129 ports when it is ready to split, and Quantum-3 has more without that.
    if (port_count / 2 == kPortsInTwinCages) number = (2 * number) - 1;
  }
  if (number == 0 || number > (port_count == 0 ? kHighestPort : port_count)) return std::nullopt;
  return static_cast<uint8_t>(number);
}

HostPortLabel HostPortLabel::parse(std::string_view label) {
  const std::string key = name_key(label);
  for (const std::string_view prefix : {"", "p", "port"}) {
    if (!key.starts_with(prefix)) continue;
    if (const auto number = port_number(key.substr(prefix.size()))) return {"", number};
  }
  for (const std::string_view separator : {" port ", "/p", "/", ":"}) {
    const size_t at = key.rfind(separator);
    if (at == std::string::npos) continue;
    if (const auto number = port_number(key.substr(at + separator.size())))
      return {key.substr(0, at), number};
  }
  return {key, std::nullopt};
}

}  // namespace pmad

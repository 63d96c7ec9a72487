#include "model/host_ranges.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kHostSeparators = ", \t\r\n";
constexpr size_t kMostDigits = 18;
constexpr size_t kLongestHostName = 255;

struct NumberedName {
  std::string_view prefix;
  std::string_view digits;  // empty if the name ends with no number

  explicit NumberedName(std::string_view name) : prefix(name) {
    const size_t start = name.find_last_not_of(kDigits) + 1;
    if (name.size() - start > kMostDigits) return;
    prefix = name.substr(0, start);
    digits = name.substr(start);
  }
  auto order() const { return std::tuple(prefix, digits.size(), digits); }
};

std::string padded(uint64_t number, size_t width) { return fmt::format("{:0{}}", number, width); }

// "017-032,040" for names of one prefix, in order.
std::string fold_numbers(const std::vector<std::string_view>& numbers) {
  std::string text;
  for (size_t first = 0; first < numbers.size();) {
    const uint64_t base = parse_number(numbers[first]).value_or(0);
    size_t end = first + 1;
    while (end < numbers.size() && numbers[end] == padded(base + end - first, numbers[first].size())) ++end;
    text += fmt::format("{}{}", first == 0 ? "" : ",", numbers[first]);
    if (end - first > 1) text += fmt::format("-{}", numbers[end - 1]);
    first = end;
  }
  return text;
}

void check_host_count(size_t count, size_t most) {
  if (count > most) fail("it has too many names");
}

// The numbers of "017-032,040".
std::vector<std::string> expand_numbers(std::string_view ranges, size_t most) {
  std::vector<std::string> numbers;
  for (size_t start = 0; start <= ranges.size();) {
    const std::string_view range = ranges.substr(start, ranges.find(',', start) - start);
    start += range.size() + 1;
    const std::string_view low = trimmed(range.substr(0, range.find('-')));
    const std::string_view high = trimmed(range.substr(range.find('-') + 1));
    for (const std::string_view digits : {low, high}) {
      if (digits.empty() || digits.size() > kMostDigits ||
          digits.find_first_not_of(kDigits) != std::string::npos)
        fail("[{}] is no number or range", printable(range.substr(0, 40)));
    }
    const uint64_t first = parse_number(low).value_or(0);
    const uint64_t last = parse_number(high).value_or(0);
    if (last < first) fail("the range {}-{} runs backwards", low, high);
    check_host_count(numbers.size() + last - first + 1, most);
    for (uint64_t number = first; number <= last; ++number) numbers.push_back(padded(number, low.size()));
  }
  return numbers;
}

// Takes one entry off the list.
std::vector<std::string> expand_entry(std::string_view& list, size_t most) {
  std::vector<std::string> names{""};
  while (!list.empty() && kHostSeparators.find(list.front()) == std::string::npos) {
    if (list.front() == ']') fail("a ] has no [");
    const bool is_range = list.front() == '[';
    const size_t end = is_range ? list.find(']') : std::min(list.find_first_of("[], \t\r\n"), list.size());
    if (end == std::string::npos) fail("a [ has no ]");
    const auto parts = is_range ? expand_numbers(list.substr(1, end - 1), most)
                                : std::vector{std::string(list.substr(0, end))};
    list.remove_prefix(is_range ? end + 1 : end);

    check_host_count(names.size() * parts.size(), most);
    if (names.back().size() + parts.back().size() > kLongestHostName)
      fail("a name has more than {} characters", kLongestHostName);
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      for (const std::string& part : parts) longer.push_back(name + part);
    }
    names = std::move(longer);
  }
  return names;
}

// Takes a number without its leading zeros, or one other character, off the text.
std::string_view take_number_or_character(std::string_view& text) {
  std::string_view part = text.substr(0, std::max<size_t>(1, text.find_first_not_of(kDigits)));
  text.remove_prefix(part.size());
  while (part.size() > 1 && part.front() == '0') part.remove_prefix(1);
  return part;
}

}  // namespace

std::string fold_hosts(std::vector<std::string> names) {
  std::ranges::sort(names, {}, [](const std::string& name) { return NumberedName(name).order(); });
  names.erase(std::ranges::unique(names).begin(), names.end());

  std::string list;
  for (size_t first = 0; first < names.size();) {
    const NumberedName name(names[first]);
    std::vector<std::string_view> numbers{name.digits};
    while (!name.digits.empty() && first + numbers.size() < names.size()) {
      const NumberedName next(names[first + numbers.size()]);
      if (next.prefix != name.prefix) break;
      numbers.push_back(next.digits);
    }
    if (first > 0) list += ',';
    list += numbers.size() == 1 ? names[first] : fmt::format("{}[{}]", name.prefix, fold_numbers(numbers));
    first += numbers.size();
  }
  return list;
}

std::vector<std::string> expand_hosts(std::string_view list, size_t most) {
  std::vector<std::string> names;
  std::unordered_set<std::string> seen;
  size_t listed = 0;
  try {
    std::string_view rest = list;
    for (size_t start = 0; (start = rest.find_first_not_of(kHostSeparators)) != std::string::npos;) {
      rest.remove_prefix(start);
      for (std::string& name : expand_entry(rest, most - listed)) {
        ++listed;
        if (seen.insert(name).second) names.push_back(std::move(name));
      }
    }
  } catch (const std::runtime_error& error) {
    fail("\"{}\" is no host list, such as gpu[017-032], of at most {} names: {}",
         shortened(printable(list.substr(0, 80)), 60), most, error.what());
  }
  return names;
}

std::string_view host_of(std::string_view node_name) {
  node_name = trimmed(node_name);
  const std::string_view host = node_name.substr(0, node_name.find_first_of(" \t"));
  // Until a host has named its adapter, that is "MT4129 ConnectX7   Mellanox Technologies" or the like.
  const bool is_default = node_name.find("Mellanox Technologies") != std::string::npos ||
                          node_name.ends_with("Aggregation Node") ||
                          node_name.starts_with("QLogic Infiniband");
  const bool is_unnamed = host == "localhost" || host.starts_with("localhost.") || host == "(none)";
  return is_default || is_unnamed ? std::string_view() : host;
}

bool natural_less(std::string_view a, std::string_view b) {
  std::string_view rest_a = a;
  std::string_view rest_b = b;
  while (!rest_a.empty() && !rest_b.empty()) {
    const std::string_view part_a = take_number_or_character(rest_a);
    const std::string_view part_b = take_number_or_character(rest_b);
    if (part_a == part_b) continue;
    const bool are_numbers =
        kDigits.find(part_a[0]) != std::string::npos && kDigits.find(part_b[0]) != std::string::npos;
    return are_numbers && part_a.size() != part_b.size() ? part_a.size() < part_b.size() : part_a < part_b;
  }
  return rest_a.empty() && rest_b.empty() ? a < b : rest_a.empty();
}

}  // namespace pmad

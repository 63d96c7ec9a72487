#include "counters/state_format.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "base/checksum.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

constexpr uint64_t kStateVersion = 2;
constexpr std::string_view kDriverPrefix = "hw/";

// The lines of a file, by their first word.
class NamedLines {
 public:
  using Line = std::vector<std::string>;

  explicit NamedLines(std::string_view text) {
    std::istringstream rest{std::string(text)};
    for (std::string line; std::getline(rest, line);) {
      std::istringstream row(line);
      const Line words(std::istream_iterator<std::string>(row), {});
      if (words.empty()) continue;
      if (words[0] != "checksum") body_ += fmt::format("{}\n", fmt::join(words, " "));
      lines_[words[0]] = words;
    }
  }

  const std::string& word(const std::string& name, size_t column = 1) const {
    const auto line = lines_.find(name);
    if (line == lines_.end() || column >= line->second.size())
      fail("\"{}\" is missing or cut short", printable(name.substr(0, 80)));
    return line->second[column];
  }

  uint64_t number(const std::string& name, size_t column = 1) const {
    const auto value = parse_number(word(name, column));
    if (!value) fail("\"{}\" is not a number", printable(word(name, column).substr(0, 32)));
    return *value;
  }

  const std::map<std::string, Line>& all() const { return lines_; }
  // However an editor has spaced it. A changed digit would otherwise pass for a count.
  uint64_t body_checksum() const { return checksum(body_); }

 private:
  std::map<std::string, Line> lines_;
  std::string body_;
};

Ledger::Entry parse_entry(const NamedLines& lines, const std::string& name, uint64_t version, Time read_at) {
  const auto column = [&](size_t index) { return lines.number(name, index); };
  const Ledger::Entry entry{.total = {{column(3), column(4), version > 1 ? column(7) : 0}, read_at},
                            .baseline = {column(5), column(6)},
                            .known = column(1) != 0,
                            .wide = column(2) != 0};
  if (std::ranges::max(entry.baseline) > entry.total.count())
    fail("the total of {} is below a baseline", name);
  return entry;
}

}  // namespace

std::string format_state(const StateKey& key, const Ledger& ledger, Time read_at) {
  const Ledger::Contents& contents = ledger.contents();
  fmt::memory_buffer text;
  const fmt::appender out(text);
  fmt::format_to(out, "pmad-state {}\nboot {}\nport {} {} {:#018x}\ntotals {:#018x} {} {}\n", kStateVersion,
                 key.boot_id, key.guid, key.port, key.location, contents.totals_id,
                 contents.source.empty() ? "-" : contents.source, read_at.time_since_epoch() / 1s);
  if (contents.has_manager) fmt::format_to(out, "manager 1\n");
  for (const auto& counter : kCounters) {
    const Ledger::Entry& entry = contents.entries[counter.id];
    const Total::Stored& total = entry.total.stored();
    fmt::format_to(out, FMT_COMPILE("{} {} {} {} {} {} {} {}\n"), counter.name, int{entry.known},
                   int{entry.wide}, total.count, total.last_reading, entry.baseline[kBasic],
                   entry.baseline[kExtended], total.surplus);
  }
  for (const auto& [name, total] : contents.driver)
    fmt::format_to(out, FMT_COMPILE("{}{} {} {}\n"), kDriverPrefix, name, total.count(),
                   total.last_reading());
  fmt::format_to(out, "checksum {:#018x}\n", checksum({text.data(), text.size()}));
  return fmt::to_string(text);
}

PortTotals parse_state(std::string_view text) {
  const NamedLines lines(without_bom(text));
  const uint64_t version = lines.number("pmad-state");
  if (version < 1 || version > kStateVersion)
    fail("it has format version {}, and this pmad reads versions 1 to {}", version, kStateVersion);
  if (lines.number("checksum") != lines.body_checksum()) fail("its checksum is wrong");

  StateKey key{lines.word("boot"), Guid{lines.number("port")}, static_cast<uint8_t>(lines.number("port", 2))};
  Ledger::Contents contents{.totals_id = lines.body_checksum()};
  Time read_at;
  if (version > 1) {
    key.location = lines.number("port", 3);
    contents.totals_id = lines.number("totals");
    contents.source = lines.word("totals", 2) == "-" ? "" : lines.word("totals", 2);
    read_at += std::chrono::seconds(static_cast<uint32_t>(lines.number("totals", 3)));
  }
  contents.has_manager = lines.all().contains("manager") && lines.number("manager") != 0;
  for (const auto& [name, words] : lines.all()) {
    if (const auto counter = find_counter(name)) {
      contents.entries[*counter] = parse_entry(lines, name, version, read_at);
    } else if (name.starts_with(kDriverPrefix)) {
      contents.driver[name.substr(kDriverPrefix.size())] = {{lines.number(name), lines.number(name, 2)},
                                                            read_at};
    }
  }
  return {key, Ledger(contents)};
}

}  // namespace pmad

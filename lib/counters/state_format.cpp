#include "counters/state_format.hpp"

#include <algorithm>
#include <sstream>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

constexpr uint64_t kVersion = 1;

// FNV-1a. A changed digit would otherwise pass for a count.
uint64_t checksum(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return hash;
}

class WordReader {
 public:
  explicit WordReader(std::string_view text) : words_(std::string(text)) {}

  std::string word() {
    std::string next;
    if (!(words_ >> next)) fail("it is cut short");
    return next;
  }

  uint64_t number() {
    const std::string text = word();
    const auto value = parse_number(text);
    if (!value) fail("\"{}\" is not a number", printable(text.substr(0, 32)));
    return *value;
  }

  WordReader& after(std::string_view keyword) {
    if (word() != keyword) fail("\"{}\" is missing", keyword);
    return *this;
  }

 private:
  std::istringstream words_;
};

std::string format_body(const StateKey& key, const Ledger& ledger) {
  fmt::memory_buffer text;
  const auto out = std::back_inserter(text);
  fmt::format_to(out, "pmad-state {}\nboot {}\nport {} {}\n", kVersion, key.boot_id, key.guid, key.port);
  for (const auto& counter : kCounters) {
    const Ledger::Entry& entry = ledger.entries()[counter.id];
    fmt::format_to(out, "{} {:d} {:d} {} {} {} {}\n", counter.name, entry.known, entry.wide, entry.total,
                   entry.last_reading, entry.baseline[kBasic], entry.baseline[kExtended]);
  }
  return fmt::to_string(text);
}

Ledger::Entry parse_entry(WordReader& reader, const CounterInfo& counter) {
  Ledger::Entry entry;
  entry.known = reader.after(counter.name).number() != 0;
  entry.wide = reader.number() != 0;
  entry.total = reader.number();
  entry.last_reading = reader.number();
  entry.baseline = {reader.number(), reader.number()};
  if (std::max({entry.last_reading, entry.baseline[kBasic], entry.baseline[kExtended]}) > entry.total) {
    fail("the total of {} is below its parts", counter.name);
  }
  return entry;
}

}  // namespace

std::string format_state(const StateKey& key, const Ledger& ledger) {
  const std::string body = format_body(key, ledger);
  return fmt::format("{}checksum {:#018x}\n", body, checksum(body));
}

std::optional<Ledger> parse_state(const StateKey& key, std::string_view text) {
  WordReader reader(without_bom(text));
  if (const uint64_t version = reader.after("pmad-state").number(); version != kVersion) {
    fail("it has format version {}, and this pmad reads version {}", version, kVersion);
  }
  const StateKey owner{.boot_id = reader.after("boot").word(),
                       .guid = Guid{reader.after("port").number()},
                       .port = static_cast<uint8_t>(reader.number())};
  Ledger::Entries entries;
  for (const auto& counter : kCounters) entries[counter.id] = parse_entry(reader, counter);

  const Ledger ledger(entries);
  if (reader.after("checksum").number() != checksum(format_body(owner, ledger)))
    fail("its checksum is wrong");
  if (owner.guid != key.guid || owner.port != key.port) fail("it belongs to another port");
  if (owner.boot_id != key.boot_id) return std::nullopt;
  return ledger;
}

}  // namespace pmad

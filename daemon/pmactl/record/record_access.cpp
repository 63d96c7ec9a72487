#include "record/record_access.hpp"

#include <variant>

#include "base/fail.hpp"
#include "history/window.hpp"
#include "record/record_reader.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {

std::string record_file(const std::string& named) {
  return named.empty() ? std::string(kDefaultRecord) : named;
}

int with_record(const std::string& named, const NodeNames& names, const std::function<int(Timeline&)>& read) {
  const std::string file = record_file(named);
  try {
    const Database database = open_record_to_read(file);
    RecordReader reader(database);
    if (reader.watched.empty()) fail("{} holds no round yet", file);
    reader.name_nodes(names);
    return read(reader);
  } catch (const SqliteError& error) {
    fail("{}", record_problem(file, error));
  }
}

WallTime moment_from(std::string_view flag, const std::string& text, WallTime now) {
  try {
    const Since since = parse_since(text, local_zone);
    const auto* span = std::get_if<Millis>(&since);
    return span != nullptr ? now - *span : std::get<WallTime>(since);
  } catch (const std::runtime_error&) {
    fail(
        "{} takes a span such as 90s, 15m, 2h or 7d, @EPOCH, or a date such as '2026-03-01 03:10', not "
        "\"{}\"",
        flag, text.substr(0, 40));
  }
}

}  // namespace pmad

#include "record/record_access.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <variant>

#include "assess/fault_comments.hpp"
#include "base/text.hpp"
#include "history/window.hpp"
#include "model/directory.hpp"
#include "os/files.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {

std::vector<std::string> record_files(const std::vector<std::string>& named) {
  std::vector<std::string> files;
  std::set<fs::path> seen;
  std::error_code ignored;
  std::ranges::copy_if(named, std::back_inserter(files), [&](const std::string& file) {
    return seen.insert(fs::weakly_canonical(fs::absolute(file), ignored)).second || ignored;
  });
  if (!files.empty()) return files;
  const fs::path folder(kRecordFolder);
  // An unreadable folder is listed too, so that a subnet is not silently left out of the answer.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    std::error_code error;
    if (entry.is_directory(ignored) && (fs::exists(entry.path() / kRecordName, error) || error))
      files.push_back(entry.path() / kRecordName);
  }
  std::ranges::sort(files);
  if (files.empty() || is_there(folder / kRecordName)) files.insert(files.begin(), folder / kRecordName);
  return files;
}

OpenRecord::OpenRecord(std::string name, const NodeNames& names)
    : file(std::move(name)), database(open_record_to_read(file)), timeline(database) {
  if (timeline.watched.empty()) fail("{} holds no round yet", file);
  timeline.name_nodes(names);
  apply_comments(timeline.faults, timeline.comments, read_clocks().wall, timeline.longest_gap);
}

OpenRecords open_records(const std::vector<std::string>& named, const NodeNames& names) {
  OpenRecords records;
  for (const std::string& file : record_files(named))
    in_record(file, [&] { records.emplace_back(file, names); });
  return records;
}

std::vector<OpenRecord*> records_with(OpenRecords& records, const std::string& node,
                                      std::optional<uint8_t> port) {
  std::vector<OpenRecord*> found;
  for (OpenRecord& record : records) {
    const FabricSnapshot snapshot = record.timeline.snapshot_at(record.timeline.last_round());
    const PortList ports = Directory(snapshot.ports, snapshot.routes.lmc).look_up(node, port).ports;
    const auto has_the_port = [&](const Port* one) {
      return one->self.port == port.value_or(one->self.port);
    };
    if (std::ranges::any_of(ports, has_the_port)) found.push_back(&record);
  }
  if (found.empty())
    fail("no record has a node \"{}\"{}", printable(node), port ? fmt::format(" with a port {}", *port) : "");
  return found;
}

// With one record, the caller's own search says what is wrong, and may look at another time.
OpenRecord& record_with(OpenRecords& records, const std::string& node, std::optional<uint8_t> port) {
  if (records.size() == 1) return records.front();
  const std::vector<OpenRecord*> found = records_with(records, node, port);
  if (found.size() > 1)
    fail("\"{}\" is in {} and in {}; choose one with --record", printable(node), found[0]->file,
         found[1]->file);
  return *found.front();
}

WallTime moment_from(std::string_view flag, const std::string& text, WallTime now, SpanIs way) {
  try {
    const Since since = parse_since(text, local_zone);
    const auto* span = std::get_if<Millis>(&since);
    if (span == nullptr) return std::get<WallTime>(since);
    return way == SpanIs::ago ? now - *span : now + *span;
  } catch (const std::runtime_error&) {
    fail(
        "{} takes a span such as 90s, 15m, 2h or 7d, @EPOCH, or a date such as '2026-03-01 03:10', not "
        "\"{}\"",
        flag, text.substr(0, 40));
  }
}

}  // namespace pmad

// What the subcommands that read the record have in common.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fail.hpp"
#include "record/record_reader.hpp"

namespace pmad {

// Those that are named, or else all that this host's recorders keep.
std::vector<std::string> record_files(const std::vector<std::string>& named);

// Passes on what `work` returns. A problem with the file is thrown with its name.
auto in_record(const std::string& file, const auto& work) {
  try {
    return work();
  } catch (const SqliteError& error) {
    fail("{}", record_problem(file, error));
  }
}

// A record that has a round, as it is at one moment.
struct OpenRecord {
  OpenRecord(std::string name, const NodeNames& names);

  const std::string file;
  const Database database;
  RecordReader timeline;
};
using OpenRecords = std::list<OpenRecord>;

// Their faults have the comments applied.
OpenRecords open_records(const std::vector<std::string>& named, const NodeNames& names);

// Those that have such a node now. Throws if there is none.
std::vector<OpenRecord*> records_with(OpenRecords& records, const std::string& node,
                                      std::optional<uint8_t> port);
// Also throws if there are several.
OpenRecord& record_with(OpenRecords& records, const std::string& node, std::optional<uint8_t> port);

// From the value of a flag such as --since. A span counts back from `now`, or for what is to come, on from
// it.
enum class SpanIs : uint8_t { ago, ahead };
WallTime moment_from(std::string_view flag, const std::string& text, WallTime now, SpanIs way = SpanIs::ago);

}  // namespace pmad

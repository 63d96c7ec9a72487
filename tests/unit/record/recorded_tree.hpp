// The tests' tree, whose rounds go into a real record.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/process.hpp"
#include "record/record_reader.hpp"
#include "unit/fabric/test_fabric.hpp"

namespace pmad {

class RecordedTree : public TestFabric {
 public:
  using TestFabric::TestFabric;

  void start_recording(RecordLimits limits = {}) {
    if (routes.tables.empty()) tree();
    settings.record = {file, limits};
    restart();
  }

  // The window counts from midnight.
  Report explained(const FabricScope& scope, Millis since, Millis until, const NodeNames& names = {}) const {
    const Database database = open_record_to_read(file);
    RecordReader reader(database);
    reader.name_nodes(names);
    return assess(reader, {{kMidnight + since, kMidnight + until}, scope, {}, false, utc});
  }

  static FabricScope hosts(const std::vector<std::string>& names) {
    return {names.empty() ? ScopeKind::fabric : ScopeKind::hosts, names};
  }

  static std::string text_of(const Report& report) {
    return brief(collect([&](const TextSink& sink) { write_explain_text(report, false, sink); }));
  }

  std::string text(const std::vector<std::string>& names, Millis since, Millis until) const {
    return text_of(explained(hosts(names), since, until));
  }

  int64_t query(std::string_view sql) const { return open_record_to_read(file).integer_of(sql); }
  Millis elapsed() const { return time - kMidnight; }

  lab::TempDir folder;
  std::string file = folder / "fabric.db";
};

}  // namespace pmad

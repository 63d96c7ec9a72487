// pmad-json(5) against the table of the kinds of finding.
#include <gmock/gmock.h>

#include <regex>
#include <set>
#include <sstream>

#include "harness/process.hpp"
#include "judge/finding_kinds.hpp"

namespace pmad {
namespace {

// Each entry of the section begins a line with its name in bold. scdoc lets an underscore be escaped.
std::vector<std::string> kinds_in_man_page() {
  const std::regex entry(R"(^\*([^*]+)\*)");
  std::istringstream page(lab::read_text(PMAD_SOURCE_DIR "/docs/man/pmad-json.5.scd"));
  std::vector<std::string> kinds;
  bool is_in_section = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("# ")) is_in_section = line == "# KINDS OF FINDING";
    std::erase(line, '\\');
    if (std::smatch match; is_in_section && std::regex_search(line, match, entry)) kinds.push_back(match[1]);
  }
  return kinds;
}

TEST(FindingKinds, TheManPageDescribesEachOnceAndNoOther) {
  std::set<std::string> kinds;
  for (const KindRow& row : kFindingKinds) kinds.emplace(row.name);
  EXPECT_THAT(kinds_in_man_page(), testing::UnorderedElementsAreArray(kinds));
}

}  // namespace
}  // namespace pmad

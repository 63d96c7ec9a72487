// A report's subjects and events, as the page lists them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.hpp"

namespace pmad {

// Any text in it may be other people's.
struct PageFinding {
  struct Ends {
    PortRef near;
    std::optional<PortRef> far;
  };

  std::string_view kind;
  Severity severity = Severity::note;
  std::string subject;  // empty if it is about its first cable
  std::vector<Ends> cables;
  std::vector<std::string> causes;
  std::string_view advice;
  std::vector<Period> periods;
};

// Worst first.
std::vector<PageFinding> page_findings(const Report& report);

}  // namespace pmad

// A fabric and its findings as one HTML file, which needs no server and no network.
#pragma once

#include "health/finding.hpp"
#include "history/counts.hpp"
#include "output/prometheus.hpp"
#include "topology/topology.hpp"

namespace pmad {

struct PageFinding {
  struct Cable {
    CableEnd near;
    std::optional<CableEnd> far;
  };

  std::string kind;
  Severity severity = Severity::note;
  std::string subject;  // empty if it is about its first cable
  std::vector<Cable> cables;
  std::vector<std::string> causes;
  std::string_view advice;
  std::vector<Period> periods;
};

// Any text in it may be other people's.
struct Page {
  struct Timeline {
    Period window;
    std::vector<Period> gaps;
  };

  const Ports& ports;
  size_t faults = 0;
  bool is_complete = false;
  std::vector<std::string> summary;
  std::string_view command;
  WallTime time;
  Zone zone = nullptr;
  std::string_view counters_heading;
  std::vector<PageFinding> findings;        // worst first
  std::optional<std::vector<PortKey>> job;  // one end of each link that a job may use
  std::optional<Timeline> timeline;
};

void write_page(const Page& page, const TextSink& sink);

}  // namespace pmad

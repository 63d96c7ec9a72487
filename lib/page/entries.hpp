// What a page lists: one entry for each cause, in the words of the text. Any of them may be other people's.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.hpp"

namespace pmad {

// Worst first.
enum class Mark : uint8_t { fault, known, unknown, warning, congested, note, ok };
inline constexpr auto kMarkNames =
    std::to_array<std::string_view>({"fault", "known", "unknown", "warning", "congested", "note", "ok"});

// A cable's ends in the page's one order: a switch first, and then by name.
struct CableEnds {
  PortRef first;
  std::optional<PortRef> second;

  static CableEnds of(const PortRef& near, const std::optional<PortRef>& far);
  // The cable that the report's snapshot has at a port.
  static CableEnds at(const Report& report, const PortRef& port);
};

struct PageLine {
  std::string text;
  std::string when;
  std::optional<Period> period;
  Mark mark = Mark::note;
};

// One fault of a subject, or its notes.
struct PagePart {
  std::string heading;
  std::optional<Period> period;
  std::vector<PageLine> lines;
};

struct PageEntry {
  // Where the entry is listed. Every entry is also in the panels of its cables and nodes.
  enum class Place : uint8_t {
    list,      // among those of its mark
    lane,      // there, and on the time line
    group,     // within the entry of the hosts that went away with it
    restarts,  // among what restarts and outages left behind
  };
  static constexpr auto kPlaceNames = std::to_array<std::string_view>({"list", "lane", "group", "restarts"});

  std::string_view kind;
  Mark mark = Mark::note;
  Place place = Place::list;
  std::string_view key;  // with its subject, this tells it from other entries in an address
  std::string title;     // empty if it is about its first cable
  std::vector<NodePtr> nodes;
  std::vector<CableEnds> cables;
  std::string state;
  std::vector<PagePart> parts;
  std::vector<std::array<std::string_view, 2>> advice;  // a label, and what to do about it
  size_t members = 0;                                   // the entries of a group follow it
};

// Keeps a large fabric's page small. Faults, doubts and warnings have no limit.
class NoteLimit {
 public:
  // Counts a note, and returns whether it is still listed.
  bool admits(std::string_view kind) { return ++counts_[kind] <= kMostOfAKind; }
  // Adds an entry for each kind that had more.
  void tell_of_the_rest(std::vector<PageEntry>& entries) const;

 private:
  static constexpr size_t kMostOfAKind = 1000;
  std::map<std::string_view, size_t> counts_;
};

// Whether the report is of more than one moment, so that its findings can be put on a time line.
bool has_time_line(const Report& report);

// Of cables, nodes and outages, in the report's order.
std::vector<PageEntry> subject_entries(const Report& report);
// Of the time that was not recorded, and of the ports that were not read.
std::vector<PageEntry> unread_entries(const Report& report);
// Of restarts, other events and the busiest port. The most telling of each kind come first.
std::vector<PageEntry> event_entries(const Report& report);

}  // namespace pmad

#include "render/cable_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

constexpr size_t kWidestColumn = (kWidestCell - 2) / 2;

// Each cell starts at its column if it can, and else on the next line.
std::string lay_out(const CableRow& row, size_t peer_column, size_t cause_column) {
  std::string text;
  std::string line = row.kind;
  const auto place = [&](const std::string& cell, size_t column, size_t gap) {
    if (!line.empty() && std::max(column, length_of(line) + gap) + length_of(cell) > kLineWidth) {
      text += std::exchange(line, "") + '\n';
      if (column + length_of(cell) > kLineWidth) column = kKindWidth;
    }
    line.append(std::max(column, length_of(line) + gap) - length_of(line), ' ');
    line += cell;
  };
  place(row.port, kKindWidth, 1);
  if (!row.peer.empty()) place(row.peer, peer_column, 2);
  const bool all_fit = std::ranges::all_of(
      row.causes, [&](const auto& cause) { return cause_column + length_of(cause) < kLineWidth; });
  if (!all_fit) text += std::exchange(line, "") + '\n';
  for (size_t index = 0; index < row.causes.size(); ++index) {
    place(row.causes[index] + (index + 1 < row.causes.size() ? "," : ""),
          all_fit ? cause_column : kKindWidth + 2, index == 0 ? 2 : 1);
  }
  return text + line + '\n';
}

// A cause that is too long for a line is broken at its commas.
std::vector<std::string> fitted(const std::vector<std::string>& causes, size_t longest) {
  std::vector<std::string> parts;
  for (std::string_view cause : causes) {
    for (size_t comma = 0;
         cause.size() > kWidestCell - 3 && (comma = cause.find(", ")) != std::string::npos;) {
      parts.push_back(shortened(std::string(cause.substr(0, comma)), longest));
      cause.remove_prefix(comma + 2);
    }
    parts.push_back(shortened(std::string(cause), longest));
  }
  return parts;
}

}  // namespace

std::string row_kind(const Subject& subject) {
  const Finding& worst = subject.worst();
  if (subject.is_known() && worst.is_fault()) return "(known)";
  return worst.is_fault() ? std::string(worst.label()) : fmt::format("({})", worst.label());
}

CableRow cable_row(const Report& report, const Subject& subject, bool whole) {
  const size_t longest = whole ? SIZE_MAX : kLongestHostList;
  CableRow row{row_kind(subject),
               brief_subject_name(report, subject, subject.host_away.empty() ? kWidestCell : longest),
               subject.far ? report.name_of.brief(*subject.far, kWidestCell) : "-",
               fitted(causes_of(report, subject),
                      subject.is_cable() && !subject.is_known() ? kWidestCell - 3 : longest)};
  if (const std::string host = listed_host_name(subject); !host.empty())
    row.peer = shortened(host, kWidestCell);
  return row;
}

void write_cable_rows(const std::vector<CableRow>& rows, const TextSink& sink) {
  const auto width_of = [&](std::string CableRow::* cell) {
    size_t width = 0;
    for (const CableRow& row : rows) {
      if (!row.peer.empty() && length_of(row.*cell) <= kWidestColumn)
        width = std::max(width, length_of(row.*cell));
    }
    return width + 2;
  };
  const size_t peer_column = kKindWidth + width_of(&CableRow::port);
  const size_t cause_column = peer_column + width_of(&CableRow::peer);
  for (const CableRow& row : rows) sink(lay_out(row, peer_column, cause_column));
}

}  // namespace pmad

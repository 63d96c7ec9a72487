#include "harness/page_and_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>

namespace lab {
namespace {

constexpr auto kLineMarks =
    std::to_array<std::string_view>({"fault", "known", "unknown", "warning", "congested note", "note"});

struct PageWords {
  std::string kind;
  std::string mark;
  std::string words;
  bool is_in_text = false;
};

std::string replaced(std::string text, std::string_view part, std::string_view by = "") {
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += by.size())
    text.replace(at, part.size(), by);
  return text;
}

// Tables call a managed switch "leaf3", and titles have all of "MF0;leaf3:MQM8700/U1".
std::string with_short_names(std::string text) {
  for (size_t at = 0; (at = text.find("MF0;", at)) != std::string::npos; ++at) {
    const size_t model = text.find(':', at);
    const size_t chip = text.find('/', model);
    if (chip != std::string::npos && text.compare(chip, 3, "/U1") == 0)
      text.erase(model, chip + 3 - model).erase(at, 4);
  }
  return text;
}

// "port 1" is not in "port 12". A phrase that the text has cut short may end anywhere.
bool has_phrase(std::string_view words, std::string_view phrase) {
  const bool is_cut = phrase.ends_with("...");
  if (is_cut) phrase.remove_suffix(3);
  const auto is_edge = [&](size_t at) {
    return at >= words.size() || std::isalnum(static_cast<uint8_t>(words[at])) == 0;
  };
  for (size_t at = 0; (at = words.find(phrase, at)) != std::string::npos; ++at) {
    if (is_edge(at - 1) && (is_cut || is_edge(at + phrase.size()))) return true;
  }
  return false;
}

nlohmann::json data_of(std::string_view page) {
  constexpr std::string_view kOpening = R"(<script id="report" type="application/json">)";
  const size_t start = page.find(kOpening);
  if (start == std::string::npos)
    throw std::runtime_error("that is no page: " + std::string(page.substr(0, 200)));
  page.remove_prefix(start + kOpening.size());
  return nlohmann::json::parse(page.substr(0, page.find("</script>")));
}

PageWords words_of(const nlohmann::json& data, const nlohmann::json& finding) {
  const auto value = [&](const nlohmann::json& number) { return data["values"][number.get<size_t>()]; };
  const nlohmann::json sort = value(finding[0]);
  std::string title = value(finding[1]);
  const bool is_cable = title.empty();
  for (size_t side = 0; side < 2 && is_cable; ++side) {
    const auto number = data["cables"][finding[4][0].get<size_t>()][side].get<int64_t>();
    if (number < 0) continue;
    const nlohmann::json& port = data["ports"][number];
    title += fmt::format("{} port {} | ", data["nodes"][port[0].get<size_t>()][0].get<std::string>(),
                         port[1].dump());
  }
  PageWords found{sort[0], sort[1]};
  const auto add = [&](std::string_view words) { found.words.append(words).append(" | "); };
  for (const std::string& words : {found.kind, found.mark, title, value(finding[2]).get<std::string>()})
    add(words);
  // The line for a port that was not read has the port's GUID in place of the node's.
  if (const size_t guid = title.find(" 0x"); guid != std::string::npos)
    add(std::string(title).erase(guid, 19));
  size_t faults = 0;
  for (const nlohmann::json& part : finding[5]) {
    add(value(part[0]).get<std::string>());
    faults += part[1][0][2] == 0 ? 1 : 0;
    for (const nlohmann::json& line : part[1]) {
      add(title + " " + value(line[0]).get<std::string>());
      add(value(line[1]).get<std::string>());
      add(kLineMarks.at(line[2].get<size_t>()));
    }
  }
  if (faults == 1) add("1 fault");
  found.words = with_short_names(found.words);
  return found;
}

// A line that begins with a space goes on with the row before.
std::vector<std::string> rows_of(std::string_view text) {
  std::vector<std::string> rows;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.find("--all lists") != std::string::npos || line.ends_with(" CAUSE")) continue;
    if (line.starts_with(' ') && !rows.empty()) {
      rows.back() += rows.back().starts_with("advice") ? line.substr(1) : line;
    } else {
      rows.emplace_back(line);
    }
  }
  return rows;
}

// `sweep --all` also lists the cables that have no finding.
bool is_without_finding(const std::string& row) {
  const bool has_cause = row.find("link ") != std::string::npos || row.find(" stay") != std::string::npos;
  return row.starts_with("ok ") || row.starts_with("empty ") || row.starts_with("unread ") ||
         (row.starts_with("down ") && !has_cause);
}

std::vector<std::string> phrases_of(std::string row) {
  if (const size_t guid = row.find(" (0x"); guid != std::string::npos)
    row.erase(guid, row.find(')', guid) + 1 - guid);
  for (const char* lead : {"the far end ", "last at ", "the last of "}) row = replaced(row, lead);
  for (const char* separator : {": ", ", ", "; ", " - ", "(", ")", "  "})
    row = replaced(row.append(" "), separator, "\n");
  std::vector<std::string> phrases;
  std::vector<std::string> ends;
  size_t side = 0;
  for (size_t at = 0; at < row.size(); at = row.find('\n', at) + 1) {
    if (row.find('\n', at) == std::string::npos) row += '\n';
    std::string phrase = row.substr(at, row.find('\n', at) - at);
    phrase.erase(0, phrase.find_first_not_of(' ')).erase(phrase.find_last_not_of(' ') + 1);
    if (phrase == "far end") side = 1;
    if (phrase.empty() || phrase == "-" || phrase == "?" || phrase == "far end") continue;
    if (phrase.find(" port ") != std::string::npos) ends.push_back(phrase);
    const bool is_a_count =
        std::isupper(static_cast<uint8_t>(phrase[0])) != 0 && phrase.find(" +") != std::string::npos;
    const bool follows_a_restart = !phrases.empty() && phrases.back().find("restart") != std::string::npos;
    phrases.push_back(is_a_count && ends.size() == 2 && !follows_a_restart ? ends[side] + ": " + phrase
                                                                           : phrase);
  }
  return phrases;
}

}  // namespace

std::vector<std::string> disagreements(std::string_view page, std::string_view text) {
  const nlohmann::json data = data_of(page);
  std::vector<PageWords> findings{{.is_in_text = true}};
  for (const nlohmann::json& line : data["summary"])
    findings.front().words += with_short_names(line.get<std::string>()) + " | ";
  std::set<std::string> advice;
  for (const nlohmann::json& finding : data["findings"]) {
    findings.push_back(words_of(data, finding));
    for (const nlohmann::json& labelled : data["values"][finding[0].get<size_t>()][4])
      advice.insert(labelled[1].get<std::string>());
  }

  std::vector<std::string> found;
  for (const std::string& row : rows_of(text)) {
    bool is_on_page = is_without_finding(row) ||
                      (row.starts_with("advice") && advice.contains(row.substr(row.find(": ") + 2)));
    const std::vector<std::string> phrases =
        is_on_page ? std::vector<std::string>() : phrases_of(with_short_names(row));
    for (PageWords& finding : findings) {
      if (!phrases.empty() &&
          std::ranges::all_of(phrases, [&](const auto& one) { return has_phrase(finding.words, one); }))
        is_on_page = finding.is_in_text = true;
    }
    if (!is_on_page) found.push_back("only in the text: " + row);
  }
  for (const PageWords& finding : findings) {
    // A sweep prints its last five restarts alone.
    if (!finding.is_in_text && finding.kind != "restarted")
      found.push_back("only on the page: " + finding.words);
  }
  return found;
}

}  // namespace lab

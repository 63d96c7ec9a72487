// Subjects and findings as JSON, for the record's faults and for its findings of the subnet.
#pragma once

#include <type_traits>
#include <vector>

#include "json/fields.hpp"
#include "model/subnet_finding.hpp"

namespace pmad {

Json list_of(const auto& items, const auto& write) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(write(item));
  return list;
}

template <typename Read>
auto read_list(const Json& list, Read read) {
  std::vector<std::invoke_result_t<Read, const Json&>> items;
  for (const Json& item : list) items.push_back(read(item));
  return items;
}

// The readers throw for JSON that does not fit.
Json stored_end(const PortRef& end);
PortRef read_end(const Json& json);
// Without its findings.
Json stored_subject(const Subject& subject);
Subject read_subject(const Json& json);
Json stored_finding(const Finding& finding);
Finding read_stored_finding(const Json& json);

// Without its period, which has columns of its own.
std::string stored_host_finding(Finding finding);
Finding read_host_finding(const std::string& text);

std::string stored_subnet_findings(const SubnetFindings& findings);
// Throws SqliteError.
SubnetFindings read_subnet_findings(const std::string& text);

}  // namespace pmad

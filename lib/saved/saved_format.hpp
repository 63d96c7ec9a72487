// What the writer and the reader of a saved sweep agree on.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "json/link_json.hpp"
#include "saved/saved_fields.hpp"

namespace pmad {

inline constexpr std::string_view kSavedSweepStart = R"({"format":"pmactl sweep")";
inline constexpr uint64_t kSavedSweepVersion = 1;

inline constexpr auto kUnexploredNames =
    std::to_array<std::string_view>({"no", "silent_peer", "no_port_info", "duplicate_guid", "too_far"});
inline constexpr auto kPlrNames = std::to_array<std::string_view>({"not_asked", "off", "on", "unknown"});
inline constexpr auto kBlameNames = std::to_array<std::string_view>({"unknown", "this_end", "far_end"});

constexpr const auto& names_for(Role /*value*/) { return kRoleNames; }
constexpr const auto& names_for(Unexplored /*value*/) { return kUnexploredNames; }
constexpr const auto& names_for(Plr /*value*/) { return kPlrNames; }
constexpr const auto& names_for(LastDown::Blame /*value*/) { return kBlameNames; }
constexpr const auto& names_for(ManagerInfo::State /*value*/) { return ManagerInfo::kStateNames; }
constexpr const auto& names_for(SubnetChecks /*value*/) { return kSubnetChecksNames; }
constexpr const auto& names_for(PortState /*value*/) { return kLinkStateNames; }

template <typename Value>
concept NamedValue = requires(Value value) { names_for(value); };

}  // namespace pmad

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "page/fabric_json.hpp"
#include "page/time_axis.hpp"
#include "render/phy_inventory.hpp"

namespace pmad {
namespace {

// The plots of the cables that have nothing worse than a note share this many bars.
constexpr int64_t kBarsOfSoundCables = 40'000;

// A bar is its first bin, its last bin and its count. Rises within `bins_of_a_bar` share one.
std::vector<uint64_t> bars_of(const std::vector<Rise>& rises, Period window, int64_t bins_of_a_bar) {
  const auto first_bin = [&](WallTime time) {
    const int64_t bin = std::min(position_in(window, time, kPlotBins), kPlotBins - 1);
    return static_cast<uint64_t>(bin - (bin % bins_of_a_bar));
  };
  std::vector<uint64_t> bars;
  for (const Rise& rise : rises) {
    const uint64_t last = std::min<uint64_t>(first_bin(rise.last) + bins_of_a_bar, kPlotBins) - 1;
    if (!bars.empty() && bars[bars.size() - 2] == last) {
      bars.back() = saturating_add(bars.back(), rise.count);
      continue;
    }
    const uint64_t first = std::max(first_bin(rise.first), bars.empty() ? 0 : bars[bars.size() - 2] + 1);
    bars.insert(bars.end(), {first, last, rise.count});
  }
  return bars;
}

class CableWriter {
 public:
  CableWriter(const Report& report, const FabricIndex& index, ValueTable& values)
      : report_(report), index_(index), values_(values), is_whole_(is_all_known()) {
    int64_t plots = 1;
    for (const CableDetails& cable : report.cables)
      plots += std::ssize(cable.ends[0].counters) + std::ssize(cable.ends[1].counters);
    bars_of_a_sound_cable_ = std::clamp<int64_t>(kBarsOfSoundCables / plots, 1, kPlotBins);
  }

  // Empty if the report is of one moment.
  std::string counts_heading() const {
    if (report_.baseline) return "Since the baseline " + printable(report_.baseline_file);
    return has_time_line(report_) ? "Counted in the window" : "";
  }

  std::string text_for(const FabricIndex::IndexedCable& cable) {
    std::string text =
        fmt::format("[{},{},{},{}", cable.first, cable.second ? static_cast<int64_t>(*cable.second) : -1,
                    cable.is_current ? 1 : 0, values_.number_of(verdict_of(cable)));
    for (const std::optional<size_t> port : {std::optional(cable.first), cable.second}) {
      if (port && cable.details != nullptr && !counts_heading().empty())
        text += fmt::format(",{}", values_.number_of(end_json(cable, index_.ports[*port])));
    }
    return text + ']';
  }

 private:
  // What holds for every cable alike.
  bool is_all_known() const {
    if (report_.scope == ScopeKind::faults) return report_.is_complete();
    return report_.gaps.empty() && report_.snapshot->why_not_discovered.empty();
  }

  // What a cable's panel says if no finding is about it: a mark, which may be empty, and the words.
  Json verdict_of(const FabricIndex::IndexedCable& cable) const {
    const PortList ends{index_.ports[cable.first].seen,
                        index_.ports[cable.second.value_or(cable.first)].seen};
    const auto is_in_doubt = [](const Port* end) {
      return end == nullptr || !end->error.empty() || end->is_unexplored() || has_unjudged_phy(*end);
    };
    const bool is_narrow = report_.scope == ScopeKind::hosts || report_.scope == ScopeKind::cable;
    if (is_narrow && cable.details == nullptr)
      return {"", "The question is not about this link, so it was not judged."};
    if (report_.is_audit) return {"", "The audit found nothing here. It reads no counters."};
    if (!cable.is_current) return {"", "No fault was found while it was there."};
    if (ends[0] != nullptr && ends[0]->is_down())
      return {"", cable.second ? "The link is down." : "The link is down, and no cable is known here."};
    if (!is_whole_ || std::ranges::any_of(ends, is_in_doubt))
      return {kMarkNames[raw(Mark::unknown)], "No fault was found, but not everything is known."};
    return {kMarkNames[raw(Mark::ok)], "No fault was found."};
  }

  Json end_json(const FabricIndex::IndexedCable& cable, const FabricIndex::IndexedPort& port) {
    const EndDetails& end = cable.details->ends.at(cable.details->near == port.ref ? 0 : 1);
    const Period window = report_.window;
    const int64_t bars = cable.worst < Mark::congested ? kPlotBins : bars_of_a_sound_cable_;
    Json series = Json::array();
    for (const CounterFacts& counter : end.counters) {
      series.push_back(
          {values_.number_of_text(counter.name), std::to_string(sum_in(counter.rises, window).possible)});
      if (has_time_line(report_) && bars > 1)
        series.back().push_back(bars_of(counter.rises, window, (kPlotBins + bars - 1) / bars));
    }
    Json stretches = Json::array();
    Millis counted{};
    for (const Period& time : end.counted) {
      counted += time.length();
      stretches.push_back({position_in(window, time.since), position_in(window, time.until)});
    }
    const auto [time_text, none] = words_for(counted, port.seen);
    return {values_.number_of_text(fmt::format("{}", fmt::join(end.serials, ", "))),
            values_.number_of(Json{time_text, none, has_time_line(report_) ? stretches : Json::array()}),
            series};
  }

  // How long the port was counted, and what stands for a counter that did not rise.
  std::pair<std::string, std::string_view> words_for(Millis counted, const Port* seen) const {
    if (report_.baseline) {
      const bool is_compared = seen != nullptr && change_since(report_.baseline, *seen);
      if (!is_compared) return {"", "not known"};
      return {report_.baseline->has_time ? span_text(counted) : "", "none"};
    }
    const Millis whole = report_.window.length();
    if (counted == 0ms)
      return {"none of " + span_text(whole), report_.is_present ? "not read" : "not recorded"};
    if (whole - counted <= 1ms) return {span_text(whole), "none"};
    return {fmt::format("{} of {}", span_text(counted), span_text(whole)), "none seen"};
  }

  const Report& report_;
  const FabricIndex& index_;
  ValueTable& values_;
  const bool is_whole_;
  int64_t bars_of_a_sound_cable_ = 0;
};

}  // namespace

void write_page_cables(const Report& report, const FabricIndex& index, ValueTable& values,
                       const TextSink& sink) {
  CableWriter writer(report, index, values);
  sink(fmt::format(",\n\"countsHeading\":{},\n\"cables\":[", script_text(writer.counts_heading())));
  for (const char* separator = ""; const FabricIndex::IndexedCable& cable : index.cables)
    sink(std::exchange(separator, ",") + writer.text_for(cable));
  sink("]");
}

}  // namespace pmad

#include "model/subject.hpp"

#include <utility>

namespace pmad {

std::vector<Finding> Subject::findings() const {
  std::vector<Finding> all = faults.empty() ? std::vector<Finding>() : faults.back().findings;
  all.insert(all.end(), notes.begin(), notes.end());
  return all;
}

SeriesKey Subject::series() const {
  if (life) return life->series;
  SeriesKey series{near, far, "", std::string(worst().label())};
  if (outage || !ports.empty() || kind == Kind::subnet) series.near = {near.node, 0, near.node->guid};
  const auto rank = [](const PortRef& end) { return std::pair(!end.node->is_switch(), end); };
  if (series.far && rank(*series.far) < rank(near)) std::swap(series.near, *series.far);
  series.name = outage ? outage->name : series.near.node->name;
  return series;
}

SubjectKey key_of(const Subject& subject) {
  if (!subject.is_cable()) {
    // A host is keyed by its first adapter. The key has that twice, so that it differs from the adapter's
    // own.
    const PortRef node = subject.near.whole_node();
    return {subject.kind, node,
            subject.outage && subject.outage->is_host ? std::optional(node) : std::nullopt};
  }
  if (subject.far && *subject.far < subject.near) return {subject.kind, *subject.far, subject.near};
  return {subject.kind, subject.near, subject.far};
}

std::vector<PortRef> ends_of(const Subject& subject) {
  std::vector ends = subject.ports;
  if (ends.empty()) ends.push_back(subject.near);
  if (subject.far) ends.push_back(*subject.far);
  if (!subject.outage) return ends;
  for (const auto& link : subject.outage->links) ends.insert(ends.end(), link.begin(), link.end());
  return ends;
}

}  // namespace pmad

#include "model/fault.hpp"

#include "model/round_clock.hpp"

namespace pmad {

std::vector<Finding> Fault::findings() const {
  std::vector<Finding> all = settled;
  all.insert(all.end(), recent.begin(), recent.end());
  return all;
}

void Fault::name_nodes(const NodeNames& names) {
  subject.near.node = named_by(names, subject.near.node);
  if (subject.far) subject.far->node = named_by(names, subject.far->node);
}

void Fault::redate(const Redating& redated) {
  for (WallTime* time : {&life.since, &life.opened, &last_shown, &last_lasted}) *time = redated(*time);
  if (life.closed) life.closed->time = redated(life.closed->time);
  for (std::vector<Finding>* list : {&recent, &settled}) {
    for (Finding& finding : *list) {
      if (finding.period) finding.period = redated(*finding.period);
      if (finding.time) finding.time = redated(*finding.time);
    }
  }
}

}  // namespace pmad

#include "weeks/operator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "assess/fault_comments.hpp"
#include "assess/fault_report.hpp"
#include "record/record_comments.hpp"
#include "record/record_faults.hpp"
#include "record/record_reader.hpp"

namespace weeks {

pmad::Report list_faults(const std::string& record, pmad::WallTime now) {
  pmad::TimelineFacts facts = pmad::read_fault_facts(pmad::open_record_to_read(record));
  apply_comments(facts.faults, facts.comments, now, facts.longest_gap);
  return report_of_faults(facts, now, utc);
}

Operator::Operator(const History& history, const SimulatedSubnet& subnet, std::string record)
    : history_(history), subnet_(subnet), record_(std::move(record)) {
  using enum Event::Kind;
  for (size_t number = 0; number < history.events.size(); ++number) {
    if (std::ranges::count(std::array{ack, resolve, downtime, repair}, history.events[number].kind) > 0)
      due_.push_back(number);
  }
  std::ranges::stable_sort(due_, std::greater(), [&](size_t number) { return history.events[number].said; });
}

void Operator::act(double now) {
  for (; !due_.empty() && history_.events[due_.back()].said <= now; due_.pop_back()) act_on(due_.back(), now);
}

void Operator::act_on(size_t number, double now) {
  using Kind = pmad::Comment::Kind;
  const Event& event = history_.events[number];
  pmad::Comment comment{.id = fmt::format("{:06x}", number),
                        .kind = event.kind == Event::Kind::ack ? Kind::ack : Kind::resolve,
                        .author = "ops",
                        .written = wall_time(now),
                        .when = {wall_time(event.at), wall_time(event.over())}};
  if (event.kind == Event::Kind::downtime) {
    comment.kind = Kind::downtime;
    name_nodes(comment, event.subject);
  } else {
    for (const pmad::Subject& subject : list_faults(record_, comment.written).subjects) {
      if (subject.is_cable() && subject.life && !subject.life->closed &&
          week_time(subject.life->opened) < event.at &&
          subnet_.cable_at(subject.near.node->guid, subject.near.port) == event.subject)
        comment.faults.emplace(subject.life->id, subject.life->worsenings);
    }
    if (comment.faults.empty()) return;
  }
  deeds_[number] = {now, comment.faults.empty() ? 0 : comment.faults.begin()->first};
  if (event.kind != Event::Kind::repair) write_comment(pmad::open_record_to_comment(record_), comment);
}

void Operator::name_nodes(pmad::Comment& downtime, size_t machine) const {
  const pmad::Database database = pmad::open_record_to_read(record_);
  const pmad::RecordReader record(database);
  downtime.subject = history_.layout.machines[machine].name;
  for (const pmad::Port& port : record.snapshot_at(record.last_round()).ports) {
    const pmad::Node& node = *port.self.node;
    if (SimulatedSubnet::machine_with(node.guid) != machine) continue;
    downtime.nodes.insert(node.guid);
    if (std::string key = machine_key(node); !key.empty()) downtime.machines.insert(std::move(key));
  }
}

}  // namespace weeks

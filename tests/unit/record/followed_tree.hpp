// A recorded fabric whose operator asks what is wrong, and says what they know.
#pragma once

#include <fmt/format.h>

#include <regex>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "assess/fault_comments.hpp"
#include "assess/fault_report.hpp"
#include "record/record_comments.hpp"
#include "record/record_faults.hpp"
#include "unit/record/recorded_tree.hpp"

namespace pmad {

// gpu0 to gpu3 have a rail on each of leaf0 and leaf1, in ports 1 to 4. Ten minutes have been recorded.
class FollowedTree : public RecordedTree {
 public:
  FollowedTree() {
    rails(2, 4).route("leaf1", "gpu1 mlx5_0", 21);
    start_recording();
    run_for(11min);
  }

  Report faults() const {
    TimelineFacts facts = read_fault_facts(open_record_to_read(file));
    apply_comments(facts.faults, facts.comments, time + 1s, facts.longest_gap);
    return report_of_faults(facts, time + 1s, utc);
  }
  // Each row on one line, without the heading and the summary.
  std::vector<std::string> fault_rows() const {
    const std::string text =
        brief(collect([&](const TextSink& sink) { write_faults_text(faults(), false, sink); }));
    std::vector<std::string> rows = lines_of(brief(std::regex_replace(text, std::regex("\n +"), " ")));
    std::erase_if(rows, [](const std::string& row) {
      return row.ends_with("CAUSE") || row.find("open fault") != std::string::npos;
    });
    return rows;
  }
  std::string drain_list() const {
    return brief(collect([&](const TextSink& sink) { write_hosts_to_drain(faults(), sink); }));
  }

  // The series of one metric in the next round.
  std::vector<std::string> series(const std::string& metric = "cable_fault") {
    std::vector<std::string> lines =
        lines_of(collect([&](const TextSink& sink) { write_sweep_metrics(round(), sink); }));
    std::erase_if(lines,
                  [&](const std::string& line) { return !line.starts_with("pmad_fabric_" + metric + "{"); });
    return lines;
  }

  void count(const End& end, Counter which, uint64_t more) { counter(end.first, end.second, which) += more; }
  void flap(const End& a, const End& b) {
    for (const End& end : {a, b}) count(end, kLinkDowns, 1);
  }
  void put_module(const End& a, const End& b, const std::string& serial) {
    for (const End& end : {a, b}) modules[end].cable = {.part = "MFS1S00-H020V", .serial = serial};
  }

  // It is about all the open faults.
  Comment say(Comment::Kind kind, Millis length = 0ms) {
    Comment comment = new_comment(kind, {time + 1s, time + length});
    for (const Subject& subject : faults().subjects) {
      if (subject.life && !subject.life->closed)
        comment.faults.emplace(subject.life->id, subject.life->worsenings);
    }
    return store(std::move(comment));
  }
  Comment downtime(const std::vector<std::string>& names, Period when) {
    Comment comment = new_comment(Comment::Kind::downtime, when);
    comment.subject = fold_hosts(names);
    comment.machines = {names.begin(), names.end()};
    return store(std::move(comment));
  }
  void take_back(Comment comment) const {
    comment.is_deleted = true;
    store(std::move(comment));
  }
  Comment store(Comment comment) const {
    write_comment(open_record_to_comment(file), comment);
    return comment;
  }

  std::string week() const { return text({}, 0min, elapsed()); }

 private:
  static std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
  }

  Comment new_comment(Comment::Kind kind, Period when) {
    return {.id = fmt::format("{:06x}", ++comments_),
            .kind = kind,
            .author = "ops",
            .text = "ticket 17",
            .written = time + 1s,
            .when = when};
  }

  unsigned comments_ = 0;
};

}  // namespace pmad

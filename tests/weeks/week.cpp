#include "weeks/week.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "assess/fault_comments.hpp"
#include "harness/page_and_text.hpp"
#include "harness/process.hpp"
#include "page/page.hpp"
#include "record/record_reader.hpp"
#include "render/outputs.hpp"
#include "sweep/sweep.hpp"
#include "weeks/claims.hpp"
#include "weeks/operator.hpp"

namespace weeks {
namespace {

using pmad::Report;

constexpr double kQuietStride = 30 * kMinute;
// Rounds are a minute apart for this long after anything has happened.
constexpr double kAftermath = 5 * kMinute;

void print(std::string_view text) { fmt::print("{}", text); }

class WeekPlayer {
 public:
  WeekPlayer(const History& history, const WeekOptions& options)
      : history_(history),
        options_(options),
        stride_(options.runs_every_round ? kMinute : kQuietStride),
        devices_(history),
        subnet_(devices_),
        jobs_(history.jobs.size()) {}

  Score run() {
    double time = 0;
    while (time < kWeek) {
      devices_.advance_to(time);
      operator_.act(time);
      if (devices_.causes_stopped > 0) {
        sweep_.reset();
        doubtful_rounds_.push_back(time);
      } else {
        round();
      }
      time = next_round_after(time);
    }
    const pmad::Database database = pmad::open_record_to_read(record_);
    pmad::RecordReader record(database);
    apply_comments(record.faults, record.comments, wall_time(kWeek), record.longest_gap);
    for (size_t job = 0; job < jobs_.size(); ++job) score_job(record, history_.jobs[job], jobs_[job]);
    const Report week = explain(record, {0, week_time(record.last_round())});
    check_page(kWholeWeek, week);
    score_.add_answer(kWholeWeek, truth_, history_, nullptr, claims_of(week, subnet_, history_.layout));
    score_.add_answer(kSweep, truth_, history_, nullptr, swept_);
    score_.add_answer(kMetrics, truth_, history_, nullptr, metrics_);
    score_.add_answer(kFaultList, truth_, history_, nullptr, listed_);
    score_lives(score_, listings_, history_, devices_, operator_.deeds());
    return score_;
  }

 private:
  struct JobProgress {
    std::vector<std::array<Counts, 2>> counts_at_start;
    std::optional<std::vector<Claim>> counted;  // by the rule that any count is a fault
    std::optional<bool> had_fault;              // when it was first asked about
  };

  double next_round_after(double time) const {
    const double next = time + kMinute;
    if (time < devices_.last_change() + kAftermath) return next;
    double wanted = std::min(time + stride_, devices_.next_change());
    for (const Job& job : history_.jobs) {
      for (const double edge : {job.start, job.end})
        wanted = edge > time - kMinute ? std::min(wanted, edge) : wanted;
    }
    return std::max(next, std::floor(wanted / kMinute) * kMinute);
  }

  void round() {
    if (!sweep_) {
      sweep_.emplace(subnet_, pmad::SweepSettings{.phy = pmad::PhyReach::slowly,
                                                  .wants_details = true,
                                                  .interval = pmad::Millis(std::llround(stride_ * 1000)),
                                                  .record = pmad::RecordFile{record_},
                                                  .zone = utc,
                                                  .warn = [](const std::string& /*text*/) {}});
    }
    if (devices_.now() - last_round_ > (2 * stride_) + (3 * kMinute))
      stops_.push_back({last_round_, devices_.now()});
    last_round_ = devices_.now();
    const Report report = sweep_->next_round();
    if (sweep_->has_failed_to_record()) throw std::runtime_error("cannot record in " + record_);
    ++score_.rounds;
    if (devices_.clock_error != 0 || !report.snapshot->why_not_discovered.empty())
      doubtful_rounds_.insert(doubtful_rounds_.end(), {last_round_, last_round_ + devices_.clock_error});
    take_list(report, take_sweep(report));
    for (size_t job = 0; job < jobs_.size(); ++job) follow_job(history_.jobs[job], jobs_[job], report);
  }

  // While its clock is hours ahead, a sweep gives that clock's times.
  std::vector<Claim> with_true_times(std::vector<Claim> claims) const {
    for (Claim& claim : claims) {
      claim.said = last_round_;
      for (double* time : {&claim.begin, &claim.end})
        *time -= *time > devices_.now() + kHour ? devices_.clock_error : 0;
    }
    return claims;
  }

  // Returns its claims. The metrics are written only when the sweep says something new.
  std::vector<Claim> take_sweep(const Report& report) {
    std::vector<Claim> claims = with_true_times(claims_of(report, subnet_, history_.layout));
    swept_.insert(swept_.end(), claims.begin(), claims.end());
    std::string said;
    for (const Claim& claim : claims)
      said += fmt::format("{} {} {}\n", claim.number, claim.is_away, claim.text);
    for (const pmad::Subject& subject : report.subjects) {
      if (const auto& life = subject.life)
        said += fmt::format("{} {} {} {}\n", life->id, life->series.label, subject.is_known(),
                            subject.has_ended());
    }
    if (std::exchange(last_said_, said) == said) return claims;
    check_page(kSweep, report);
    check_page(kFaultList, list_faults(record_, report.window.until));
    Series series = series_of(report, subnet_, history_.layout);
    alerts_ = std::move(series.alerts);
    std::ranges::move(with_true_times(std::move(series.claims)), std::back_inserter(metrics_));
    if (!options_.prints_answers) return claims;
    fmt::print("\nsweep at {}\n", time_text(devices_.now()));
    write_sweep_table(report, false, print);
    fmt::print("faults:\n");
    write_faults_text(list_faults(record_, report.window.until), false, print);
    return claims;
  }

  // The list only counts the cables that are in doubt, and the sweep names them.
  void take_list(const Report& report, const std::vector<Claim>& swept) {
    const bool is_discovered = report.snapshot->why_not_discovered.empty();
    const double now = devices_.now();
    const double dated = week_time(report.window.until);
    Listing listing{now, dated, is_discovered && devices_.clock_error == 0 && std::abs(dated - now) < 1,
                    listed_in(list_faults(record_, report.window.until), subnet_, history_.layout), alerts_};
    for (ListedFault& fault : listing.faults) {
      fault.claims = with_true_times(std::move(fault.claims));
      std::ranges::copy_if(fault.claims, std::back_inserter(listed_),
                           [&](const Claim& claim) { return is_discovered || !claim.is_away; });
    }
    for (const Claim& claim : swept) {
      if (!claim.is_doubt) continue;
      listed_.push_back(claim);
      if (claim.subject == Happening::Subject::cable) listing.cables_in_doubt.insert(claim.number);
    }
    for (size_t cable = 0; cable < devices_.links.size(); ++cable)
      listing.bytes.push_back(devices_.bytes_of(cable));
    listings_.push_back(std::move(listing));
  }

  // An epilog asks as soon as a round has covered the job's end.
  void follow_job(const Job& job, JobProgress& progress, const Report& report) {
    if (last_round_ <= job.start || progress.counts_at_start.empty()) {
      if (last_round_ < job.start - stride_) return;
      progress.counts_at_start.clear();
      for (const Link& link : devices_.links)
        progress.counts_at_start.push_back({link.ports[0].ever, link.ports[1].ever});
    }
    if (last_round_ < job.end || progress.had_fault) return;
    if (!progress.counted) progress.counted = any_counts(job, progress);
    if (devices_.clock_error != 0 || week_time(report.window.until) < job.end) return;
    const pmad::Database database = pmad::open_record_to_read(record_);
    pmad::RecordReader record(database);
    apply_comments(record.faults, record.comments, report.window.until, record.longest_gap);
    progress.had_fault = explain(record, job).status() == pmad::Severity::fault;
  }

  // As ibqueryerrors would say it, if each job began with a clear that lost nothing.
  std::vector<Claim> any_counts(const Job& job, const JobProgress& progress) const {
    std::vector<Claim> claims;
    for (size_t cable = 0; cable < devices_.links.size(); ++cable) {
      const auto& [near, far] = devices_.links[cable].ports;
      if (progress.counts_at_start[cable] != std::array{near.ever, far.ever} &&
          (truth_.uses(job, cable, job.start) || truth_.uses(job, cable, job.end)))
        claims.push_back(
            {Happening::Subject::cable, cable, job.start - kMinute, job.end + kMinute, false, false, true});
    }
    return claims;
  }

  // Without hosts, it is about the whole fabric.
  Report explain(pmad::Timeline& record, const Job& job) const {
    pmad::Question question{
        .window = {wall_time(job.start), wall_time(job.end)}, .zone = utc, .wants_details = true};
    if (!job.hosts.empty()) question.scope.kind = pmad::ScopeKind::hosts;
    for (const size_t host : job.hosts) question.scope.names.push_back(history_.layout.machines[host].name);
    Report report = assess(record, question);
    if (options_.prints_answers) {
      fmt::print("\nexplain at {}: {}\n", time_text(devices_.now()), job_text(history_.layout, job));
      write_explain_text(report, true, print);
    }
    return report;
  }

  void check_page(Output output, const Report& report) {
    std::string page;
    std::string text;
    write_page(report, "", [&](std::string_view piece) { page += piece; });
    const auto add = [&](std::string_view piece) { text += piece; };
    auto* const write_text = output == kFaultList ? pmad::write_faults_text : pmad::write_sweep_table;
    for (const bool all : {false, true})
      (report.is_present ? write_text : pmad::write_explain_text)(report, all, add);
    if (output == kSweep) write_unread(report, add);
    ++score_.pages;
    for (std::string& row : lab::disagreements(page, text))
      score_.failures.push_back({Failure::Kind::page_differs, output, std::move(row)});
  }

  bool was_unread(const Job& job) const {
    const auto is_in_job = [&](double time) { return time > job.start && time < job.end; };
    const auto has_unread_cable = [&](const auto& entry) {
      return !history_.layout.is_uplink(entry.first) && truth_.uses(job, entry.first, job.start) &&
             std::ranges::any_of(entry.second, is_in_job);
    };
    return std::ranges::any_of(subnet_.unread, has_unread_cable) ||
           std::ranges::any_of(stops_,
                               [&](const auto& stop) { return stop[0] < job.end && job.start < stop[1]; });
  }

  // Whether the recorder ran, saw the fabric and had the right time, all through the job and around it.
  bool was_watched(const Job& job) const {
    const double margin = (2 * stride_) + (30 * kMinute);
    return std::ranges::none_of(
        doubtful_rounds_, [&](double time) { return time < job.end + margin && time > job.start - margin; });
  }

  void score_job(pmad::Timeline& record, const Job& job, const JobProgress& progress) {
    const Report report = explain(record, job);
    check_page(kJobs, report);
    score_.add_answer(kJobs, truth_, history_, &job, claims_of(report, subnet_, history_.layout));
    score_.add_answer(kAnyCount, truth_, history_, &job, progress.counted.value_or(std::vector<Claim>()));
    ++score_.jobs;
    const pmad::Severity status = report.status();
    const auto is_unread = [](const pmad::Subject& subject) {
      return subject.is_in_doubt() && subject.notes.front().row().is_state;
    };
    if (status == pmad::Severity::unknown)
      ++(!report.gaps.empty() || std::ranges::any_of(report.subjects, is_unread) ? score_.jobs_not_read
                                                                                 : score_.jobs_not_told);
    const auto fail = [&](Failure::Kind kind) {
      score_.failures.push_back({kind, kJobs, job_text(history_.layout, job)});
    };
    if (progress.had_fault.value_or(false) && status != pmad::Severity::fault)
      fail(Failure::Kind::taken_back);
    if (status < pmad::Severity::unknown && was_unread(job)) fail(Failure::Kind::unread_passed);
    if (!report.gaps.empty() && was_watched(job)) fail(Failure::Kind::not_recorded);
  }

  const History& history_;
  const WeekOptions& options_;
  const double stride_;
  Devices devices_;
  SimulatedSubnet subnet_;
  const lab::TempDir folder_;
  const std::string record_ = options_.record.empty() ? folder_ / "fabric.db" : options_.record;
  Operator operator_{history_, subnet_, record_};
  const Truth truth_{history_, devices_, operator_.deeds()};
  std::optional<pmad::Sweep> sweep_;
  double last_round_ = 0;
  std::vector<std::array<double, 2>> stops_;
  std::vector<double> doubtful_rounds_;  // by the true clock, and by the recorder's
  std::vector<JobProgress> jobs_;
  std::vector<Claim> swept_;
  std::vector<Claim> metrics_;
  std::vector<Claim> alerts_;
  std::vector<Claim> listed_;
  std::vector<Listing> listings_;
  std::string last_said_;
  Score score_{.weeks = 1};
};

// Tries to leave out halves, then quarters, and so on.
template <typename Item>
void leave_out(History& history, std::vector<Item> History::* list, const auto& still_fails) {
  for (size_t size = (history.*list).size(); size > 0; size = size > 1 ? (size + 1) / 2 : 0) {
    for (size_t first = 0; first < (history.*list).size();) {
      History shorter = history;
      std::vector<Item>& items = shorter.*list;
      items.erase(items.begin() + static_cast<ptrdiff_t>(first),
                  items.begin() + static_cast<ptrdiff_t>(std::min(first + size, items.size())));
      if (still_fails(shorter)) {
        history = std::move(shorter);
      } else {
        first += size;
      }
    }
  }
}

}  // namespace

Score play(const History& history, const WeekOptions& options) { return WeekPlayer(history, options).run(); }

History shrink(History history, const Failure& failure, const WeekOptions& options) {
  const auto still_fails = [&](const History& shorter) {
    return std::ranges::any_of(play(shorter, options).failures, [&](const Failure& other) {
      return other.kind == failure.kind && other.output == failure.output;
    });
  };
  leave_out(history, &History::jobs, still_fails);
  leave_out(history, &History::events, still_fails);
  return history;
}

}  // namespace weeks

#include "site/slurm_job.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "model/host_ranges.hpp"

namespace pmad {
namespace {

// Empty for "Unknown" and "None", which sacct prints for a time that has not come.
std::optional<std::chrono::sys_seconds> sacct_time(const std::string& text) {
  if (text == "Unknown" || text == "None") return std::nullopt;
  const auto seconds = parse_number(text);
  if (!seconds || *seconds > UINT32_MAX) fail("sacct gave \"{}\" for a time", printable(shortened(text, 40)));
  return std::chrono::sys_seconds(std::chrono::seconds(*seconds));
}

void add_job_run(std::vector<JobRun>& runs, JobRun run) {
  run.id = run.id.substr(0, run.id.find('+'));
  const auto same = std::ranges::find_if(
      runs, [&](const JobRun& other) { return other.id == run.id && other.start == run.start; });
  if (same == runs.end()) {
    runs.push_back(std::move(run));
    return;
  }
  same->end = same->end && run.end ? std::max(same->end, run.end) : std::nullopt;
  same->hosts.insert(same->hosts.end(), run.hosts.begin(), run.hosts.end());
}

}  // namespace

std::string sacct_command(std::string_view job) {
  if (job.empty() || job.size() > 32 || job.find_first_not_of("0123456789_+") != std::string_view::npos)
    fail("--job takes a job's ID, such as 4711 or 4711_3, not \"{}\"", printable(job.substr(0, 40)));
  return fmt::format(
      "SLURM_TIME_FORMAT=%s sacct --jobs={} --allocations --duplicates --noheader --parsable2 "
      "--format=JobID,Start,End,NodeList",
      job);
}

std::vector<JobRun> parse_sacct(std::string_view output, std::string_view job) {
  if (trimmed(output).empty()) fail("sacct knows no job {}", job);
  std::vector<JobRun> runs;
  std::istringstream lines{std::string(trimmed(output))};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells{std::string(trimmed(line))};
    std::array<std::string, 4> fields;
    for (std::string& field : fields) std::getline(cells, field, '|');
    const auto& [id, start, end, hosts] = fields;
    if (hosts.empty()) fail("sacct gave the line \"{}\"", printable(shortened(line, 80)));
    const auto began = sacct_time(start);
    if (began && hosts != "None assigned")
      add_job_run(runs, {id, *began, sacct_time(end), expand_hosts(hosts)});
  }
  if (runs.empty()) fail("job {} has not run", job);
  return runs;
}

}  // namespace pmad

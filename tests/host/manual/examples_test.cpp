// Each ```console block of README.md and docs/*.md shows what pmactl prints. A line of three dots stands for
// one or more lines that are left out.
//
// The files beside this one are of the night of 1 March 2026:
// - The sweeps and fabric.db are from ibsim with phy_device: gpu[001-064] and io[1-2] on four leaves and four
//   spines. kScenes says what is wrong in each sweep, and cables.csv is the plan. The hosts' own answers in
//   verdicts.sweep, and all of roce.sweep, were written by a script.
// - fabric.db holds a week. leaf3 port 21 has errors three times, last at 03:10, and gpu019 gets a new cable.
//   leaf1 port 24 loses lanes at 03:21, which is acknowledged, and gpu003's link has errors at 03:38.
// - memory.db is a host's, from made-up samples. mlx5_1 flaps at 03:09:27, and then counts errors.
#include <gmock/gmock.h>

#include <ctime>
#include <set>
#include <span>
#include <sstream>

#include "harness/daemon.hpp"
#include "harness/wrong_clock.hpp"

namespace lab {
namespace {

using Lines = std::vector<std::string>;

constexpr int64_t kJobBegan = 1'772'334'120;  // 03:02:00 UTC
constexpr int64_t kJobEnded = 1'772'334'720;  // 03:12:00
constexpr int64_t kNow = 1'772'336'412;       // 03:40:12

// The saved sweep that a command reads in place of a fabric.
struct Scene {
  std::string_view command;
  std::string_view sweep;
  std::string_view flag_to_drop;  // --from excludes it
};

constexpr auto kScenes = std::to_array<Scene>({
    {"sweep --save good.sweep", "good"},
    // leaf3 port 21 has errors, and leaf2 port 3 discards.
    {"sweep --since good.sweep", "errors"},
    {"route gpu003 gpu033", "errors"},
    // A dead link, a narrow one, errors, a silent spine, a full counter and congestion.
    {"sweep --since good.sweep --check", "several"},
    // leaf3 port 21 has a weak lane and bit errors.
    {"sweep --phy", "optics"},
    {"cable leaf3 21", "optics"},
    // Two cables are crossed, one is pulled, and one is too many.
    {"sweep --plan cables.csv", "miswired"},
    {"sweep --plan cables.csv --check", "miswired"},
    // leaf4 and io2 are gone.
    {"sweep --plan good.sweep", "outage"},
    // An uplink is pulled, and the subnet manager has not noticed.
    {"audit", "unrouted"},
    // gpu042 says that its link went down.
    {"sweep --agent pmad --check", "verdicts", " --agent pmad"},
    // Two of 1,000 hosts have another MTU.
    {"sweep --hosts roce-hosts --check", "roce", " --hosts roce-hosts"},
});

struct Example {
  std::string place;
  std::string command;
  Lines output;

  // What follows the program's name.
  std::string arguments() const {
    for (const std::string_view program : {"pmactl ", "sudo pmactl "}) {
      if (command.starts_with(program)) return command.substr(program.size());
    }
    throw std::runtime_error(place + ": only pmactl can be run");
  }
  bool asks_daemon() const { return arguments().starts_with("check") || arguments().starts_with("events"); }
};

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

void add_examples(const fs::path& page, std::vector<Example>& examples) {
  size_t indent = std::string::npos;  // of the open block
  bool has_command = false;
  size_t number = 0;
  for (const std::string& line : lines_of(read_text(page))) {
    const std::string place = fmt::format("{}:{}", page.string(), ++number);
    if (indent == std::string::npos) {
      if (line.ends_with("```console")) indent = line.find('`');
      has_command = false;
      continue;
    }
    const std::string text = line.substr(std::min(indent, line.size()));
    if (text.starts_with("$ ")) {
      examples.push_back({place, text.substr(2)});
      has_command = true;
    } else if (!has_command) {
      throw std::runtime_error(place + ": the block does not begin with a command");
    } else if (text == "```") {
      indent = std::string::npos;
    } else {
      examples.back().output.push_back(text);
    }
  }
}

std::vector<Example> examples_of_manual() {
  std::set<fs::path> pages{PMAD_SOURCE_DIR "/README.md"};
  for (const fs::path& file : fs::directory_iterator(PMAD_SOURCE_DIR "/docs")) {
    if (file.extension() == ".md") pages.insert(file);
  }
  std::vector<Example> examples;
  for (const fs::path& page : pages) add_examples(page, examples);
  return examples;
}

bool shows(std::span<const std::string> shown, std::span<const std::string> printed) {
  if (shown.empty() || printed.empty()) return shown.empty() && printed.empty();
  if (shown.front() != "...")
    return shown.front() == printed.front() && shows(shown.subspan(1), printed.subspan(1));
  for (size_t left_out = 1; left_out <= printed.size(); ++left_out) {
    if (shows(shown.subspan(1), printed.subspan(left_out))) return true;
  }
  return false;
}

class Manual : public testing::Test {
 protected:
  Manual() {
    must("env -C {} sh -c 'cp \"$0\"/*.gz . && gunzip *.gz' '{}/tests/host/manual'", files.path().string(),
         PMAD_SOURCE_DIR);
    write_text(files / "bin/sacct",
               fmt::format("#!/bin/sh\necho '4711|{0}|{1}|gpu[001-048]|{0}'\n", kJobBegan, kJobEnded));
    fs::permissions(files / "bin/sacct", fs::perms::owner_all);
  }

  void expect_printed(const Example& example, const std::string& arguments) const {
    write_text(files / "command", fmt::format("job_began={} job_ended={} PATH=$PWD/bin:$PATH\npmactl {}\n",
                                              kJobBegan, kJobEnded, arguments));
    const Result result =
        run("env -C {} TZ=UTC STOPPED_CLOCK={} LD_PRELOAD={}/tests/libwrong_clock.so sh command",
            files.path().string(), kNow, PMAD_BUILD_DIR);
    const std::string what = fmt::format("{}: pmactl {}\n", example.place, arguments);
    EXPECT_FALSE(result.out.empty()) << what << result.err;
    EXPECT_TRUE(shows(example.output, lines_of(result.out))) << what << "printed:\n"
                                                             << result.out << "and on stderr:\n"
                                                             << result.err;
  }

  const TempDir files;
};

std::string on_kept_fabric(const Example& example) {
  std::string arguments = example.arguments();
  if (arguments.starts_with("explain") || arguments.starts_with("faults"))
    return arguments + " --record fabric.db --node-name-map /dev/null";
  for (const Scene& scene : kScenes) {
    if (scene.command != arguments) continue;
    arguments.erase(arguments.find(scene.flag_to_drop), scene.flag_to_drop.size());
    return fmt::format("{} --from {}.sweep --ibdiag-conf /dev/null --node-name-map /dev/null", arguments,
                       scene.sweep);
  }
  throw std::runtime_error(example.place + ": kScenes has no sweep for this command");
}

TEST_F(Manual, ShowsWhatIsPrintedOfAFabric) {
  std::vector<Example> examples = examples_of_manual();
  std::erase_if(examples, std::mem_fn(&Example::asks_daemon));
  ASSERT_FALSE(examples.empty());
  for (const Example& example : examples) expect_printed(example, on_kept_fabric(example));
}

// The daemon starts ten minutes after its memory ends, and finds the adapters missing. So windows end at
// kNow.
TEST_F(Manual, ShowsWhatIsPrintedOfAHost) {
  if (fs::exists("/sys/class/infiniband") && !fs::is_empty("/sys/class/infiniband"))
    GTEST_SKIP() << "the daemon would judge this host's own adapters";
  std::vector<Example> examples = examples_of_manual();
  std::erase_if(examples, std::not_fn(&Example::asks_daemon));
  ASSERT_FALSE(examples.empty());
  const WrongClock clock;
  clock.set_ahead_by(std::chrono::seconds(kNow - std::time(nullptr)) + 10min);
  const Daemon daemon({.flags = "--memory-dir " + files.path().string(), .wrapper = clock.wrapper()});
  for (const Example& example : examples) {
    const std::string end =
        occurrences(example.command, "--until") > 0 ? "" : fmt::format(" --until @{}", kNow);
    expect_printed(example, fmt::format("--socket {} {}{}", daemon.socket(), example.arguments(), end));
  }
}

TEST(ManualDots, StandForWholeLinesAndNothingElseMayDiffer) {
  const Lines printed{"a", "b", "c"};
  for (const Lines& shown : {printed, {"a", "..."}, {"...", "c"}, {"...", "b", "..."}})
    EXPECT_TRUE(shows(shown, printed)) << testing::PrintToString(shown);
  for (const Lines& shown : {Lines{}, {"a", "b"}, {"b", "c"}, {"a ", "..."}, {"a", "...", "b", "c"}})
    EXPECT_FALSE(shows(shown, printed)) << testing::PrintToString(shown);
}

}  // namespace
}  // namespace lab

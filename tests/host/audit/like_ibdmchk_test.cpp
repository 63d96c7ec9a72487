// The verdicts on credit loops and reachability, against those of ibdmchk from OpenSM's own files.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <vector>

#include "harness/ibsim.hpp"

namespace lab {
namespace {

// Switch s has its hosts in its first ports.
struct Layout {
  struct Link {
    size_t from = 0;
    size_t port = 0;
  };

  void join(size_t a, size_t b) {
    const size_t at_a = ++ports[a];
    const size_t at_b = ++ports[b];
    lines[a] += fmt::format("[{}] \"s{}\"[{}]\n", at_a, b, at_b);
    lines[b] += fmt::format("[{}] \"s{}\"[{}]\n", at_b, a, at_a);
    links.push_back({a, at_a});
  }

  void add_hosts(size_t leaf, size_t count) {
    for (size_t port = 1; port <= count; ++port) {
      hosts += fmt::format("Hca 1 \"h{0}x{1}\"\n[1] \"s{0}\"[{1}]\n\n", leaf, ++ports[leaf]);
      lines[leaf] += fmt::format("[{1}] \"h{0}x{1}\"[1]\n", leaf, port);
    }
  }

  std::string topology() const {
    std::string text = hosts;
    for (const auto& [number, own] : lines)
      text += fmt::format("switchguid={:#x}\nSwitch 16 \"s{}\"\n{}\n", kFirstGuid + number, number, own);
    return text;
  }

  static constexpr uint64_t kFirstGuid = 0x0c42'a103'005d'd800;
  std::map<size_t, size_t> ports;
  std::map<size_t, std::string> lines;
  std::string hosts;
  std::vector<Link> links;
  std::vector<size_t> roots{0};  // for updn
};

// With one row, it is a ring.
Layout torus(size_t columns, size_t rows, size_t hosts = 1) {
  Layout layout;
  for (size_t number = 0; number < columns * rows; ++number) layout.add_hosts(number, hosts);
  for (size_t number = 0; number < columns * rows; ++number) {
    layout.join(number, number - (number % columns) + ((number + 1) % columns));
    if (rows > 1) layout.join(number, (number + columns) % (columns * rows));
  }
  return layout;
}

Layout tree_of(size_t leaves, size_t spines) {
  Layout layout{.roots = {}};
  for (size_t leaf = 0; leaf < leaves; ++leaf) layout.add_hosts(leaf, 3);
  for (size_t spine = leaves; spine < leaves + spines; ++spine) {
    layout.roots.push_back(spine);
    for (size_t leaf = 0; leaf < leaves; ++leaf) layout.join(leaf, spine);
  }
  return layout;
}

struct Verdict {
  bool has_loop = false;
  bool has_unreachable = false;
  bool operator==(const Verdict&) const = default;
};

nlohmann::json findings_of(const SimulatedFabric& fabric) {
  nlohmann::json by_kind = nlohmann::json::object();
  const auto audit = nlohmann::json::parse(fabric.run("pmactl audit --json").out);
  for (const nlohmann::json& subject : audit.at("findings")) {
    for (const nlohmann::json& finding : subject.at("findings"))
      by_kind[finding.at("kind").get<std::string>()] = finding;
  }
  return by_kind;
}

// It crashes after its verdict, so its status means nothing.
Verdict of_ibdmchk(const SimulatedFabric& fabric) {
  const std::string said =
      run("env -C {} stdbuf -oL ibdmchk -s opensm-subnet.lst -f opensm.fdbs -m opensm.mcfdbs",
          fabric.file(""))
          .out;
  const Verdict verdict{occurrences(said, "credit loops in routing") > 0,
                        occurrences(said, "missing paths") > 0};
  EXPECT_TRUE(verdict.has_loop || verdict.has_unreachable || occurrences(said, "no credit loops found") > 0)
      << said;
  return verdict;
}

// Counts the verdicts of each sort.
void compare(const Layout& layout, unsigned seed, size_t pulls, std::map<std::string, size_t>& seen) {
  const SimulatedFabric fabric(layout.topology());
  std::string roots;
  for (const size_t root : layout.roots) roots += fmt::format("{:#x}\n", Layout::kFirstGuid + root);
  write_text(fabric.file("roots"), roots);
  std::vector<Layout::Link> pulled;
  std::mt19937 random(seed);
  std::ranges::sample(layout.links, std::back_inserter(pulled), static_cast<ptrdiff_t>(pulls), random);
  for (const auto& [from, port] : pulled) fabric.console(fmt::format("Unlink \"s{}\"[{}]", from, port));

  for (const char* engine : {"minhop", "updn -a roots", "ftree"}) {
    SCOPED_TRACE(fmt::format("{} with {} links pulled by seed {}, on\n{}", engine, pulls, seed,
                             layout.topology().substr(0, 200)));
    fs::remove(fabric.file("opensm.fdbs"));
    fabric.start_manager(fmt::format("-D 0x43 -R {}", engine));
    fabric.route();  // its files are whole once the next sweep has begun
    ASSERT_TRUE(eventually([&] { return fs::exists(fabric.file("opensm.mcfdbs")); }));
    const nlohmann::json found = findings_of(fabric);
    const Verdict theirs = of_ibdmchk(fabric);
    EXPECT_EQ(found.contains("unreachable"), theirs.has_unreachable) << found;
    EXPECT_EQ(found.contains("credit_loop"), theirs.has_loop) << found;
    if (found.contains("credit_loop")) {
      EXPECT_EQ(found["credit_loop"].at("severity"), "fault");
    }
    ++seen[fmt::format("{}{}", theirs.has_loop ? "loop" : "no loop",
                       theirs.has_unreachable ? ", unreachable" : "")];
  }
}

TEST(LikeIbdmchk, OnRingsToriAndFatTrees) {
  std::map<std::string, size_t> seen;
  for (const Layout& layout : {torus(4, 1), torus(5, 1), torus(4, 4), tree_of(6, 3)})
    compare(layout, 0, 0, seen);
  compare(torus(6, 1), 1, 1, seen);
  compare(torus(4, 3), 1, 5, seen);
  for (const unsigned seed : {1, 2}) compare(tree_of(6, 3), seed, 7, seen);
  EXPECT_THAT(seen, testing::IsSupersetOf({testing::Key("loop"), testing::Key("no loop"),
                                           testing::Key("no loop, unreachable")}));
}

TEST(ExtendedLikeIbdmchk, WithManyLinksPulledAtRandom) {
  std::map<std::string, size_t> seen;
  for (unsigned seed = 1; seed <= 15; ++seed) {
    compare(torus(5 + (seed % 4), 1), seed, seed % 2, seen);
    compare(torus(3 + (seed % 3), 3 + (seed % 2), 2), seed, seed % 8, seen);
    compare(tree_of(8, 4), seed, seed, seen);
  }
  for (const auto& [verdict, count] : seen) fmt::print("{}: {}\n", verdict, count);
}

TEST(CreditLoops, AreToldHopByHopAndEnginesThatUseSlsPass) {
  const SimulatedFabric fabric(torus(5, 1).topology());
  EXPECT_THAT(
      findings_of(fabric).at("credit_loop").at("text").get<std::string>(),
      testing::MatchesRegex(
          "5 links wait for each other on VL 0: s0 port (2, s1 port 3, s2 port 3, s3 port 3, s4 port 3"
          "|3, s4 port 2, s3 port 2, s2 port 2, s1 port 2)"));
  for (const char* engine : {"lash", "dfsssp"}) {
    fabric.start_manager(fmt::format("-Q -R {}", engine));
    EXPECT_EQ(fabric.run("pmactl audit").status, 0) << engine;
  }
  fabric.stop_manager();
  const nlohmann::json without_manager = findings_of(fabric).at("credit_loop");
  EXPECT_EQ(without_manager.at("severity"), "unknown");
  EXPECT_THAT(without_manager.at("text").get<std::string>(),
              testing::HasSubstr("the subnet administrator gave no SL"));
}

TEST(CreditLoops, AreBrokenByTorus2QoS) {
  const SimulatedFabric fabric(torus(5, 5).topology());
  EXPECT_EQ(fabric.run("pmactl audit").status, 4);
  constexpr uint64_t kFirst = Layout::kFirstGuid;
  write_text(fabric.file("torus"), fmt::format("torus 1 5 5\nyp_link {0:#x} {1:#x}\nzp_link {0:#x} {2:#x}\n",
                                               kFirst, kFirst + 1, kFirst + 5));
  fabric.start_manager("-Q -R torus-2QoS,no_fallback --torus_config torus");
  const Result result = fabric.run("pmactl audit");
  EXPECT_EQ(result.status, 0) << result.out;
}

}  // namespace
}  // namespace lab

// A fabric on ibsim whose ports each have their own M_Key and PM key, which key_guard checks.
#include <gmock/gmock.h>
#include <unistd.h>

#include <map>
#include <set>
#include <sstream>

#include "harness/ibsim.hpp"

namespace lab {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// pmactl takes the folder "cache" for OpenSM's. The real OpenSM has written its `neighbors`.
class KeyedFabric : public testing::Test {
 protected:
  static constexpr uint64_t kFirstKeys = 0x5ec2e70000000000;

  KeyedFabric() {
    // Each line is like: SW 3 5 0x200002 4x SDR - CA 7 1 0x100009 ( 'leaf0' - 'host4' )
    std::istringstream lines(fabric.must("/usr/sbin/ibnetdiscover --ports"));
    for (std::string line; std::getline(lines, line);) {
      std::istringstream stream(line);
      const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
      if (words.size() < 13) continue;
      const std::string name = words[12].substr(1, words[12].size() - 2);
      guids[name] = std::stoull(words[3], nullptr, 16);
      lids[name] = words[1];
      wiring_ += fmt::format("lid {1} {0}\ncable {0} {2} {3}\n", guids[name], words[1], words[2],
                             std::stoull(words[10], nullptr, 16));
    }
    wiring_ += fmt::format("local {}\n", guids.at("host0"));
    EXPECT_TRUE(eventually([&] { return fs::exists(fabric.file("neighbors")); }));
    write_text(fabric.file("cache/neighbors"), read_text(fabric.file("neighbors")));
    set_keys(kFirstKeys);
  }

  // In the ports and in the files. With 0, no port has a key.
  void set_keys(uint64_t base) {
    std::string locks = wiring_;
    std::string m_keys;
    std::string pm_keys;
    for (const auto& [name, guid] : guids) {
      const uint64_t m_key = base == 0 ? 0 : base + (2 * guid);
      const uint64_t pm_key = base == 0 ? 0 : m_key + 1;
      locks += fmt::format("keys {} {} {}\n", guid, m_key, pm_key);
      m_keys += fmt::format("{:#018x} {:#018x}\n\n", guid, m_key);
      pm_keys += fmt::format("{:#018x} {:#018x}\n\n", guid, pm_key);
    }
    write_text(fabric.file("locks"), locks);
    write_text(fabric.file("cache/guid2mkey"), m_keys);
    write_text(fabric.file("cache/guid2pmkey"), pm_keys);
  }

  void drop_lines(const std::string& file, const std::string& node) {
    must("sed -i /{:#018x}/d {}", guids.at(node), fabric.file(file));
  }

  std::string guarded(std::string_view command) const {
    return fabric.attach(fmt::format(
        R"(sh -c 'export LD_PRELOAD={}/tests/libkey_guard.so:$LD_PRELOAD OSM_CACHE_DIR=cache; exec "$@"' - {})",
        PMAD_BUILD_DIR, command));
  }
  Result pmactl(const std::string& arguments) const { return run_command(guarded("pmactl " + arguments)); }

  // Each once, since the last call.
  std::set<std::string> violations() const {
    std::set<std::string> found;
    if (!fs::exists(fabric.file("violations"))) return found;
    std::istringstream lines(read_text(fabric.file("violations")));
    for (std::string line; std::getline(lines, line);) found.insert(line);
    fs::remove(fabric.file("violations"));
    return found;
  }

  SimulatedFabric fabric{fat_tree(2)};
  std::map<std::string, uint64_t> guids;
  std::map<std::string, std::string> lids;

 private:
  std::string wiring_;
};

TEST_F(KeyedFabric, EveryCommandSendsEachPortItsOwnKeysAndShowsNone) {
  EXPECT_EQ(pmactl("route host1 host20").status, 0);
  fabric.set_counter("host20", 1, "SymbolErrorCounter", 500);
  const std::string guid = fmt::format("{:#x}", guids.at("host20"));
  std::string all;
  for (const auto& [command, shown] : std::vector<std::pair<std::string, std::string>>{
           {"sweep --no-phy --skip-sl --save saved --record record", "144 of 144 ports read"},
           {"sweep --no-phy --skip-sl --html", "host20"},
           {"query --agent standard host20", "SymbolErrorCounter +500"},
           {"query --agent standard " + guid, "SymbolErrorCounter +500"},
           {"query --agent standard " + lids.at("host20"), "SymbolErrorCounter +500"},
           {"watch --agent standard -i 0.01 -c 1 leaf1 3", "leaf1"},
           {"reset --agent standard " + lids.at("host20"), "LID " + lids.at("host20")},
           {"query --agent standard host20", "SymbolErrorCounter +0"}}) {
    const Result result = pmactl(command);
    EXPECT_EQ(result.status, 0) << command << ": " << result.err;
    EXPECT_THAT(result.out, ContainsRegex(shown)) << command;
    all += result.out + result.err;
  }
  // Nothing here serves the physical layer.
  EXPECT_THAT(pmactl("cable leaf1 3").out, ContainsRegex("leaf1 port 3 +host20 port 1"));
  EXPECT_THAT(violations(), testing::IsEmpty());

  all += read_text(fabric.file("saved")) + read_text(fabric.file("record"));
  const std::string in_decimal = std::to_string(kFirstKeys).substr(0, 10);
  for (const std::string& key : {std::string("5ec2e7"), std::string("\x5e\xc2\xe7\0", 4), in_decimal})
    EXPECT_EQ(occurrences(all, key), 0);
}

TEST_F(KeyedFabric, NamesWhyANodeIsSilentAndTriesNoSecondKey) {
  drop_lines("cache/guid2mkey", "host1");
  drop_lines("cache/neighbors", "host2");
  drop_lines("cache/guid2pmkey", "host3");
  const Result result = pmactl("sweep --no-phy --skip-sl");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(
      result.err,
      AllOf(HasSubstr("beyond leaf0 port 2 is silent: cache/guid2mkey has no M_Key for it"),
            HasSubstr("beyond leaf0 port 3 is silent: its M_Key is not known, because cache/neighbors"),
            ContainsRegex("missing: host3 [^\n]*may need a PM key, and none is known")));
  EXPECT_THAT(violations(), testing::UnorderedElementsAre(fmt::format("M {} got 0", guids.at("host1")),
                                                          fmt::format("M {} got 0", guids.at("host2")),
                                                          fmt::format("PM {} got 0", guids.at("host3"))));
}

TEST_F(KeyedFabric, OneKeyBeatsTheDefaultFileAndFillsInANamedOne) {
  const uint64_t key = kFirstKeys + (2 * guids.at("host1"));
  EXPECT_THAT(pmactl(fmt::format("sweep -t 50 -y {}", key)).err, HasSubstr("the local port does not answer"));
  EXPECT_THAT(violations(), testing::ElementsAre(fmt::format("M {} got {}", guids.at("host0"), key)));

  fs::rename(fabric.file("cache"), fabric.file("copy"));
  drop_lines("copy/guid2mkey", "host1");
  const std::string sweep = "sweep --skip-sl --m-keys copy/guid2mkey --neighbors copy/neighbors";
  const Result whole = pmactl(fmt::format("{} --pm-keys copy/guid2pmkey -y {}", sweep, key));
  EXPECT_EQ(whole.status, 0) << whole.err;
  EXPECT_THAT(violations(), testing::IsEmpty());

  EXPECT_THAT(pmactl(fmt::format("{} --transport umad -t 300 -y {}", sweep, key)).err,
              HasSubstr("if the ports have PM keys, give those with --pm-keys"));
  EXPECT_THAT(pmactl("sweep -t 50 --m-keys /dev/null").err, HasSubstr("/dev/null has no M_Keys"));
  const Result mixed_up = pmactl("query --m-keys copy/neighbors 2");
  EXPECT_EQ(mixed_up.status, 1);
  EXPECT_THAT(mixed_up.err, HasSubstr("copy/neighbors:1: expected a port GUID and its key"));
  EXPECT_THAT(pmactl("sweep -y 0x5ec2e7zz").err, AllOf(HasSubstr("not a number"), Not(HasSubstr("5ec2e7"))));
}

TEST_F(KeyedFabric, ASweepThatRepeatsTakesUpNewKeysAndOutlastsABrokenFile) {
  set_keys(0);
  Process sweep(guarded("pmactl sweep --skip-sl --no-phy --json -i 0.3 -t 300"));
  // The second round from now has begun after the change.
  const auto settles = [&] {
    const size_t rounds = occurrences(sweep.out(), "\"complete\":true");
    return eventually([&] { return occurrences(sweep.out(), "\"complete\":true") >= rounds + 2; }, 30s);
  };
  ASSERT_TRUE(settles()) << sweep.err();
  EXPECT_THAT(sweep.err(), Not(HasSubstr("pmactl")));
  for (const uint64_t base : {kFirstKeys, kFirstKeys / 2}) {
    set_keys(base);
    ASSERT_TRUE(settles()) << sweep.err();
  }
  violations();
  write_text(fabric.file("cache/guid2mkey"), "0x1 5ec2e7\n");
  ASSERT_TRUE(settles()) << sweep.err();
  EXPECT_THAT(violations(), testing::IsEmpty());
  EXPECT_EQ(occurrences(sweep.err(), "going on with this file as it was: cache/guid2mkey:1: expected"), 1);
  EXPECT_THAT(sweep.err(), Not(HasSubstr("5ec2e7")));
}

TEST_F(KeyedFabric, FilesOfZerosAndForbiddenFilesAreNotMentionedUntilANodeIsSilent) {
  set_keys(0);
  write_text(fabric.file("cache/neighbors"), "not read\n");
  const Result zeros = pmactl("sweep --skip-sl");
  EXPECT_EQ(zeros.status, 0);
  EXPECT_THAT(zeros.err, Not(HasSubstr("pmactl")));

  const auto sweep_without_permission = [&] {
    write_text(fabric.file("cache/guid2vskey"), "");
    must("chmod 0 {}/*", fabric.file("cache"));
    const char* as_user = geteuid() == 0 ? "setpriv --bounding-set -dac_override,-dac_read_search" : "";
    return run("{} {}", as_user, guarded("pmactl sweep --skip-sl"));
  };
  const Result forbidden = sweep_without_permission();
  EXPECT_EQ(forbidden.out, zeros.out);
  EXPECT_THAT(forbidden.err, Not(HasSubstr("pmactl")));
  EXPECT_THAT(violations(), testing::IsEmpty());

  set_keys(kFirstKeys);
  EXPECT_THAT(sweep_without_permission().err, HasSubstr("this user may not read cache/guid2mkey"));
}

}  // namespace
}  // namespace lab

// The sweep with a plan, a baseline or neither, on a simulated fabric of hosts with several rails.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "harness/ibsim.hpp"

namespace lab {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr size_t kRails = 8;
constexpr size_t kGpuHosts = 6;

std::string adapter(size_t host, size_t rail) { return fmt::format("gpu{:03} mlx5_{}", 17 + host, rail); }

// Rail R of each of gpu[017-022] is on leafR, whose ports 21 and 22 lead to two spines. leaf5 also has
// io[1-2]. Programs run on the first adapter.
std::string rail_fabric() {
  std::string text;
  std::array<std::string, kRails> leaves;
  std::array<std::string, 2> spines;
  const auto add_host = [&](const std::string& name, size_t leaf, size_t port) {
    text += fmt::format("Hca 1 \"{}\"\n[1] \"leaf{}\"[{}]\n\n", name, leaf, port);
    leaves[leaf] += fmt::format("[{}] \"{}\"[1]\n", port, name);
  };
  for (size_t rail = 0; rail < kRails; ++rail) {
    for (size_t host = 0; host < kGpuHosts; ++host) add_host(adapter(host, rail), rail, host + 1);
    for (size_t spine = 0; spine < spines.size(); ++spine) {
      leaves[rail] += fmt::format("[{}] \"spine{}\"[{}]\n", 21 + spine, spine, rail + 1);
      spines[spine] += fmt::format("[{}] \"leaf{}\"[{}]\n", rail + 1, rail, 21 + spine);
    }
  }
  add_host("io1 mlx5_0", 5, 11);
  add_host("io2 mlx5_0", 5, 12);
  add_host("=cmd() mlx5_0", 6, 11);
  for (size_t spine = 0; spine < spines.size(); ++spine)
    text += fmt::format("Switch 12 \"spine{}\"\n{}\n", spine, spines[spine]);
  for (size_t leaf = 0; leaf < kRails; ++leaf)
    text += fmt::format("\nSwitch 24 \"leaf{}\"\n{}", leaf, leaves[leaf]);
  return text;
}

// As a site would keep it: hosts without their adapters' GUIDs, a title, and semicolons.
std::string site_plan() {
  std::string text = "Hall 2;;;;\r\n\r\nSWITCH;PORT;Rack;HCA;HOST\r\n";
  for (size_t rail = 0; rail < kRails; ++rail) {
    for (size_t host = 0; host < kGpuHosts; ++host)
      text += fmt::format("Leaf{0};{1};A1;mlx5_{0};GPU{2:03}\r\n", rail, host + 1, 17 + host);
  }
  return text;
}

// The table with single spaces, so that it does not matter where its lines break.
std::string flowing(const std::string& table) {
  std::string text;
  for (const char c : table) {
    if (c != ' ' && c != '\n') text += c;
    if ((c == ' ' || c == '\n') && !text.ends_with(' ')) text += ' ';
  }
  return text;
}

nlohmann::json findings_of(const SimulatedFabric& fabric, const std::string& flags) {
  return nlohmann::json::parse(fabric.run("pmactl sweep --json " + flags).out).at("findings");
}

// "kind node", with a ! before a fault. Counts that the simulator makes when it is recabled are left out.
std::vector<std::string> kinds_of(const SimulatedFabric& fabric, const std::string& flags) {
  std::vector<std::string> kinds;
  for (const auto& finding : findings_of(fabric, flags)) {
    const std::string kind = finding.at("kind");
    const bool is_fault = finding.at("fault");
    if (is_fault || (kind != "discards" && kind != "errors" && kind != "restarted"))
      kinds.push_back(
          fmt::format("{}{} {}", is_fault ? "!" : "", kind, finding.at("node").get<std::string>()));
  }
  return kinds;
}

void save_plans(const SimulatedFabric& fabric) {
  write_text(fabric.file("topology.plan"), fabric.must("/usr/sbin/ibnetdiscover"));
  write_text(fabric.file("site.csv"), site_plan());
  fabric.must("pmactl sweep --csv --all --output own.csv");
  fabric.must("pmactl sweep --json --output good.json");
}

TEST(CablingPlan, EachFormFindsWhatIsMiswiredDownSlowOrUnplanned) {
  const SimulatedFabric fabric(rail_fabric());
  save_plans(fabric);
  const std::string own = read_text(fabric.file("own.csv"));
  EXPECT_EQ(occurrences(own, "\n"), 1 + (kRails * (kGpuHosts + 2)) + 3);
  EXPECT_THAT(
      own, ContainsRegex("\n'=cmd\\(\\) mlx5_0,1,0x[0-9a-f]{16},leaf6,11,0x[0-9a-f]{16},4X SDR,active,,,\n"));
  for (const char* plan : {"topology.plan", "own.csv"})
    EXPECT_THAT(kinds_of(fabric, fmt::format("--plan {}", plan)), IsEmpty());

  fabric.plug("gpu018 mlx5_1", 1, "leaf1", 3);
  fabric.plug("gpu019 mlx5_1", 1, "leaf1", 2);
  fabric.console(R"(Unlink "leaf2"[22])");
  fabric.plug("leaf3", 23, "spine0", 12);
  fabric.route();
  for (const char* plan : {"topology.plan", "own.csv"}) {
    EXPECT_THAT(kinds_of(fabric, fmt::format("--plan {}", plan)),
                ElementsAre("!miswired gpu018 mlx5_1", "!miswired gpu019 mlx5_1",
                            testing::StartsWith("!down "), testing::StartsWith("unplanned ")));
  }
  const Result result = fabric.run("pmactl sweep --check --plan site.csv");
  EXPECT_EQ(result.status, 4);
  EXPECT_THAT(
      flowing(result.out),
      HasSubstr(
          "miswired gpu018 mlx5_1 port 1 leaf1 port 3 plugged into leaf1 port 3, belongs in leaf1 port 2"));
  EXPECT_THAT(result.out, HasSubstr(": 2 faults"));
  EXPECT_EQ(findings_of(fabric, "--plan site.csv").at(0).at("belongs").at("port"), 2);
  EXPECT_THAT(fabric.must("pmactl sweep --csv --plan site.csv"), HasSubstr(",miswired,fault,"));

  write_text(fabric.file("fast.csv"), "Node,Port,Node,Port,Rate\nleaf4,21,spine0,5,HDR100\n");
  EXPECT_THAT(kinds_of(fabric, "--plan fast.csv"),
              testing::Contains(testing::StartsWith("!degraded")).Times(1));
  EXPECT_THAT(flowing(fabric.must("pmactl sweep --plan fast.csv")),
              ContainsRegex("\\(4X SDR\\), planned 100\\b"));

  const Result moved = fabric.run("pmactl sweep --since good.json");
  EXPECT_THAT(flowing(moved.out),
              HasSubstr("(moved) gpu018 mlx5_1 port 1 leaf1 port 3 moved from leaf1 port 2"));
  EXPECT_THAT(flowing(moved.out),
              HasSubstr("(moved) gpu019 mlx5_1 port 1 leaf1 port 2 moved from leaf1 port 3"));
}

TEST(CablingPlan, ADeadLeafAndAHostThatIsOffAreOneFaultEach) {
  const SimulatedFabric fabric(rail_fabric());
  save_plans(fabric);
  fabric.must("/usr/sbin/ibnetdiscover --cache cache");
  fabric.console(R"(Unlink "leaf5")");
  for (size_t rail = 0; rail < kRails; ++rail) fabric.console(fmt::format("Unlink \"{}\"", adapter(3, rail)));
  fabric.route();

  for (const std::string flags :
       {"--since good.json", "--plan own.csv", "--plan topology.plan", "--load-cache cache",
        "--plan own.csv --since good.json --load-cache cache"}) {
    SCOPED_TRACE(flags);
    const Result table = fabric.run("pmactl sweep --check " + flags);
    EXPECT_EQ(table.status, 4);
    EXPECT_THAT(flowing(table.out),
                ContainsRegex("outage leaf5 .*9 links.*cut off: io\\[1-2\\].*gpu\\[017-019,021-022\\] "
                              "outage gpu020 .*8 links.*: 2 (new )?faults"));
    const nlohmann::json leaf = findings_of(fabric, flags).at(0);
    EXPECT_EQ(leaf.at("links").size(), 9);
    EXPECT_EQ(leaf.at("hosts_cut_off"), nlohmann::json({"io1", "io2"}));
    const std::string metrics = fabric.run("pmactl sweep --prometheus " + flags).out;
    EXPECT_EQ(occurrences(metrics, "\npmad_fabric_cable_fault{"), 2);
    EXPECT_EQ(occurrences(metrics, "\npmad_fabric_outage_link{"), 9 + 8);
  }
  write_text(fabric.file("metrics"), fabric.run("pmactl sweep --prometheus --plan site.csv").out);
  EXPECT_EQ(run_command(fmt::format("sh -c 'promtool check metrics <{}'", fabric.file("metrics"))).status, 0);
  EXPECT_THAT(kinds_of(fabric, "--plan site.csv"),
              testing::IsSupersetOf({"!outage GPU020", "!outage Leaf5"}));

  // What was gone in the baseline is not new, unless the plan wants it.
  fabric.must("pmactl sweep --json --plan site.csv --output bad.json");
  EXPECT_EQ(fabric.run("pmactl sweep --check --since bad.json").status, 0);
  EXPECT_EQ(fabric.run("pmactl sweep --check --since bad.json --plan own.csv").status, 4);
}

TEST(CablingPlan, ReplacedNodesAreNoFaultAndAnotherFabricIsRefused) {
  const SimulatedFabric fabric(rail_fabric());
  save_plans(fabric);
  // The simulator counts GUIDs up from these.
  const SimulatedFabric rebuilt("caguid=0x7000000\nswitchguid=0x8000000\n" + rail_fabric());
  for (const char* plan : {"topology.plan", "own.csv"})
    EXPECT_THAT(kinds_of(rebuilt, "--plan " + fabric.file(plan)), IsEmpty());

  const Result baseline = rebuilt.run("pmactl sweep --since " + fabric.file("good.json"));
  EXPECT_EQ(baseline.status, 1);
  EXPECT_THAT(baseline.err, HasSubstr("good.json is not a baseline of this fabric: 0 of its"));
  write_text(rebuilt.file("other.csv"),
             "Host,HCA,Switch,Port\ngpu017,mlx5_8,storage1,1\ngpu018,mlx5_8,storage1,2\n");
  const Result plan = rebuilt.run("pmactl sweep --plan other.csv");
  EXPECT_EQ(plan.status, 1);
  EXPECT_THAT(plan.err, HasSubstr("other.csv is not a plan of this fabric"));
  EXPECT_EQ(baseline.out + plan.out, "");

  must("truncate -s 65M {}", rebuilt.file("huge.csv"));
  EXPECT_THAT(rebuilt.run("pmactl sweep --plan huge.csv").err, HasSubstr("more than 67108864 bytes"));
}

// The last cable is dead.
class TypedPlan : public testing::Test {
 protected:
  TypedPlan() {
    fabric.console(R"(Unlink "leaf2"[22])");
    fabric.route();
  }

  Result sweep(const std::string& rows, const std::string& flags = "") const {
    write_text(fabric.file("cables.csv"),
               "Node A,Port A,Node B,Port B,Notes\ngpu017,mlx5_2,leaf2,1,\n" + rows);
    return fabric.run("pmactl sweep --check --plan cables.csv " + flags);
  }

  const SimulatedFabric fabric{rail_fabric()};
};

TEST_F(TypedPlan, ARowIsReadOrItsLineIsNamed) {
  for (const char* rows : {"leaf2,22,spine1,3,\n", "leaf2;22;spine1;3;\n", "leaf2\t22\tspine1\t3\n",
                           "# row 2, \"east\nleaf2,22,spine1,3,\"\"\"long\"\" cable,\nlaid in May\"\n"}) {
    const Result result = sweep(rows);
    EXPECT_EQ(result.status, 4) << rows;
    EXPECT_THAT(flowing(result.out), HasSubstr(": 1 fault; 2 cables planned, 2 checked")) << rows;
    EXPECT_THAT(result.err, testing::Not(HasSubstr("cables.csv"))) << rows;
  }
  for (const auto& [rows, message] :
       {std::pair{"leaf2,21,spine0,3,\"long\" cable\nleaf2,22,spine1,3,\"\n",
                  "a quote makes one cell of this row and line 4"},
        {"leaf2,21,spine0,3,\"\nleaf2,22,spine1,3,\"\n", "a quote makes one cell of this row and line 4"},
        {"leaf2,22\n", "the row is cut short"},
        {"leaf2 22 spine1 3\n", "the row is cut short, or has another separator"}}) {
    const Result result = sweep(rows);
    EXPECT_EQ(result.status, 1) << rows;
    EXPECT_THAT(result.err, HasSubstr(fmt::format("cables.csv:3: {}", message)));
  }
}

TEST_F(TypedPlan, EveryOutputCountsWhatWasPlannedAndChecked) {
  const std::string spares = "leaf2,22,,,\nTBD,mlx5_2,leaf2,7,\n#gpu023,mlx5_2,leaf2,8,\n";
  EXPECT_EQ(sweep(spares).status, 0);
  const std::string rows = spares + "gpu024,mlx5_2,gpu025,mlx5_2,\n";
  const std::string summary = "2 cables planned, 1 checked, 2 rows with one end";
  const Result result = sweep(rows);
  EXPECT_THAT(result.out, HasSubstr(summary));
  EXPECT_THAT(
      result.err,
      testing::EndsWith("pmactl: cables.csv: not checked, for lack of a second end: lines 3, 4\n"
                        "pmactl: cables.csv: not checked, as remarks: line 5\n"
                        "pmactl: cables.csv: not checked, since neither end is in the fabric: line 6\n"));
  EXPECT_THAT(sweep(rows, "--html").out, HasSubstr(summary));
  EXPECT_EQ(nlohmann::json::parse(sweep(rows, "--json").out).at("plan"),
            nlohmann::json({{"cables", 2}, {"checked", 1}, {"with_rate", 0}, {"rows_with_one_end", 2}}));
  const std::string metrics = sweep(rows, "--prometheus").out;
  for (const char* series : {"cables 2", "cables_checked 1", "rows_with_one_end 2"})
    EXPECT_THAT(metrics, HasSubstr(fmt::format(
                             "\npmad_fabric_plan_{}\n",
                             std::regex_replace(series, std::regex(" "), R"({subnet="ibsim0/1"} )"))));
}

TEST(CablingPlan, WithoutOneTheFabricsOwnPatternGivesNotes) {
  const SimulatedFabric fabric(rail_fabric());
  EXPECT_THAT(kinds_of(fabric, ""), IsEmpty());
  fabric.plug("gpu018 mlx5_1", 1, "leaf2", 9);
  fabric.plug("gpu021 mlx5_4", 1, "leaf0", 9);
  fabric.console(R"(Unlink "leaf3"[22])");
  fabric.plug("spine0", 11, "spine0", 12);
  fabric.route();
  const std::map<std::string, std::string> renamed{{"leaf7", "leaf6"}, {"gpu021 mlx5_4", "gpu021 HCA-5"}};
  std::string names;
  for (const auto sweep = nlohmann::json::parse(fabric.must("pmactl sweep --json"));
       const auto& port : sweep.at("ports")) {
    if (const auto name = renamed.find(port.at("node")); name != renamed.end())
      names += fmt::format("{} {}\n", port.at("node_guid").get<std::string>(), name->second);
  }
  write_text(fabric.file("names"), names);
  const Result result = fabric.run("pmactl sweep --check --node-name-map names");
  EXPECT_EQ(result.status, 0);
  for (const char* note :
       {"\\(uplinks\\) leaf3 .*1 uplink, most leaves have 2",
        "\\(rail\\) gpu018 mlx5_1 port 1 leaf2 port 9 .*mlx5_2",
        "\\(same_leaf\\) gpu021 HCA-5 .*on the same leaf as gpu021 mlx5_0",
        "\\(loop\\) spine0 port 11 spine0 port 12", "\\(duplicate\\) leaf6 0x.*2 nodes have this name"}) {
    EXPECT_THAT(flowing(result.out), ContainsRegex(note));
  }
}

}  // namespace
}  // namespace lab

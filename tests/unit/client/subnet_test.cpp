// What a sweep sends, on a scripted subnet.
#include <gmock/gmock.h>

#include <set>

#include "client/remote_details.hpp"
#include "subnet/subnet_reader.hpp"
#include "unit/fake_fabric.hpp"

namespace pmad {
namespace {

constexpr Attribute kFecCounters{0x1f};

// The sweep runs on a switch with LID 1, and the host with LID n + 1 is on its port n. All have RS-FEC, and
// answer no SMP that is routed by LID, as XDR nodes may not.
class XdrLeaf : public testing::Test {
 protected:
  static constexpr size_t kHosts = 4;

  FabricSnapshot sweep(const Ports& known = {}) {
    asked.clear();
    return sweeper.read(known);
  }

  static const Port& host(const FabricSnapshot& round, size_t number) {
    return round.ports.at(kHosts + number - 1);
  }

  uint16_t fec_mode = 2;
  std::map<std::string, uint64_t> first_hosts_details;
  std::map<std::pair<MadClass, Attribute>, size_t> asked;
  std::map<Lid, std::set<int>> levels_used;
  FakeFabric fabric{[this](const Mad& request, const Address& to) { return answer(request, to); }};
  SmpClient smp{fabric, 1s, 0};
  SubnetReader sweeper{[this]() -> Router& { return fabric.router; },
                       [this]() -> SmpClient& { return smp; },
                       {.fec_everywhere = true}};

 private:
  std::vector<Mad> answer(const Mad& request, const Address& to) {
    ++asked[{class_of(request), attribute_of(request)}];
    if (class_of(request) == kLidRoutedSmp) return {};
    Mad reply{};
    write_reply_header(request, Status::ok, reply);
    if (class_of(request) == kDirectedSmp) {
      answer_smp(static_cast<SmpAttribute>(attribute_of(request)), request[7] == 0 ? 0 : request[129], reply);
      return {reply};
    }
    levels_used[to.path.lid].insert(to.path.sl);
    if (attribute_of(request) == Attribute::class_port_info) encode(ClassPortInfo{{kRsFecCounters}}, reply);
    if (attribute_of(request) == kFecCounters && to.path.lid == Lid{2}) {
      for (const auto& [name, count] : first_hosts_details) put(reply, find_detail(name)->field, count);
    }
    return {reply};
  }

  void answer_smp(SmpAttribute attribute, size_t node, Mad& reply) const {
    if (attribute == SmpAttribute::node_info) {
      put(reply, in_data(16, 16), node == 0 ? 0x0200 + kHosts : 0x0101);  // its type and its number of ports
      put(reply, in_data(96, 64), 0x10 + node);
      put(reply, in_data(160, 64), 0x10 + node);
      put(reply, in_data(288, 8), node == 0 ? 0 : 1);
    } else if (attribute == SmpAttribute::port_info) {
      put(reply, in_data(128, 16), 1 + node);
      put(reply, in_data(160, 32), 0xc000);  // extended speeds, and CapabilityMask2
      put(reply, in_data(260, 4), PortState::active);
      put(reply, in_data(480, 16), 0x0002);  // PortInfoExtended
    } else if (attribute == SmpAttribute::port_info_extended) {
      put(reply, in_data(0, 32), 1);
      put(reply, in_data(32, 16), fec_mode);
    }
  }
};

TEST_F(XdrLeaf, FecCostsOneRequestForAPortWithoutErrors) {
  first_hosts_details = {{"FECCorrectableSymbolCtrLane0", 900}, {"PortFECCorrectableBlockCtr", 800}};
  sweeper.options.fec_everywhere = false;
  EXPECT_EQ(uncorrectable_blocks(host(sweep(), 1).details), std::nullopt);
  auto expected = asked;
  expected[{MadClass::perf_mgt, kFecCounters}] = 2 * kHosts;

  sweeper.options.fec_everywhere = true;
  const FabricSnapshot round = sweep();
  EXPECT_EQ(asked, expected);
  for (const Port& port : round.ports) EXPECT_EQ(uncorrectable_blocks(port.details), 0);
  EXPECT_THAT(host(round, 1).details,
              testing::Contains(testing::FieldsAre(find_detail("PortFECCorrectableBlockCtr"), 800)));
}

TEST_F(XdrLeaf, UncorrectableBlocksAreReadInTheLayoutOfEachModeByDirectedRoute) {
  first_hosts_details = {{"FECUncorrectableBlockCtrLane1", 5}, {"PortFECUncorrectableBlockCtr", 300}};
  for (const auto& [mode, blocks] : {std::pair<uint16_t, uint64_t>(1, 5), {2, 300}, {3, 300}, {4, 300}}) {
    fec_mode = mode;
    EXPECT_EQ(uncorrectable_blocks(host(sweep(), 1).details), blocks) << mode;
  }
  EXPECT_EQ(fabric.elapsed, 0s) << "nothing waits for an SMP that is routed by LID";
}

TEST_F(XdrLeaf, ALateReplyDoesNotHideUncorrectableBlocks) {
  first_hosts_details = {{"PortFECUncorrectableBlockCtr", 300}};
  fabric.delay = [](const Mad& request, const Address&) {
    return attribute_of(request) == kFecCounters ? 400ms : 0ms;
  };
  EXPECT_EQ(uncorrectable_blocks(host(sweep(), 1).details), 300);
}

TEST_F(XdrLeaf, EachRequestGoesOnTheLastKnownSlOfItsPath) {
  ServiceLevels levels{{Lid{2}, 3}, {Lid{3}, 7}};
  sweeper.service_levels = [&] { return std::exchange(levels, {}); };
  FabricSnapshot second = sweep(sweep().ports);
  EXPECT_THAT(clear_errors(fabric.router, by_agent(second.ports), sweeper.options), testing::IsEmpty());
  const std::map<Lid, std::set<int>> expected{
      {Lid{1}, {0}}, {Lid{2}, {3}}, {Lid{3}, {7}}, {Lid{4}, {0}}, {Lid{5}, {0}}};
  EXPECT_EQ(levels_used, expected);
}

TEST(PathTable, GivesTheSlOfEachWholeRecord) {
  std::vector<uint8_t> reply(56 + (300 * 64) + 60);
  reply[45] = 8;  // a record has eight words
  for (size_t record = 0; record <= 300; ++record) {
    const auto bytes = std::span(reply).subspan(56 + (record * 64));
    put(bytes, {320, 16}, record + 1);
    put(bytes, {428, 4}, record % 8);
  }
  const ServiceLevels levels = decode_service_levels(reply);
  EXPECT_EQ(levels.size(), 300);
  EXPECT_EQ(levels.at(Lid{300}), 3);
  reply[45] = 0;
  EXPECT_THAT(decode_service_levels(reply), testing::IsEmpty());
}

}  // namespace
}  // namespace pmad

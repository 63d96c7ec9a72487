#include <gmock/gmock.h>

#include "harness/process.hpp"
#include "source/counter_source.hpp"

namespace pmad {
namespace {

class Source : public testing::Test {
 protected:
  void write(const std::string& folder, const std::map<std::string, std::string>& files) const {
    for (const auto& [name, text] : files) lab::write_text(port_.path() / folder / name, text + "\n");
  }

  Readings read(Duration at = {}) { return source.read(Time{} + at, stopping_); }

 private:
  lab::TempDir port_;
  std::atomic<bool> stopping_ = false;

 protected:
  CounterSource source{port_.path(), false};
};

TEST_F(Source, BnxtOctetsBecomeWords) {
  write("hw_counters",
        {{"tx_pkts", "1"}, {"rx_pkts", "2"}, {"tx_bytes", "4003"}, {"rx_bytes", "8000"}, {"lifespan", "10"}});
  const Readings readings = read();
  EXPECT_EQ(readings[kXmitPackets], 1);
  EXPECT_EQ(readings[kXmitData], 1000);
  EXPECT_EQ(readings[kRcvData], 2000);
  EXPECT_EQ(readings[kSymbolErrors], std::nullopt);
  EXPECT_EQ(source.read_driver_counters().size(), 4);
}

TEST_F(Source, IrdmaAddsBothIpVersions) {
  write("hw_counters",
        {{"ip4OutPkts", "1"}, {"ip6OutPkts", "20"}, {"ip4InOctets", "6"}, {"ip6InOctets", "6"}});
  const Readings readings = read();
  EXPECT_EQ(readings[kXmitPackets], 21);
  EXPECT_EQ(readings[kRcvData], 3);
}

TEST_F(Source, StandardCountersBeatTheDriversOwn) {
  write("hw_counters", {{"sent_pkts", "1"}});
  write("counters", {{"port_xmit_packets", "2"}});
  EXPECT_EQ(read()[kXmitPackets], 2);
}

TEST_F(Source, AFailingFileBacksOffAndIsNamedOnce) {
  write("counters", {{"symbol_error", "N/A (no PMA)"}, {"link_downed", "3"}});
  EXPECT_EQ(read()[kLinkDowns], 3);
  EXPECT_THAT(source.take_complaints(),
              testing::Contains(testing::HasSubstr("cannot read symbol_error in ")));
  read(1ms);
  write("counters", {{"symbol_error", "4"}});
  EXPECT_EQ(read(2ms)[kSymbolErrors], std::nullopt);
  EXPECT_EQ(read(1s)[kSymbolErrors], 4);
  EXPECT_THAT(source.take_complaints(), testing::IsEmpty());
}

}  // namespace
}  // namespace pmad

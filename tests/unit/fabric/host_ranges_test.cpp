#include "model/host_ranges.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace pmad {
namespace {

TEST(HostRanges, FoldAsSlurmDoes) {
  EXPECT_EQ(fold_hosts({}), "");
  EXPECT_EQ(fold_hosts({"gpu018", "login", "gpu017", "gpu040", "gpu017", "gpu019", "io7"}),
            "gpu[017-019,040],io7,login");
  EXPECT_EQ(fold_hosts({"n10", "n9", "n", "n099", "n100", "r1n2", "r1n1", "r2n1"}),
            "n,n[9-10,099-100],r1n[1-2],r2n1");
}

TEST(HostRanges, ExpandInTheOrderOfTheList) {
  EXPECT_THAT(expand_hosts("r[1-2]n[09-10], login\ngpu[3,1]-ib,login"),
              testing::ElementsAre("r1n09", "r1n10", "r2n09", "r2n10", "login", "gpu3-ib", "gpu1-ib"));
  EXPECT_EQ(fold_hosts(expand_hosts("n[1-3,01,08-11,007]")), "n[1-3,01,08-11,007]");
  EXPECT_EQ(expand_hosts("n[1-65536]").size(), kMostExpandedHosts);
}

TEST(HostRanges, ABadListIsRefusedWithItsCause) {
  for (const auto& [list, cause] : {std::pair{"n[1-", "a [ has no ]"},
                                    {"n1]", "a ] has no ["},
                                    {"n[]", "[] is no number"},
                                    {"n[0x1-3]", "[0x1-3] is no number"},
                                    {"n[3-1]", "runs backwards"},
                                    {"n[0-999999999999999999]", "too many"},
                                    {"n[1-65536],m", "too many"},
                                    {"a[1-9999]b[1-9999]", "too many"}}) {
    EXPECT_THAT([text = list] { expand_hosts(text); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(cause)));
  }
}

TEST(HostRanges, AnAdapterBelongsToTheHostThatNamedIt) {
  EXPECT_EQ(host_of("gpu017 mlx5_0 "), "gpu017");
  EXPECT_EQ(host_of("gpu017"), "gpu017");
  EXPECT_EQ(host_of("MT4129 ConnectX7   Mellanox Technologies"), "");
  EXPECT_EQ(host_of("Mellanox Technologies Aggregation Node"), "");
  EXPECT_EQ(host_of("localhost HCA-1"), "");
}

TEST(HostRanges, NumbersInNamesSortByValue) {
  std::vector<std::string> names{"leaf10", "leaf2", "leaf", "leaf02", "leaf2a", "core9"};
  std::ranges::sort(names, natural_less);
  EXPECT_THAT(names, testing::ElementsAre("core9", "leaf", "leaf02", "leaf2", "leaf2a", "leaf10"));
}

}  // namespace
}  // namespace pmad

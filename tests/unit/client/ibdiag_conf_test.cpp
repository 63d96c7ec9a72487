#include "client/ibdiag_conf.hpp"

#include <gmock/gmock.h>

namespace pmad {
namespace {

TEST(IbdiagConf, IsReadAsPeopleWriteIt) {
  const IbdiagConf meant{"mlx5_1", 2, 50, 0x12, 0xffffffffffffffff, false};
  for (const char* text :
       {"CA=mlx5_1\nPort=2\ntimeout=50\nm_key=0x12\nsa_key=0xffffffffffffffff\nMLX_EPI=false\n",
        "\xef\xbb\xbf"
        "CA = mlx5_1 # fabric B\r\n\r\n Port\t= 2\r\ntimeout=062\r\nm_key = 0X12\r\n#m_key=7\r\n"
        "sa_key=18446744073709551615 # site key\r\nnd_format=%h %d\r\nmlx_epi=FALSE",
        "CA=mlx4_0\rCA=mlx5_1\rPort=2\rtimeout=0x32\rm_key=18#key\rsa_key=0xFFFFFFFFFFFFFFFF\rMLX_EPI=no"}) {
    EXPECT_EQ(parse_ibdiag_conf(text, "conf"), meant) << text;
  }
  EXPECT_EQ(parse_ibdiag_conf("#CA=mlx4_0\nPort=0\ntimeout=\nm_key=0\nMLX_EPI=true\n", "conf"), IbdiagConf{});
}

TEST(IbdiagConf, ABadValueIsAnErrorThatDoesNotShowIt) {
  for (const char* line :
       {"m_key=0x12zz", "sa_key=0x", "m_key=0x112233445566778899", "Port=300", "timeout=-1"}) {
    EXPECT_THAT([&] { parse_ibdiag_conf(std::string("\n") + line, "conf"); },
                testing::ThrowsMessage<std::runtime_error>(
                    testing::MatchesRegex("conf:2: [A-Za-z_]+ must be a number from 0 to [0-9]+")))
        << line;
  }
}

}  // namespace
}  // namespace pmad

// The page on paper, on a phone and in the dark.
#include "host/page/page_fixture.hpp"

namespace lab {
namespace {

TEST_F(Page, PrintHasEverything) {
  const SimulatedFabric fabric(managed_tree(12));
  fabric.must("pmactl sweep --record fabric.db");
  for (int host = 1; host <= 60; ++host) fabric.set_counter(gpu(host), 1, "PortRcvErrors", 1000 + host);
  for (int host = 61; host <= 85; ++host) fabric.set_counter(gpu(host), 1, "PortXmitDiscards", 1000 + host);
  fabric.console(fmt::format("Unlink \"{}\"", managed("leaf12")));
  fabric.run("pmactl sweep --record fabric.db");
  open(fabric.run("pmactl explain --record fabric.db --html"));
  ASSERT_THAT(browser.text("#findings"), HasSubstr("Show more (11 left)"));

  const std::string printed = browser.printed_text();
  for (int host = 1; host <= 85; ++host)
    EXPECT_THAT(printed, HasSubstr(fmt::format("{} +{}", host <= 60 ? "PortRcvErrors" : "PortXmitDiscards",
                                               1000 + host)));
  EXPECT_THAT(printed, AllOf(HasSubstr("gpu096 mlx5_0 port 1"), HasSubstr("Time line"), HasSubstr("Spines"),
                             Not(HasSubstr("Show more")), Not(HasSubstr("Show all"))));
  EXPECT_EQ(browser.count("details[open]"), 0) << "the screen is as it was";
}

TEST_F(Page, FitsAPhoneAndFollowsTheColourScheme) {
  const SimulatedCables cables(managed_tree(), gpu(16));
  cables.must("pmactl sweep --record fabric.db");
  cables.fabric.set_counter(managed("spine1"), 2, "ExcessiveBufferOverrunErrors", 9);
  cables.fabric.set_counter(managed("spine1"), 2, "PortRcvData", 1'234'567'890'123'456'789);
  open(cables.run("pmactl sweep --record fabric.db --phy --html"));

  const auto background = [&](int width, const char* media, const char* scheme) {
    browser.emulate(width, media, scheme);
    EXPECT_LE(browser.evaluate("document.documentElement.scrollWidth"), width) << media;
    return browser.evaluate("getComputedStyle(document.querySelector('#map')).backgroundColor");
  };
  EXPECT_EQ(background(720, "print", "dark"), "rgb(255, 255, 255)");
  EXPECT_NE(background(1400, "screen", "dark"), "rgb(255, 255, 255)");
  EXPECT_EQ(background(360, "screen", "light"), "rgb(255, 255, 255)");
  for (const char* subject : {"leaf2 21", "leaf2"}) {
    search_for(subject);
    EXPECT_GT(browser.count("#inspector td"), 20);
    EXPECT_EQ(browser.evaluate("inspector.scrollWidth - inspector.clientWidth"), 0) << subject;
    EXPECT_THAT(all("#inspector td, #inspector th",
                    "getBoundingClientRect().right <= 360 && one.scrollWidth <= one.clientWidth ? 'fits' : "
                    "one.innerText"),
                testing::Each("fits"));
  }
}

}  // namespace
}  // namespace lab

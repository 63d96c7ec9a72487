// The page of `--html`, in a real browser.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/browser.hpp"
#include "harness/simulated_cables.hpp"

namespace lab {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

inline std::string managed(std::string_view name) { return fmt::format("MF0;{}:MQM8700/U1", name); }
inline std::string gpu(int number) { return fmt::format("gpu{:03} mlx5_0", number); }

// gpu001 to gpu008 are in ports 1 to 8 of leaf1, and so on. Ports 21 and 22 of each leaf lead to two spines.
inline std::string managed_tree(int leaf_count = 4) {
  constexpr uint64_t kFirstAdapter = 0xb859'9f03'00a1'b200;
  constexpr uint64_t kFirstSwitch = 0x0c42'a103'005d'd800;
  const auto line = [](int port, const std::string& to, int its_port) {
    return fmt::format("[{}] \"{}\"[{}] # lid 0 4xHDR\n", port, to, its_port);
  };
  const auto head = [&](uint64_t number, const std::string& name) {
    return fmt::format("\nswitchguid={:#018x}\nSwitch 40 \"{}\"\n", kFirstSwitch + (0x20 * number),
                       managed(name));
  };
  std::string hosts;
  std::string leaves;
  std::vector spines{head(0, "spine1"), head(1, "spine2")};
  for (int leaf = 1; leaf <= leaf_count; ++leaf) {
    const std::string name = fmt::format("leaf{}", leaf);
    leaves += head(leaf + 1, name);
    for (int port = 1; port <= 8; ++port) {
      const int host = (8 * (leaf - 1)) + port;
      hosts += fmt::format("caguid={:#018x}\nHca 1 \"{}\"\n{}\n", kFirstAdapter + (uint64_t{0x10} * host),
                           gpu(host), line(1, managed(name), port));
      leaves += line(port, gpu(host), 1);
    }
    for (int spine = 0; spine < 2; ++spine) {
      leaves += line(21 + spine, managed(fmt::format("spine{}", spine + 1)), leaf);
      spines[spine] += line(leaf, managed(name), 21 + spine);
    }
  }
  return hosts + leaves + spines[0] + spines[1];
}

class Page : public testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(browser.take_complaints(), testing::IsEmpty()); }

  void open(const Result& written) {
    ASSERT_THAT(written.out, testing::StartsWith("<!DOCTYPE html>")) << written.err;
    file = folder / fmt::format("page{}.html", ++pages_);
    write_text(file, written.out);
    browser.open(file);
  }

  // Returns the title of what opens.
  std::string search_for(const std::string& text) {
    browser.evaluate(
        fmt::format("(location.hash = '', search.value = {}, search.dispatchEvent(new Event('input')))",
                    nlohmann::json(text).dump()));
    if (browser.count("#matches button") == 0) return browser.text("#matches");
    browser.type("#search", Browser::kEnter);
    return browser.text("#inspector h2");
  }

  std::string details() const { return browser.text("#inspector"); }
  // Of each element: `property` is JavaScript, such as "title".
  std::vector<std::string> all(const std::string& selector, std::string_view property = "innerText") const {
    return browser.evaluate(fmt::format("[...document.querySelectorAll({})].map((one) => one.{})",
                                        nlohmann::json(selector).dump(), property));
  }

  Browser browser;
  TempDir folder;
  std::string file;

 private:
  int pages_ = 0;
};

}  // namespace lab

// The page of `--html`, in a real browser.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "harness/browser.hpp"
#include "harness/simulated_cables.hpp"
#include "host/managed_tree.hpp"

namespace lab {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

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

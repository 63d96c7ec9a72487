// Debian's Chromium without a window, driven by WebDriver on loopback.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/process.hpp"

namespace lab {

class Browser {
 public:
  static constexpr std::string_view kEnter = "\uE007";
  static constexpr std::string_view kEscape = "\uE00C";
  static constexpr std::string_view kTab = "\uE004";

  Browser();
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  void open(const std::string& file) const;
  void reload() const;
  void go_back() const;
  // These take a CSS selector, and throw if nothing matches it.
  void click(const std::string& selector) const;
  void type(const std::string& selector, std::string_view keys) const;
  std::string text(const std::string& selector) const;
  size_t count(const std::string& selector) const;
  nlohmann::json evaluate(const std::string& expression) const;

  // `media` is "screen" or "print", and `scheme` is "light" or "dark".
  void emulate(int width, const std::string& media, const std::string& scheme) const;
  // The text of the PDF that the browser prints.
  std::string printed_text() const;
  // The console's errors and warnings since the last call.
  std::vector<std::string> take_complaints() const;

 private:
  nlohmann::json post(const std::string& path, const nlohmann::json& body) const;
  std::string element(const std::string& selector) const;

  TempDir files_;
  Process driver_;
  std::string session_;
};

}  // namespace lab

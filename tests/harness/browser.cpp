#include "harness/browser.hpp"

#include <unistd.h>

namespace lab {

Browser::Browser()
    : driver_(fmt::format("env HOME={0} TMPDIR={0} chromedriver --port=0", files_.path().string())) {
  constexpr std::string_view kStarted = "started successfully on port ";
  if (!eventually([&] { return occurrences(driver_.out(), kStarted) > 0; }, 60s))
    throw std::runtime_error("chromedriver did not start:\n" + driver_.out() + driver_.err());
  const std::string said = driver_.out();
  session_ = fmt::format("http://127.0.0.1:{}/session",
                         std::stoi(said.substr(said.find(kStarted) + kStarted.size())));

  std::vector<std::string> flags{"--headless",
                                 "--disable-gpu",
                                 "--disable-quic",
                                 "--disable-background-networking",
                                 "--disable-component-update",
                                 "--host-resolver-rules=MAP * ~NOTFOUND",
                                 "--window-size=1400,1000"};
  if (geteuid() == 0) flags.emplace_back("--no-sandbox");  // it does not start as root otherwise
  nlohmann::json wanted;
  wanted["goog:chromeOptions"]["args"] = flags;
  wanted["goog:loggingPrefs"]["browser"] = "WARNING";
  session_ +=
      "/" + post("", {{"capabilities", {{"alwaysMatch", wanted}}}}).at("sessionId").get<std::string>();
}

// Ending the driver alone would leave the browser running.
Browser::~Browser() {
  try {
    run("curl -s --noproxy '*' -X DELETE {}", session_);
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
}

nlohmann::json Browser::post(const std::string& path, const nlohmann::json& body) const {
  write_text(files_ / "request", body.dump());
  auto value = nlohmann::json::parse(
                   must("curl -sS --noproxy '*' --json @{} {}{}", files_ / "request", session_, path))
                   .at("value");
  if (value.is_object() && value.contains("error"))
    throw std::runtime_error(
        fmt::format("{} {}: {}", path, body.dump(), value.at("message").get<std::string>()));
  return value;
}

std::string Browser::element(const std::string& selector) const {
  return "/element/" +
         post("/element", {{"using", "css selector"}, {"value", selector}}).front().get<std::string>();
}

void Browser::open(const std::string& file) const { post("/url", {{"url", "file://" + file}}); }

void Browser::reload() const { post("/refresh", nlohmann::json::object()); }

void Browser::go_back() const { post("/back", nlohmann::json::object()); }

void Browser::click(const std::string& selector) const {
  post(element(selector) + "/click", nlohmann::json::object());
}

void Browser::type(const std::string& selector, std::string_view keys) const {
  post(element(selector) + "/value", {{"text", keys}});
}

nlohmann::json Browser::evaluate(const std::string& expression) const {
  return post("/execute/sync", {{"script", "return " + expression}, {"args", nlohmann::json::array()}});
}

std::string Browser::text(const std::string& selector) const {
  return evaluate(fmt::format("document.querySelector({}).innerText", nlohmann::json(selector).dump()));
}

size_t Browser::count(const std::string& selector) const {
  return evaluate(fmt::format("document.querySelectorAll({}).length", nlohmann::json(selector).dump()));
}

void Browser::emulate(int width, const std::string& media, const std::string& scheme) const {
  const auto send = [&](const char* command, const nlohmann::json& parameters) {
    post("/goog/cdp/execute", {{"cmd", command}, {"params", parameters}});
  };
  send("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", 900}, {"deviceScaleFactor", 1}, {"mobile", false}});
  const nlohmann::json feature{{"name", "prefers-color-scheme"}, {"value", scheme}};
  send("Emulation.setEmulatedMedia", {{"media", media}, {"features", nlohmann::json::array({feature})}});
}

std::string Browser::printed_text() const {
  write_text(files_ / "printed", post("/print", nlohmann::json::object()).get<std::string>());
  return must("sh -c 'base64 --decode {} | pdftotext -layout - -'", files_ / "printed");
}

std::vector<std::string> Browser::take_complaints() const {
  std::vector<std::string> complaints;
  for (const auto& entry : post("/se/log", {{"type", "browser"}})) complaints.push_back(entry.at("message"));
  return complaints;
}

}  // namespace lab

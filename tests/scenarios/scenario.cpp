#include "scenarios/scenario.hpp"

namespace lab {
namespace {

constexpr std::array kDevices{"hca0", "hca1", "hca2", "sw0"};

struct Manager {
  std::unique_ptr<Subnet> subnet;
  bool is_standard = false;
};

Manager& manager() {
  static Manager only;
  return only;
}

}  // namespace

void let_sample_expire() { std::this_thread::sleep_for(300ms); }

void await_new_sample(const std::string& port) {
  const auto called = Clock::now();
  const bool is_roce = port.starts_with("rxe");
  Endpoint client(is_roce ? port : "hca0/1");
  const Way qp1 = is_roce ? Way{.gid = "fd00::1", .own_gid = "fd00::1"} : Way{.lid = lid_of(port)};
  const bool is_new = eventually([&] {
    const auto waited = Clock::now() - called;
    const uint64_t age_ms = peek(client.ask(request(kGet, kPmadPortStatus), qp1), kData + 4, 4);
    return std::cmp_less(age_ms, waited / 1ms);
  });
  if (!is_new) throw std::runtime_error("the daemon serves no new sample of " + port);
}

void await_samples_over(Clock::duration span, const Daemon& daemon, const std::vector<std::string>& ports) {
  const auto has_sample_after = [&](const std::string& port, Clock::time_point moment) {
    const auto waited = Clock::now() - moment;
    const Json status = daemon.status(port);
    return !status.is_null() && status.at("sample_age_ms").is_number() &&
           status.at("sample_age_ms").get<int64_t>() < waited / 1ms;
  };
  for (const Clock::duration delay : {Clock::duration(), span}) {
    const auto moment = Clock::now() + delay;
    for (const std::string& port : ports) {
      if (!eventually([&] { return has_sample_after(port, moment); }, delay + 10s))
        throw std::runtime_error("the daemon takes no new sample of " + port);
    }
  }
}

Json pmactl_json(std::string_view command, std::string_view arguments) {
  const bool names_device = arguments.find("-C ") != std::string::npos;
  return Json::parse(must("pmactl {} --json {} {}", command, names_device ? "" : "-C hca0", arguments));
}

void CounterTree::fill(std::string_view port, uint64_t value) const {
  for (const CounterName& counter : kCounterNames) set(port, counter.file, value);
}

fs::path CounterTree::path(std::string_view port, std::string_view file) const {
  return root_.path() / sysfs_of(port).lexically_relative("/sys/class/infiniband") / "counters" / file;
}

void Scenario::SetUp() {
  Daemon::is_failing = [] { return HasFailure() || std::uncaught_exceptions() > 0; };
  for (const char* device : kDevices) wire(device, "defaults", 1);
  if (!manager().is_standard) {
    replace_subnet({});
    manager().is_standard = true;
  }
}

const Subnet& Scenario::subnet() { return *manager().subnet; }

const Subnet& Scenario::replace_subnet(const SubnetOptions& options) {
  stop_subnet();
  manager().subnet = std::make_unique<Subnet>(options);
  return subnet();
}

void Scenario::stop_subnet() { manager() = {}; }

}  // namespace lab

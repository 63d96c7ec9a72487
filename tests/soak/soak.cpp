// Ten million requests mixed with every fault of the scenarios. Memory and descriptors must stay flat.
#include <csignal>
#include <list>

#include "harness/daemon.hpp"
#include "harness/fabric.hpp"
#include "harness/garbage.hpp"
#include "harness/load.hpp"

namespace lab {
namespace {

constexpr uint64_t kRequests = 10'000'000;
constexpr uint64_t kSlackKib = 1024;

class Soak {
 public:
  void run() {
    std::optional<Usage> settled;
    for (int cycle = 1; answered() < kRequests; ++cycle) {
      change_the_fabric();
      break_the_device();
      send_bad_input();
      const Usage usage = at_rest();
      fmt::print("cycle {}: {} answered, {} lost, {} KiB resident, {} descriptors, {} threads\n", cycle,
                 answered(), load_.lost(), usage.resident_kib, usage.descriptors, usage.threads);
      if (cycle == 3) settled = usage;
      if (settled && (usage.anonymous_kib > settled->anonymous_kib + kSlackKib ||
                      usage.descriptors > settled->descriptors)) {
        throw std::runtime_error("the daemon has grown");
      }
    }
    if (!settled) throw std::runtime_error("too few cycles to judge growth");
    fmt::print("{} faults, slowest recovery {} ms, no wrong answer\n", faults_, slowest_ / 1ms);
  }

 private:
  uint64_t answered() const { return load_.answered() + blue_.answered(); }

  void expect_recovery(std::string_view fault) {
    wire("hca1/1", "symbol_error", ++faults_);
    bool recovered = false;
    slowest_ = std::max(slowest_, time_of([&] { recovered = load_.sees(faults_) && blue_.sees(faults_); }));
    if (!recovered || load_.wrong() + blue_.wrong() > 0)
      throw std::runtime_error(fmt::format("no right answers after {}\n{}", fault, daemon_.log()));
    std::this_thread::sleep_for(500ms);
  }

  void change_the_fabric() {
    wire("hca1/1", "link", 0);
    wire("hca1/1", "link", 1);
    subnet_.reset();
    subnet_ = std::make_unique<Subnet>();
    expect_recovery("a link flap and a new subnet manager");
    const uint16_t lid = lid_of("hca1/1");
    for (const uint16_t next : {uint16_t{640}, lid}) {
      wire("hca1/1", "lid", next);
      expect_recovery("a new LID");
    }
    wire("hca1/1", "pkey7", 0x8123);
    for (const char* entry : {"pkey1", "pkey2"}) wire("hca1/1", entry, 0);
    wire("hca1/1", "guid1", faults_);
    expect_recovery("moved partitions and a new alias");
  }

  void break_the_device() {
    for (const auto& [fault, value] :
         {std::pair("fail_qps", 1), {"fail_sends", 3}, {"drop_every", 50}, {"pma_delay_us", 2000}}) {
      wire("hca1", fault, value);
      expect_recovery(fault);
      if (value > 3) wire("hca1", fault, 0);
    }
    wire("hca1", "present", 0);
    wire("hca1", "present", 1);
    expect_recovery("the device's removal");
    const Roce roce;
    eventually([&] { return daemon_.qp("rxe0/1") != 0; });
    must("pmactl bench -C rxe0 -c 200 192.0.2.1");
  }

  void send_bad_input() {
    Endpoint client;
    const Way way = daemon_.way();
    for (uint64_t serial = 0; serial < 2000; ++serial) {
      Packet datagram = garbage_.datagram(serial);
      if (datagram.size() > 3 && datagram[3] == kSet)
        datagram[3] = kGet;  // a clear would pass for a wrong answer
      client.send(datagram, serial % 4 == 0 ? way.at(1) : way);
    }
    std::list<ControlClient> stalled;
    while (stalled.size() < 100) stalled.emplace_back(daemon_.socket()).write("{");
    daemon_.process().signal(SIGHUP);
    expect_recovery("garbage and a reload");
  }

  Usage at_rest() {
    for (const char* port : {"hca1/1", "hca1/2"}) daemon_.probed(port);
    std::this_thread::sleep_for(500ms);
    return usage_of(daemon_.process().pid());
  }

  std::unique_ptr<Subnet> subnet_ = std::make_unique<Subnet>();
  Daemon daemon_{{.flags = "--port hca1 --port rxe0"}};
  Load load_{"hca1/1", {.window = 400, .pause = {}}};
  Load blue_{"hca1/1", {.pkey = 0x8123, .pause = 10ms}};
  Garbage garbage_{3};
  uint64_t faults_ = 0;
  Clock::duration slowest_{};
};

}  // namespace
}  // namespace lab

int main() try {
  std::ignore = std::setvbuf(stdout, nullptr, _IOLBF, 0);
  lab::Soak().run();
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

// Load, claim, kill, replug and unload, over and over and under traffic. The lab fails on a kernel warning.
#include <sys/wait.h>
#include <unistd.h>

#include "scenarios/takeover/module.hpp"

namespace lab {
namespace {

using TakeOverCycles = WithModule;
using ExtendedTakeOverCycles = WithModule;

// A process that holds the claim and keeps the relay busy. It starts far sooner than pmad does.
class Claimant {
 public:
  explicit Claimant(std::string_view port) {
    const Claim claim(port);
    const Packet asked = request(kGet, 0x15);
    Packet mad = asked;
    pid_ = fork();
    if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
    for (; pid_ == 0; usleep(5000)) claim.relay(mad = asked);
  }
  ~Claimant() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  Claimant(const Claimant&) = delete;
  Claimant& operator=(const Claimant&) = delete;

 private:
  pid_t pid_;
};

void run_cycles(int count) {
  const Way qp1{.lid = lid_of("hca2/1")};
  wire("hca2/1", "symbol_error", 5);
  // So that the wrapper often has a call asleep in the driver.
  wire("hca2", "pma_delay_us", 200);
  const std::jthread traffic([&](const std::stop_token& stop) {
    for (Endpoint client; !stop.stop_requested(); std::this_thread::sleep_for(5ms)) {
      for (const uint16_t attribute : {kPortCounters, uint16_t{0x15}})
        client.send(request(kGet, attribute), qp1);
      client.poll([](auto&&...) {});
      read_text(sysfs_of("hca2/1") / "counters/symbol_error");
    }
  });

  Endpoint client;
  for (int cycle = 0; cycle < count; ++cycle) {
    SCOPED_TRACE(cycle);
    // Either is killed with SIGKILL when it is destroyed.
    std::shared_ptr<void> holder;
    if (cycle % 25 == 0) {
      holder = std::make_shared<Daemon>(kTakingOver);
    } else {
      holder = std::make_shared<Claimant>("hca2/1");
    }
    ASSERT_EQ(Claim().claim("hca2/1"), EBUSY);
    std::this_thread::sleep_for(10ms);
    // Every other time the device goes while it is claimed.
    if (cycle % 2 == 0) holder.reset();
    wire("hca2", "present", 0);
    holder.reset();
    wire("hca2", "present", 1);
    ASSERT_EQ(unload_module(), 0);
    ASSERT_EQ(symbol_errors(client.ask(request(kGet, kPortCounters), qp1)), 5);
    load_module();
  }
}

TEST_F(TakeOverCycles, FourLeaveTheKernelSoundAndTheDriverAnswering) { run_cycles(4); }
TEST_F(ExtendedTakeOverCycles, TwoHundredLeaveTheKernelSoundAndTheDriverAnswering) { run_cycles(200); }

TEST_F(TakeOverCycles, UnloadingUnderLoadLosesNoRequest) {
  wire("hca1", "driver_pma", 1);
  wire("hca1", "pma_delay_us", 200);
  std::atomic<uint64_t> answered = 0;
  // The claim on the first port sends the requests of the second through the wrapper.
  const std::jthread traffic([&](const std::stop_token& stop) {
    const Way qp1 = qp1_of("hca1/2");
    for (Endpoint client; !stop.stop_requested(); ++answered)
      ASSERT_TRUE(client.try_ask(request(kGet, kPortCounters), qp1, 10s));
  });
  for (int cycle = 0; cycle < 10; ++cycle) {
    {
      const Claim claim("hca1/1");
      const uint64_t goal = answered + 10;
      ASSERT_TRUE(eventually([&] { return answered >= goal; }));
    }
    ASSERT_EQ(unload_module(), 0);
    load_module();
  }
}

}  // namespace
}  // namespace lab

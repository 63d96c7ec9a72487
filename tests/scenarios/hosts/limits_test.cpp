// The daemon at the limits of its process.
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Limits = Scenario;

TEST_F(Limits, FewDescriptorsServeWhatFitsAndAreNamed) {
  const Daemon daemon({.flags = "--port 'hca*'", .wrapper = "prlimit --nofile=64"});
  for (const char* port : {"hca0/1", "hca1/1"}) EXPECT_EQ(daemon.status(port)["problem"], Json()) << port;
  EXPECT_THAT(daemon.status("hca2/1")["problem"].dump(), HasSubstr("the limit of 64 open files"));
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 0);
  EXPECT_THAT(daemon.log(), Not(HasSubstr("Too many open files")));
}

TEST_F(Limits, WithNoDescriptorLeftNothingIsDroppedAndNothingSpins) {
  Daemon daemon;
  const pid_t pid = daemon.process().pid();
  Load load("hca1/1", {.pause = 200ms});
  ASSERT_TRUE(load.sees(0));
  must("prlimit --pid {} --nofile=4:", pid);
  daemon.process().signal(SIGHUP);
  EXPECT_EQ(daemon.times_logged("not reloaded"), 1);
  must("sh -c 'echo change >/sys/class/infiniband/hca2/uevent'");
  EXPECT_EQ(daemon.times_logged("cannot look for devices"), 1);

  const ControlClient waiting(daemon.socket());
  waiting.write("{\"command\":\"status\"}\n");
  const auto main_thread_time = [&] {
    return std::stoll(read_text(fmt::format("/proc/{}/schedstat", pid))) * 1ns;
  };
  const auto before = main_thread_time();
  std::this_thread::sleep_for(1s);
  EXPECT_LT(main_thread_time() - before, 300ms);
  EXPECT_TRUE(load.sees(0));

  must("prlimit --pid {} --nofile=1024:", pid);
  EXPECT_THAT(waiting.read_to_end(), HasSubstr("\"serving\":true"));
  EXPECT_TRUE(eventually([&] { return daemon_status(daemon.socket())["scan_error"].is_null(); }));
  EXPECT_EQ(daemon.qp(), load.qp());
}

TEST_F(Limits, LockedMemoryForSomePartitionsServesThoseAndAdvisesMore) {
  const Daemon daemon(
      {.flags = "--port hca1/1", .wrapper = "prlimit --memlock=400000 setpriv --bounding-set=-ipc_lock"});
  const auto status_in = [](uint16_t pkey) {
    return status_of(Endpoint("hca0/1", pkey).ask(request(kGet, kClassPortInfo), {.lid = lid_of("hca1/1")}));
  };
  EXPECT_EQ(status_in(0xffff), 0x0002);
  EXPECT_EQ(status_in(0x8123), 0) << "it stays on QP1";
  EXPECT_EQ(
      daemon.times_logged("serving some partitions on QP1 without redirect: the memlock limit of 390 KiB"),
      1);
}

TEST_F(Limits, TheControlSocketIsMadeOnceItCanBe) {
  Daemon daemon;
  daemon.stop(SIGTERM);
  fs::create_directory(daemon.socket());
  daemon.start();
  EXPECT_EQ(daemon.times_logged("pmactl cannot reach this daemon"), 1);
  fs::remove(daemon.socket());
  EXPECT_TRUE(eventually([&] { return daemon.pmactl("status").status == 0; }));
}

}  // namespace
}  // namespace lab

// The figures that need the lab: rates beside the kernel's path and the bare responder, and the daemon's
// costs.
#include <csignal>
#include <sstream>
#include <thread>

#include "bench/figures.hpp"
#include "harness/daemon.hpp"
#include "harness/fabric.hpp"

namespace lab {
namespace {

constexpr int kRounds = 31;

double rate_of(std::string_view port, uint32_t qp, std::string_view flags) {
  return Json::parse(must("pmactl bench --json -C hca0 -d 0.5 --qp {} {} {}", qp, flags, lid_of(port)))
      .at("rate");
}

// It spins, so it exists only while it is measured.
double bare_rate(std::string_view flags) {
  const Process bare("bare_responder");
  eventually([&] { return bare.out().ends_with('\n'); });
  return rate_of("hca1/1", static_cast<uint32_t>(std::stoul(bare.out())), flags);
}

Contenders pmad_and_kernel(const Daemon& daemon, const std::string& flags) {
  return {{"kernel", [flags] { return rate_of("hca2/1", 1, flags); }},
          {"pmad", [flags, qp = daemon.qp()] { return rate_of("hca1/1", qp, flags); }}};
}

std::string beside_kernel(const Interleaved& rate, const std::string& name) {
  return fmt::format("{:.0f}/s, {:.2f}x the kernel", rate.median_of(name), rate.median_ratio(name, "kernel"));
}

void compare_with_kernel(const Daemon& daemon, std::string_view figure, const std::string& flags) {
  print_row(figure, "{}", beside_kernel({kRounds, pmad_and_kernel(daemon, flags)}, "pmad"));
}

void compare_with_limit(const Daemon& daemon, int window) {
  const std::string flags = fmt::format("-w {}", window);
  Contenders contenders = pmad_and_kernel(daemon, flags);
  contenders["bare"] = [&] { return bare_rate(flags); };
  contenders["unrefreshed"] = [&] { return rate_of("hca1/2", daemon.qp("hca1/2"), flags); };
  const Interleaved rate(kRounds, contenders);
  const auto beside_both = [&](const std::string& name) {
    return fmt::format("{}, {:.0f}% of bare", beside_kernel(rate, name),
                       100 * rate.median_ratio(name, "bare"));
  };
  print_row(fmt::format("Rate at window {}", window), "{}", beside_both("pmad"));
  print_row("- with no refresh of the sample", "{}", beside_both("unrefreshed"));
  print_row("- of the bare responder", "{}", beside_kernel(rate, "bare"));
}

// Window 64, in turn over paths that differ in SL and in the path bits of both LIDs. Each needs its own
// handle.
double rate_from_sources(const Way& to, size_t count) {
  Endpoint client;
  std::vector<Endpoint::Handle> sources;
  sources.reserve(count);
  for (size_t source = 0; source < count; ++source) {
    sources.push_back(client.handle_for({.lid = static_cast<uint16_t>(to.lid + (source % 8)),
                                         .sl = static_cast<uint8_t>(source / 64),
                                         .path_bits = static_cast<uint8_t>(source / 8 % 8)}));
  }
  const Packet asked = request(kGet, kPortCountersExt);
  size_t sent = 0;
  size_t answered = 0;
  const auto run_until = [&](size_t goal) {
    while (answered < goal) {
      for (; sent < answered + 64; ++sent) client.push(asked, sources[sent % count].get(), to.qp);
      client.flush();
      answered += client.poll([](auto, auto) {});
    }
  };
  run_until(2000);
  const size_t warm = answered;
  const double seconds = seconds_of([&] { run_until(30'000); });
  return static_cast<double>(answered - warm) / seconds;
}

void compare_sources(const Daemon& daemon) {
  const Way way = daemon.way();
  const Interleaved rate(kRounds, {{"one", [&] { return rate_from_sources(way, 1); }},
                                   {"many", [&] { return rate_from_sources(way, 1000); }}});
  print_row("1,000 sources against 1", "{:+.0f}% ({:.0f}/s against {:.0f}/s)",
            100 * (rate.median_ratio("many", "one") - 1), rate.median_of("many"), rate.median_of("one"));
}

void count_system_calls(Daemon& daemon) {
  constexpr int kRequests = 200'000;
  const TempDir files;
  const int thread =
      std::stoi(must("sh -c 'ps -L -o tid=,comm= -p {} | grep \"serve hca1/1\"'", daemon.process().pid()));
  Process tracer(fmt::format("strace -c -U calls,name -o {} -p {}", files / "calls", thread));
  eventually([&] { return occurrences(tracer.err(), "attached") > 0; });
  must("pmactl bench -C hca0 -w 256 -c {} --qp {} {}", kRequests, daemon.qp(), lid_of("hca1/1"));
  tracer.stop(SIGINT);
  std::vector<std::string> rates;
  std::istringstream lines(read_text(files / "calls"));
  for (std::string line; std::getline(lines, line);) {
    double calls = 0;
    std::string name;
    if (std::istringstream(line) >> calls >> name && name != "total")
      rates.push_back(fmt::format("{} {:.4f}", name, calls / kRequests));
  }
  print_row("System calls per request, under strace", "{}", fmt::join(rates, ", "));
}

void measure_idling(Daemon& daemon) {
  constexpr auto kSpan = 30s;
  std::this_thread::sleep_for(2s);
  const Usage before = usage_of(daemon.process().pid());
  std::this_thread::sleep_for(kSpan);
  const Usage after = usage_of(daemon.process().pid());
  print_row("Idle, two ports", "{:.2f} wake-ups/s, {:.3f}%",
            static_cast<double>(after.wakeups - before.wakeups) / kSpan.count(),
            100 * std::chrono::duration<double>(after.on_cpu - before.on_cpu) / kSpan);
  print_row("Resident memory, two ports with three partitions each", "{:.1f} MB",
            static_cast<double>(after.resident_kib) * 1024 / 1e6);
}

void run_all() {
  const Subnet subnet({.lmc = 3});
  // hca1/1 has the defaults. hca1/2 shows what freshness costs.
  Daemon daemon({.config = "exclude = [\"hca0\", \"hca2\"]\n[port.\"hca1/2\"]\nmax_age_ms = 3600000\n"});
  compare_with_limit(daemon, 64);
  compare_with_limit(daemon, 1);
  compare_with_kernel(daemon, "Rate at window 64, umad client", "-w 64 --transport umad");
  compare_with_kernel(daemon, "Rate at window 1, umad client", "-w 1 --transport umad");
  for (const char* device : {"hca1", "hca2"}) wire(device, "pma_delay_us", 100);
  compare_with_kernel(daemon, "Rate at window 64, with a model of firmware that takes 100 us", "-w 64");
  for (const char* device : {"hca1", "hca2"}) wire(device, "pma_delay_us", 0);
  compare_sources(daemon);
  count_system_calls(daemon);
  measure_idling(daemon);
}

}  // namespace
}  // namespace lab

int main() try {
  lab::run_all();
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

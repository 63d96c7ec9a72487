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

constexpr int kRounds = 11;
constexpr int kRoundsBesideBare = 41;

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

void print_beside(std::string_view figure, const Interleaved& rate, const std::string& other) {
  print_row(figure, "{:.2f}x ({:.0f}/s against {:.0f}/s)", rate.median_ratio("pmad", other),
            rate.median_of("pmad"), rate.median_of(other));
}

void compare_with_kernel(const Daemon& daemon, std::string_view figure, const std::string& flags) {
  print_beside(figure, {kRounds, pmad_and_kernel(daemon, flags)}, "kernel");
}

void compare_with_limit(const Daemon& daemon, int window) {
  const std::string flags = fmt::format("-w {}", window);
  Contenders contenders = pmad_and_kernel(daemon, flags);
  contenders["bare"] = [&] { return bare_rate(flags); };
  const Interleaved rate(kRoundsBesideBare, contenders);
  print_beside(fmt::format("Rate at window {}, against the bare responder", window), rate, "bare");
  print_beside("- against the kernel", rate, "kernel");
}

// The daemon's share of a core while one of its ports gets requests at this rate.
double share_of_core(Daemon& daemon, std::string_view port, int per_second) {
  Endpoint client;
  const Way way = daemon.way(port);
  const Endpoint::Handle handle = client.handle_for(way);
  const Packet asked = request(kGet, kPortCountersExt);
  size_t answered = 0;
  const auto before = usage_of(daemon.process().pid()).on_cpu;
  const auto began = Clock::now();
  for (int sent = 1; sent <= per_second; ++sent) {
    client.push(asked, handle.get(), way.qp);
    client.flush();
    std::this_thread::sleep_until(began + sent * 1'000'000us / per_second);
    answered += client.poll([](auto, auto) {});
  }
  if (answered == 0) throw std::runtime_error("no request was answered");
  return std::chrono::duration<double>(usage_of(daemon.process().pid()).on_cpu - before) /
         (Clock::now() - began);
}

void compare_polling(Daemon& daemon, int per_second) {
  const Interleaved share(5, {{"default", [&] { return share_of_core(daemon, "hca1/1", per_second); }},
                              {"never", [&] { return share_of_core(daemon, "hca1/2", per_second); }}});
  print_row(fmt::format("CPU at {} requests/s, against `busy_poll_us = 0`", per_second),
            "{:.2f}x ({:.0f}% of a core against {:.0f}%)", share.median_ratio("default", "never"),
            100 * share.median_of("default"), 100 * share.median_of("never"));
}

void compare_query(std::string_view figure, std::string_view port) {
  const auto timed = [&](std::string_view program) {
    return [command = fmt::format("{} -C hca0 {} 1", program, lid_of(port))] {
      return seconds_of([&] { output_of(command); });
    };
  };
  const Interleaved seconds(21, {{"ours", timed("pmactl query")}, {"stock", timed("perfquery -x")}});
  print_row(figure, "{:.2f}x ({:.0f} ms against {:.0f} ms)", seconds.median_ratio("ours", "stock"),
            1000 * seconds.median_of("ours"), 1000 * seconds.median_of("stock"));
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
                                   {"pmad", [&] { return rate_from_sources(way, 1000); }}});
  print_beside("Rate from 1,000 sources, against one", rate, "one");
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
  print_row("Idle, two ports", "{:.2f} wake-ups/s, {:.2f}% of a core",
            static_cast<double>(after.wakeups - before.wakeups) / kSpan.count(),
            100 * std::chrono::duration<double>(after.on_cpu - before.on_cpu) / kSpan);
  print_row("Resident memory, two ports with three partitions each", "{:.1f} MB",
            static_cast<double>(after.resident_kib) * 1024 / 1e6);
}

void run_all() {
  const Subnet subnet({.lmc = 3});
  const TempDir files;
  const std::string two_ports = "exclude = ['hca0', 'hca2']\n";
  {
    Daemon daemon({.config = two_ports});
    measure_idling(daemon);
  }
  // hca1/1 has the defaults, and the metrics are on.
  Daemon daemon({.config = fmt::format("{}metrics_file = '{}'\n[port.'hca1/2']\nbusy_poll_us = 0\n",
                                       two_ports, files / "metrics")});
  compare_with_limit(daemon, 64);
  compare_with_limit(daemon, 1);
  compare_with_kernel(daemon, "Rate of a umad client at window 64, against the kernel",
                      "-w 64 --transport umad");
  compare_with_kernel(daemon, "- at window 1", "-w 1 --transport umad");
  for (const char* device : {"hca1", "hca2"}) wire(device, "pma_delay_us", 100);
  compare_with_kernel(daemon, "Rate at window 64, against a model of firmware that takes 100 us", "-w 64");
  for (const char* device : {"hca1", "hca2"}) wire(device, "pma_delay_us", 0);
  compare_sources(daemon);
  count_system_calls(daemon);
  compare_polling(daemon, 500);
  compare_polling(daemon, 1000);
  compare_query("Time of `pmactl query` at pmad, against `perfquery -x`", "hca1/1");
  compare_query("- at a driver's agent", "hca2/1");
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

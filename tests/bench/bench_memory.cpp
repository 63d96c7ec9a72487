// What 90 days of events cost `check`. It needs no device: the ports of the memory are reported as missing.
// usage: bench_memory [PORTS [SERIES]], with pmad and pmactl on the PATH
#include <csignal>

#include "counters/judged.hpp"
#include "harness/daemon.hpp"
#include "store/memory_database.hpp"

namespace pmad {
namespace {

// Each of the first `series` error counters has risen all the time, and the link has flapped as often as
// fits.
StoredPort stormy_port(int number, size_t series) {
  const WallTime began = std::chrono::floor<Millis>(std::chrono::system_clock::now()) - 24h * 89;
  const PortLabel label{fmt::format("hca{}", number), 1, Guid{static_cast<uint64_t>(number)}};
  StoredPort port = StoredPort::make(number, label, "earlier", {Time{}, began});
  constexpr auto kStep = std::chrono::floor<Millis>(24.0h * 89 / (kMaxSeriesLength + 1));
  Observation seen;
  for (int step = 0; std::cmp_less_equal(step, kMaxSeriesLength); ++step) {
    seen.now = {Time{step * kStep}, began + step * kStep};
    seen.link = Link{step % 2 == 0 ? LinkState::active : LinkState::down, LinkRate{4, Speed::ndr}};
    const auto names = names_of(kErrorGroup);
    for (const std::string_view name : std::span(names).first(std::min(series, names.size())))
      ++seen.totals[std::string(name)];
    port.history.observe(seen);
  }
  return port;
}

void measure(int ports, size_t series) {
  lab::Daemon daemon({.flags = ""});
  daemon.stop(SIGTERM);
  const uint64_t empty_kib = (daemon.start(), lab::usage_of(daemon.process().pid()).resident_kib);
  daemon.stop(SIGTERM);
  std::vector<PortChanges> changes;
  std::vector<int64_t> ids;
  for (int number = 1; number <= ports; ++number) {
    changes.push_back({stormy_port(number, series), true});
    ids.push_back(number);
  }
  const lab::fs::path file = daemon.memory_dir() / "memory.db";
  MemoryDatabase(file).save(changes, ids);
  daemon.start();
  fmt::print(
      "{} ports with {} full series of errors: {} KiB on disk; resident {} KiB, and {} KiB with none\n",
      ports, series, lab::fs::file_size(file) / 1024, lab::usage_of(daemon.process().pid()).resident_kib,
      empty_kib);
  for (const char* flags : {"", "--since 90d", "--since 2d --until 1d"}) {
    std::vector<double> times;
    times.reserve(21);
    const auto before = lab::usage_of(daemon.process().pid()).on_cpu;
    for (int round = 0; round < 21; ++round)
      times.push_back(to_seconds(lab::time_of([&] { daemon.pmactl(fmt::format("check {}", flags)); })) *
                      1000);
    fmt::print("check {}: median {:.1f} ms, of which the daemon's CPU time is {:.1f} ms\n", flags,
               lab::median(times),
               to_seconds(lab::usage_of(daemon.process().pid()).on_cpu - before) * 1000 / 21);
  }
}

}  // namespace
}  // namespace pmad

int main(int argc, char** argv) try {
  const std::span arguments(argv, static_cast<size_t>(argc));
  pmad::measure(argc > 1 ? std::stoi(arguments[1]) : 8, argc > 2 ? std::stoul(arguments[2]) : 13);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

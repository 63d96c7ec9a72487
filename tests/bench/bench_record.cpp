// What the fabric's record costs: bench_record [DAYS [PREFIX]]. The long record has 90 days unless DAYS says
// otherwise. PREFIX is put before each command to run it on another fabric than a generated one on ibsim.
#include <random>

#include "bench/figures.hpp"
#include "harness/ibsim.hpp"
#include "model/host_ranges.hpp"
#include "record/record_reader.hpp"
#include "sweep/sweep.hpp"

namespace pmad {
namespace {

using lab::print_row;

double megabytes_of(const std::string& file) { return static_cast<double>(lab::fs::file_size(file)) / 1e6; }

void compare_rounds(const std::string& prefix, const std::string& record) {
  const auto timed = [&](const std::string& command) {
    return [=] { return lab::seconds_of([&] { lab::must("{} {} >/dev/null", prefix, command); }); };
  };
  // ibsim does not answer for the physical layer, so each recorded round would wait for a timeout.
  const std::string sweep = "pmactl sweep --prometheus --no-phy -i 0.001";
  // A process reads all tables in its first round, so a quiet round is what six more rounds add.
  const lab::Interleaved seconds(3, {{"plain 1", timed(sweep + " -c 1")},
                                     {"plain 7", timed(sweep + " -c 7")},
                                     {"recorded 1", timed(sweep + " -c 1 --record " + record)},
                                     {"recorded 7", timed(sweep + " -c 7 --record " + record)},
                                     {"stock tables", timed("/usr/sbin/dump_fts")}});
  const double plain = (seconds.median_of("plain 7") - seconds.median_of("plain 1")) / 6;
  const double recorded = (seconds.median_of("recorded 7") - seconds.median_of("recorded 1")) / 6;
  print_row("A recorded round of a quiet fabric", "{:.2f} times a plain one ({:.2f} s against {:.2f} s)",
            recorded / plain, recorded, plain);
  const double tables = seconds.median_of("recorded 1") - seconds.median_of("plain 1");
  print_row("All forwarding tables, with opening the record",
            "{:.1f}x as fast as `dump_fts` ({:.2f} s against {:.2f} s)",
            seconds.median_of("stock tables") / tables, tables, seconds.median_of("stock tables"));
}

// Goes on from the rounds that pmactl recorded, on an injected clock.
class LongRecord : Source {
 public:
  explicit LongRecord(std::string file) : file_(std::move(file)) {
    const Database database = open_record_to_read(file_);
    const RecordReader reader(database);
    now_ = reader.last_round();
    ports_ = reader.snapshot_at(now_).ports;
    for (Port& port : ports_) port.counters.present = kAllCounters;
  }

  Instant now() override { return {Time(now_.time_since_epoch()), now_}; }

  FabricSnapshot read(const Ports& /*known*/) override {
    for (Port& port : ports_) {
      port.counters.read_at = now().time;
      for (const Counter traffic : {kXmitData, kRcvData}) port.counters.values[traffic] += 5'000'000'000;
    }
    return {.ports = ports_, .began = now().time};
  }

  void add_quiet_day(std::string_view which) {
    const double before = megabytes_of(file_);
    {
      Sweep sweep(*this, {.interval = 1min, .record = RecordFile{file_}, .warn = [](const std::string& text) {
                            throw std::logic_error(text);
                          }});
      for (int round = 0; round < 24 * 60; ++round) {
        now_ += 1min;
        sweep.next_round();
      }
    }
    print_row(fmt::format("The {} quiet day of one-minute rounds", which), "adds {:.2f} MB to {:.1f} MB",
              megabytes_of(file_) - before, before);
  }

  // The counts of 60 rounds are written together, which gives the same rows in a sixtieth of the time.
  void add_noisy_days(int days) {
    RecordWriter writer(file_, {});
    LiveTimeline timeline;
    writer.recall(timeline, now(), 1h);
    for (int hour = 0; hour < 24 * days; ++hour) {
      for (auto& [port, counted] : timeline.counting) counted.counts = {};
      for (int round = 0; round < 60; ++round) add_noise(timeline, hour % 4 == 0 && round == 0);
      timeline.watched.back().until = now_;
      writer.prune({});
      writer.write(timeline, {}, false);
      timeline.stored_until = now_;
    }
    print_row(fmt::format("{} days in which 1% of {} ports count in each round", days, ports_.size()),
              "{:.0f} MB", megabytes_of(file_));
  }

  void explain_a_day() const {
    std::set<std::string> hosts;
    for (const Port& port : ports_) {
      const std::string_view host = host_of(port.self.node->name);
      if (!port.self.node->is_switch() && !host.empty() && hosts.size() < 1000) hosts.emplace(host);
    }
    const int64_t end = now_.time_since_epoch() / 1s;
    const lab::Result result = lab::run(
        "/usr/bin/time -q -f '%e s and %M KiB, of which %U s in user code' pmactl explain --record {} -w "
        "'{}' --since @{} --until @{}",
        file_, fold_hosts({hosts.begin(), hosts.end()}), end - 86400, end);
    if (result.status != 0 && result.status != 4) throw std::runtime_error(result.out + result.err);
    print_row(fmt::format("`explain` for {} hosts and its last day", hosts.size()), "{}",
              result.err.substr(0, result.err.find('\n')));
  }

  // The noise was written without rounds, so its faults are added now: as many as it had, and 20 new ones.
  void list_faults(int days) {
    Sweep sweep(*this, {.interval = 1min, .record = RecordFile{file_}, .warn = [](const std::string& text) {
                          throw std::logic_error(text);
                        }});
    const auto spoil = [&](int cables) {
      for (int count = 0; count < cables; ++count)
        ports_[random_() % ports_.size()].counters.values[kRcvErrors] += 400;
    };
    const auto run_for = [&](Millis span) {
      for (const WallTime end = now_ + span; now_ < end; sweep.next_round()) now_ += 1min;
    };
    run_for(1min);
    spoil(6 * days);
    run_for(2h);
    spoil(20);
    run_for(1min);
    const auto list = [&] {
      const lab::Result result = lab::run("pmactl faults --record {}", file_);
      if (result.status != 4) throw std::runtime_error(result.out + result.err);
    };
    print_row(
        fmt::format("`faults`, with {} faults in the record",
                    open_record_to_read(file_).integer_of("SELECT count(*) FROM faults")),
        "{:.0f} ms",
        1000 * lab::Interleaved(9, {{"faults", [&] { return lab::seconds_of(list); }}}).median_of("faults"));
  }

 private:
  void add_noise(LiveTimeline& timeline, bool with_fault) {
    const auto add = [&](Counter counter, uint64_t count) {
      EndFacts& counts = timeline.counting[ports_[random_() % ports_.size()].self].counts;
      counts.find_or_add(kCounters[counter].name).rises.push_back({now_ + 1ms, now_ + 1min, count, true});
    };
    for (size_t count = 0; count < ports_.size() / 100; ++count) {
      const Counter counter = random_() % 2 == 0 ? kSymbolErrors : kXmitDiscards;
      add(counter, 1 + (random_() % 5));
    }
    if (with_fault) add(kRcvErrors, 400);
    now_ += 1min;
  }

  std::string file_;
  WallTime now_;
  Ports ports_;
  std::minstd_rand random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): each run makes the same record
};

}  // namespace
}  // namespace pmad

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  std::optional<lab::SimulatedFabric> generated;
  const std::string prefix =
      arguments.size() > 1 ? arguments[1] : generated.emplace(lab::fat_tree()).attach("");
  const lab::TempDir folder;
  pmad::compare_rounds(prefix, folder / "fabric.db");
  pmad::LongRecord record(folder / "fabric.db");
  for (const char* which : {"first", "second"}) record.add_quiet_day(which);
  const int days = arguments.empty() ? 90 : std::stoi(arguments[0]);
  record.add_noisy_days(days);
  record.explain_a_day();
  record.list_faults(days);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

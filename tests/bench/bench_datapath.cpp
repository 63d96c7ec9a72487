// The daemon's own loop over in-memory queues: instructions, allocations and requests a second.
#include <span>

#include "bench/figures.hpp"
#include "datapath/rig.hpp"

namespace pmad {
namespace {

constexpr size_t kCountedRequests = 64'000;

// callgrind counts from here in, and stops inside provider::Doorway.
[[gnu::noinline]] void counted_turn(Rig& rig) { rig.serve(); }

template <typename Turn>
void serve_requests(size_t count, size_t batch, Turn turn) {
  const Mad request = counters_request(Method::get, kExtended, 0);
  size_t answered = 0;
  for (size_t sent = 0; sent < count; sent += batch) {
    for (size_t one = 0; one < batch; ++one) Rig::nic().deliver(request, 4);
    turn();
    Rig::nic().transmit(
        [&](const Mad& reply, uint16_t) { answered += static_cast<size_t>(status_of(reply) == Status::ok); });
  }
  if (answered != count) throw std::runtime_error("not every request was answered");
}

double instructions_per_request(const std::string& self, size_t batch) {
  const lab::TempDir files;
  lab::must(
      "valgrind --tool=callgrind --callgrind-out-file={} --toggle-collect='*counted_turn*' "
      "--toggle-collect='provider::Doorway::*' {} {}",
      files / "out", self, batch);
  const std::string profile = lab::read_text(files / "out");
  return std::stod(profile.substr(profile.rfind("totals:") + 7)) / kCountedRequests;
}

void report(const std::string& self, Rig& rig) {
  lab::print_row("Instructions per request, provider excluded",
                 "{:.0f} in batches of 32, {:.0f} one at a time", instructions_per_request(self, 32),
                 instructions_per_request(self, 1));
  constexpr size_t kRequests = 3'200'000;
  std::vector<double> rates;
  rates.reserve(9);
  const std::function<void()> run = [&] { serve_requests(kRequests, 32, [&] { rig.serve(); }); };
  const uint64_t before = allocations();
  while (rates.size() < 9) rates.push_back(kRequests / lab::seconds_of(run));
  const uint64_t allocated = allocations() - before;
  lab::print_row("Requests on one host core, in-memory queues included", "{:.1f} million/s",
                 lab::median(rates) / 1e6);
  lab::print_row("Allocations per request", "{} in {} requests", allocated, kRequests * rates.size());
}

}  // namespace
}  // namespace pmad

// With a batch size as its argument, it is the program that callgrind runs.
int main(int argc, char** argv) try {
  using namespace pmad;
  Rig rig;
  serve_requests(6400, 32, [&] { rig.serve(); });
  if (argc > 1) {
    serve_requests(kCountedRequests, std::stoul(argv[1]), [&] { counted_turn(rig); });
  } else {
    report(argv[0], rig);
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

// The limit that pmad is measured against: it flips the method and sends the datagram back. It never sleeps,
// checks nothing, and serves one client on hca0. It prints its QP number.
#include "harness/endpoint.hpp"
#include "harness/fabric.hpp"

int main() try {
  lab::Endpoint endpoint("hca1/1");
  const auto client = endpoint.handle_for({.lid = lab::lid_of("hca0/1")});
  fmt::print("{}\n", endpoint.qpn());
  std::ignore = std::fflush(stdout);
  while (true) {
    endpoint.poll([&](std::span<uint8_t> mad, const ibv_wc& completion) {
      mad[3] = lab::kGetResp;
      endpoint.push(mad, client.get(), completion.src_qp);
    });
    endpoint.flush();
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

// The kernel module, which `lab --module kernel` has built, and a claim made by hand.
#pragma once

#include "scenarios/scenario.hpp"

namespace lab {

inline constexpr const char* kTakeOverDevice = "/dev/pmad_take_over";
inline const DaemonOptions kTakingOver{.config = "take_over = true\n", .flags = "--port hca2"};

void load_module();
// Zero, or the errno.
int unload_module();

// Each call returns zero, or the errno.
class Claim {
 public:
  Claim();
  // Throws if it is refused.
  explicit Claim(std::string_view port);
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  int claim(std::string_view port) const;
  int claim(uint32_t device_index, uint32_t port) const;
  int relay(Packet& mad) const;
  int send_at_release(const Packet& mad) const;
  int fd() const { return fd_; }

 private:
  int fd_;
};

class WithModule : public Scenario {
 protected:
  void SetUp() override;
  void TearDown() override { EXPECT_EQ(unload_module(), 0); }

  static Way qp1_of(std::string_view port) { return {.lid = lid_of(port)}; }
};

}  // namespace lab

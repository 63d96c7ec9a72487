// One of the lab's devices, as another kind of adapter. tests/lab/README.md lists the settings.
#pragma once

#include <string>
#include <vector>

namespace lab {

// Replugs the device with settings such as "driver mlx5_core" or "/2 representor 1", and restores its
// defaults at the end.
class Adapter {
 public:
  Adapter(std::string device, const std::vector<std::string>& settings);
  ~Adapter();
  Adapter(const Adapter&) = delete;
  Adapter& operator=(const Adapter&) = delete;

 private:
  std::string device_;
};

}  // namespace lab

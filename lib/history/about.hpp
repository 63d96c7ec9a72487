#pragma once

#include <string>

namespace pmad {

// One end's software and adapter, for a bug report.
struct About {
  std::string host;
  std::string port;
  std::string version;
  std::string kernel;
  std::string driver;
  std::string firmware;
};

}  // namespace pmad

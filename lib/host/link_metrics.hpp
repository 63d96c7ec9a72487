#pragma once

#include "host/host_verdict.hpp"

namespace pmad {

// The part of `metrics_file` that is about links, verdicts and the file's own age.
std::string link_metrics(const Evidence& evidence);

}  // namespace pmad

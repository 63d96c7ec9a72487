#pragma once

#include "health/inquiry.hpp"

namespace pmad::health {

// The part of `metrics_file` that is about links, verdicts and the file's own age.
std::string link_metrics(const Evidence& evidence);

}  // namespace pmad::health

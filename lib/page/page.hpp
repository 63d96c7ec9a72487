// A report as one HTML file, which needs no server and no network.
#pragma once

#include <string>

#include "format/prometheus.hpp"
#include "model/report.hpp"

namespace pmad {

// The report's question must have wanted details. `title` says what a question about the past was about.
void write_page(const Report& report, const std::string& title, const TextSink& sink);

}  // namespace pmad

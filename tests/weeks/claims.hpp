// What the product's outputs say, in the terms of the truth.
#pragma once

#include <vector>

#include "model/report.hpp"
#include "weeks/lives.hpp"
#include "weeks/simulated_subnet.hpp"

namespace weeks {

std::vector<Claim> claims_of(const pmad::Report& report, const SimulatedSubnet& subnet, const Layout& layout);

// From the text that Prometheus would read.
struct Series {
  std::vector<Claim> claims;
  std::vector<Claim> alerts;  // one for each cable_fault, without times
};
Series series_of(const pmad::Report& report, const SimulatedSubnet& subnet, const Layout& layout);

std::vector<ListedFault> listed_in(const pmad::Report& list, const SimulatedSubnet& subnet,
                                   const Layout& layout);

}  // namespace weeks

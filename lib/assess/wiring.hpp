// Compares the cables with a plan or a baseline.
#pragma once

#include <vector>

#include "assess/found.hpp"
#include "assess/moment.hpp"

namespace pmad {

// Gives one finding for each miswired cable. Making all the moves that they name gives the planned cabling.
// It also gives one for each planned cable that is down and was never seen.
std::vector<Found> compare_with_plan(const Moment& at, const PortNames& name_of);

// The cables that a plan lacks, though it names one of their nodes.
std::vector<Found> unplanned_cables(const Ports& ports, const Expectations& plan);

// One for each cable that has moved. A node that has been replaced in its place has not.
std::vector<Found> compare_with_baseline(const Ports& ports, const Ports& baseline, const PortNames& name_of);

}  // namespace pmad

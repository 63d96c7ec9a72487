// The physical layer of a whole sweep: its tickets, its summary, its CSV columns and its metrics.
#pragma once

#include "format/prometheus.hpp"
#include "model/port.hpp"

namespace pmad {

// What stands before the words about each end of a cable.
struct EndLeads {
  std::string near;
  std::string far = "far end: ";
};

// What a ticket for a cable needs beside its fault: the serial numbers, and why the link went down. Either
// port may be null.
std::vector<std::string> ticket_lines(const Port* near, const Port* far, const EndLeads& leads = {});

// Whether its physical layer was asked for, and could not be judged in full.
bool has_unjudged_phy(const Port& port);
// How many ends were read, and then the commonest reasons why the others were not.
std::vector<std::string> phy_summary(const Ports& ports);

// The CSV columns of one end of a cable, each after a comma. `end` is "a" or "b".
std::string phy_csv_headings(std::string_view end);
// Cells are empty where nothing was read. The port may be null.
std::string phy_csv_cells(const Port* port);

// At most ten series for each port that was asked, and one more where the firmware complains.
void add_phy_metrics(Metrics& metrics, const Ports& ports, Labels (*labels_of)(const Port&));

}  // namespace pmad

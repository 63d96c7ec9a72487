// What the rules of this folder give, and how it is gathered into a report's subjects.
#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "model/report.hpp"

namespace pmad {

// One finding. Its side counts from the subject's near end, and the subject holds no findings yet.
struct Found {
  Subject subject;
  Finding finding;

  static Found on_cable(const PortRef& near, const std::optional<PortRef>& far, Finding finding) {
    return {{.near = near, .far = far}, std::move(finding)};
  }
};

bool is_about_the_same(const Finding& a, const Finding& b);

// Joins the faults that lie within `quiet` of each other. One that has no period is taken to be at `now`.
std::vector<Incident> incidents_of(std::vector<Finding> faults, Millis quiet, WallTime now);

// Gives the findings the names of their ends.
void name_findings(Subject& subject, const PortNames& name_of);

// One subject for each key, in the order of the keys, with its worst finding on the near side.
std::vector<Subject> gather(std::vector<Found> found, Millis quiet, WallTime now);

}  // namespace pmad

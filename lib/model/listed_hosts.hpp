// A list of RoCE hosts over time. Their switches cannot be read, and their own histories stay with them, so a
// record keeps what each host says of the time since it was last asked.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "history/window.hpp"
#include "model/snapshot.hpp"

namespace pmad {

struct ListedHost {
  // Of the pmad that last answered at the entry.
  std::string host;
  std::string port;
  std::optional<WallTime> judged_until;  // by the host's clock; its next verdict begins there
  WallTime heard;                        // the round of that verdict
};
using ListedHosts = std::map<PortRef, ListedHost>;

// It has a period, by the recorder's clock. That of a state which lasts ends where it was first seen.
struct HostFinding {
  Finding finding;
  WallTime changed;  // the round that found it, or saw it end
};
using HostFindings = std::map<PortRef, std::vector<HostFinding>>;

// The hosts' names that are no one host's, such as "localhost".
std::set<std::string> namesakes_among(const Ports& ports);

// Where the host's last verdict at this entry ended. The first is of the present alone.
Since start_of_next_verdict(const PortRef& entry, const ListedHosts& hosts);

// Adds all but the notes of a round's verdicts to `kept`.
void keep_verdicts(const Ports& ports, HostVerdicts verdicts, Period round, ListedHosts& hosts,
                   HostFindings& kept);

}  // namespace pmad

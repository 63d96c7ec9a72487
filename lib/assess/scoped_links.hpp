// The links that a question is about, with the fabric as it was at each moment.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "assess/assess.hpp"

namespace pmad {

class ScopedLinks {
 public:
  // Gives the report its hosts, its port or its paths. It must have its snapshot.
  ScopedLinks(Timeline& timeline, const Question& question, Report& report);

  // Whether only the hosts' routes can tell if the cable is in the scope.
  bool depends_on_routes(const PortRef& near, const std::optional<PortRef>& far) const {
    return !hosts.empty() && far && near.node->is_switch() && far->node->is_switch();
  }
  // Works out the hosts' routes for these moments, and for the ends of the window.
  void follow_routes(std::vector<WallTime> moments);

  bool includes(const PortRef& end) const {
    return is_whole_fabric_ || own_.contains(end) || ever_.contains(end);
  }
  // Returns the most certain use of any of the ends. It looks at the moments of follow_routes() that are in
  // `when`, or at all of them if none is.
  std::optional<LinkUse> use_of(const std::vector<PortRef>& ends, std::optional<Period> when = {}) const;

  std::vector<std::vector<PortRef>> hosts;  // the ports of each known host

 private:
  void find_hosts(const std::vector<std::string>& names, Report& report);
  void add_own_cables(const PortRef& port);
  WallTime epoch_of(WallTime time) const;

  Timeline& timeline_;
  const Period window_;
  const bool is_whole_fabric_;
  std::set<PortRef> own_;  // both ends of the hosts' cables, of the one cable, or of those on the paths
  std::vector<WallTime> epochs_;  // when a link or a table changed in the window
  std::map<WallTime, std::vector<std::pair<PortRef, LinkUse>>> by_epoch_;
  std::map<PortRef, LinkUse> ever_;
};

}  // namespace pmad

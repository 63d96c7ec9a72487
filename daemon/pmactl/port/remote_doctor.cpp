// doctor TARGET.
#include <nlohmann/json.hpp>

#include "api/remote_host.hpp"
#include "base/text.hpp"
#include "client/remote_probe.hpp"
#include "local/local_commands.hpp"
#include "port/connection.hpp"
#include "port/phy_support.hpp"
#include "sysfs/about_host.hpp"

namespace pmad {
namespace {

struct ProbedPartition {
  PKey pkey;
  RemoteFinding finding;
};

std::vector<ProbedPartition> probe_partitions(Connection& connection, Address qp1) {
  const TargetOptions& options = connection.options;
  std::vector<std::pair<PKey, Task<RemoteFinding>>> probes;
  for (const uint16_t index : choose_partitions(connection.local.pkeys, std::nullopt, {})) {
    if (options.route.pkey && index != qp1.pkey_index) continue;
    Address in_partition = qp1;
    in_partition.pkey_index = index;
    probes.emplace_back(connection.local.pkeys[index],
                        probe_remote(connection.router, in_partition, options.qp));
  }
  std::vector<ProbedPartition> probed;
  probed.reserve(probes.size());
  for (auto& [pkey, probe] : probes) probed.push_back({pkey, connection.requester.run(std::move(probe))});
  return probed;
}

std::string about_text(const About& about) {
  return printable(fmt::format("version {} on {} (Linux {}), {} (driver {}, firmware {})", about.version,
                               about.host, about.kernel, about.port,
                               about.driver.empty() ? "unknown" : about.driver,
                               about.firmware.empty() ? "unknown" : about.firmware));
}

std::string discovery_text(const RemoteFinding& found) {
  if (found.discovery == DiscoveryResult::answered) return "passed on, and answered by pmad";
  if (!found.passes_discovery()) return "refused: no pmad serves the port, or the firmware refuses it";
  return "not passed on; give each command --qp, from `pmactl status` on that host";
}

std::string partition_text(const ProbedPartition& partition) {
  const RemoteFinding& found = partition.finding;
  if (!found.is_reachable())
    return fmt::format("P_Key {}: no answer; the port may not share it\n", partition.pkey);
  return fmt::format(
      "P_Key {}:\n  PerfMgt    answered by {}{}\n  discovery  {}\n  UD QP      {}\n", partition.pkey,
      found.answerer == Answerer::driver ? "the " : "", to_string(found.answerer), discovery_text(found),
      found.ud_qp ? fmt::format("{} {}", *found.ud_qp, found.ud_qp_answers ? "answers" : "does not answer")
                  : "none is offered");
}

Json partition_json(const ProbedPartition& partition) {
  const RemoteFinding& found = partition.finding;
  const auto passes = found.passes_discovery();
  return {{"pkey", to_string(partition.pkey)},
          {"reachable", found.is_reachable()},
          {"answered_by", to_string(found.answerer)},
          {"passes_discovery", passes ? Json(*passes) : Json()},
          {"qp", found.ud_qp ? Json(raw(*found.ud_qp)) : Json()},
          {"qp_answers", found.ud_qp ? Json(found.ud_qp_answers) : Json()}};
}

std::vector<std::string> faults_in(std::span<const ProbedPartition> partitions) {
  std::vector<std::string> faults;
  const auto any = [&](auto holds) {
    return std::ranges::any_of(partitions, holds, &ProbedPartition::finding);
  };
  if (!any(&RemoteFinding::is_reachable)) faults.emplace_back("nothing answers there, in any partition");
  if (any([](const RemoteFinding& found) { return found.answerer == Answerer::nobody; }))
    faults.emplace_back("no agent is registered there: run `systemctl start pmad` on that host");
  // A QP that was named belongs to one partition only.
  const bool named_qp_answers = any(&RemoteFinding::ud_qp_answers);
  for (const auto& [pkey, found] : partitions) {
    const bool should_answer =
        found.discovery == DiscoveryResult::answered || (found.is_reachable() && !named_qp_answers);
    if (found.ud_qp && !found.ud_qp_answers && should_answer)
      faults.push_back(fmt::format("QP {} does not answer in partition {}", *found.ud_qp, pkey));
  }
  return faults;
}

}  // namespace

int remote_doctor_command(const DoctorOptions& options) {
  Connection connection(options);
  Address qp1 = connection.target_address();
  std::optional<About> far_end;
  std::string why_not_known;
  try {
    RemoteAgent agent = connection.find_agent(AgentChoice::prefer_pmad);
    qp1 = agent.qp1();  // with a GRH, if it needs one
    far_end = connection.requester.run(ask_about(agent));
  } catch (const std::runtime_error& error) {
    why_not_known = error.what();
  }
  const std::vector<ProbedPartition> partitions = probe_partitions(connection, qp1);
  const std::vector<std::string> faults = faults_in(partitions);
  const bool is_reachable =
      std::ranges::any_of(partitions, &RemoteFinding::is_reachable, &ProbedPartition::finding);
  const std::string no_phy =
      is_reachable ? why_no_phy(connection, qp1, options.vs_key_file) : "nothing answers there";
  const About near_end = about_host(connection.port);

  if (options.json) {
    Json json{{"target", options.target},     {"transport", connection.transport->name()},
              {"from", about_json(near_end)}, {"pmad", far_end ? about_json(*far_end) : Json()},
              {"partitions", Json::array()},  {"to_mend", faults}};
    json["phy"] = {{"answers", no_phy.empty()}, {"not_available", no_phy.empty() ? Json() : Json(no_phy)}};
    for (const ProbedPartition& partition : partitions)
      json["partitions"].push_back(partition_json(partition));
    fmt::print("{}\n", to_text(json, 2));
  } else {
    fmt::print("from:   pmactl {}, through {}\n", about_text(near_end), connection.transport->name());
    fmt::print("target: {}: {}\n", port_name(qp1.path),
               far_end ? "pmad " + about_text(*far_end) : printable(why_not_known));
    for (const ProbedPartition& partition : partitions) fmt::print("{}", partition_text(partition));
    fmt::print("physical layer: {}\n",
               no_phy.empty() ? "the device answers" : "not available: " + printable(no_phy));
    for (const std::string& fault : faults) fmt::print("to mend: {}\n", fault);
    if (faults.empty()) fmt::print("nothing to mend\n");
  }
  return faults.empty() ? 0 : kExitFailure;
}

}  // namespace pmad

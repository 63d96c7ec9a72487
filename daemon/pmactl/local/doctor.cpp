#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "local/control_client.hpp"
#include "rdma/obstacles.hpp"
#include "transport/transports.hpp"

namespace pmad {
namespace {

struct Diagnosis {
  std::string answered_by;
  std::string finding;
  std::vector<std::string> to_mend;
  std::string hint;
};

std::optional<Json> daemon_status(const std::string& socket) {
  try {
    return ask_daemon(socket, Command::status);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

const Json* find_port(const std::optional<Json>& status, const PortId& id) {
  if (!status) return nullptr;
  for (const Json& port : status->at("ports")) {
    if (port.at("device") == id.device && port.at("port") == id.number) return &port;
  }
  return nullptr;
}

// Found by trying, as this user.
std::vector<std::string> obstacles_on(const PortId& id) {
  std::vector<std::string> obstacles;
  for (const auto open : {open_umad_transport, open_ud_transport}) {
    try {
      open(id);
    } catch (const std::runtime_error& error) {
      obstacles.emplace_back(error.what());
    }
  }
  return obstacles;
}

void add_daemon_view(const Json& port, Diagnosis& diagnosis) {
  // The daemon may have seen a request from the wire where the port cannot ask itself.
  if (diagnosis.answered_by == to_string(Answerer::unknown) &&
      port.at("answered_by") != diagnosis.answered_by) {
    diagnosis.answered_by = port.at("answered_by");
    diagnosis.finding = port.at("finding");
  }
  if (const Json& problem = port.at("problem"); !problem.is_null()) {
    diagnosis.to_mend.push_back("for the daemon, " + problem.get<std::string>());
  }
  if (const Json& error = port.at("state_error"); !error.is_null()) {
    diagnosis.to_mend.push_back("for the daemon, " + error.get<std::string>() +
                                ": make its --state-dir writable");
  }
}

Diagnosis diagnose(const DeviceInfo& device, const PortInfo& port, const std::optional<Json>& status) {
  Diagnosis diagnosis{.to_mend = obstacles_on(port.id)};
  Finding finding = probe_port(port.id, open_transport);
  if (finding.answerer == Answerer::unknown && diagnosis.to_mend.size() == 2)
    finding.why_unknown = "this user cannot send";
  diagnosis.answered_by = to_string(finding.answerer);
  diagnosis.finding = explain(finding, port.is_roce);

  if (const Json* served = find_port(status, port.id)) {
    add_daemon_view(*served, diagnosis);
  } else if (finding.pmad_found) {
    diagnosis.hint = "its pmad does not listen on this --socket";
  } else if (status || port.is_roce || device.is_virtual_function) {
    diagnosis.hint =
        fmt::format("pmad does not serve it; to change that, name \"{}\" in `ports`", port.id.name());
  } else if (finding.answerer == Answerer::nobody) {
    diagnosis.to_mend.emplace_back("pmad is not running: run `systemctl start pmad`");
  }
  return diagnosis;
}

}  // namespace

int doctor_command(const Options& options) {
  const std::optional<Json> status = daemon_status(options.socket);
  Json ports = Json::array();
  std::string text =
      status ? "pmad is running\n" : fmt::format("no pmad listens on {}\n", printable(options.socket));
  size_t faults = 0;
  for (const std::string& name : list_devices()) {
    if (!options.device.empty() && name != options.device) continue;
    const DeviceInfo device = describe_device(name);
    for (const PortInfo& port : device.ports) {
      if (!device.has_qp1 || options.device_port.value_or(port.id.number) != port.id.number) continue;
      const Diagnosis diagnosis = diagnose(device, port, status);
      faults += diagnosis.to_mend.size();
      ports.push_back({{"device", name},
                       {"port", port.id.number},
                       {"answered_by", diagnosis.answered_by},
                       {"finding", diagnosis.finding},
                       {"to_mend", diagnosis.to_mend}});
      text += printable(port.id.name() + ": " + diagnosis.finding) + '\n';
      for (const std::string& fault : diagnosis.to_mend) text += "  to mend: " + printable(fault) + '\n';
      if (!diagnosis.hint.empty()) text += "  note: " + printable(diagnosis.hint) + '\n';
    }
  }
  if (ports.empty())
    fail("{}", list_devices().empty() ? kNoDevice : "no such port; `ibstat` lists the ports");

  text += faults == 0 ? "nothing to mend\n" : fmt::format("{} to mend\n", faults);
  const Json json{{"daemon", status.has_value()}, {"ports", ports}};
  fmt::print("{}", options.json ? to_text(json, 2) + '\n' : text);
  return faults == 0 ? 0 : kExitFailure;
}

}  // namespace pmad

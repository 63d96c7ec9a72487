#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "local/control_client.hpp"
#include "local/local_commands.hpp"
#include "local/take_over_advice.hpp"
#include "rdma/obstacles.hpp"
#include "transport/transports.hpp"

namespace pmad {
namespace {

struct Diagnosis {
  std::string answered_by;
  std::string finding;
  std::vector<std::string> to_mend;
  std::string hint;
  std::string on_take_over;
};

std::optional<Json> daemon_status(const std::string& socket) {
  try {
    return std::make_optional(ask_daemon(socket, {Command::status}));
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
  const OpenTransport open_ud = [](const PortId& port) { return open_ud_transport(port); };
  for (const OpenTransport open : {open_umad_transport, open_ud}) {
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
                                ": it must be able to read and write its --state-dir");
  }
  if (const Json why = port.value("no_counters", Json()); why.is_string())
    diagnosis.hint = "pmad gives no counters: " + why.get<std::string>();
}

Diagnosis diagnose(const DeviceInfo& device, const PortInfo& port, const std::optional<Json>& status) {
  Diagnosis diagnosis{.to_mend = obstacles_on(port.id)};
  ProbeResult finding = probe_port(
      port.id, [](const PortId& id) { return open_transport(id, [&] { return open_ud_transport(id); }); });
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
  auto [to_mend, note] =
      advise_on_take_over(device, port, finding.answerer == Answerer::driver, find_port(status, port.id));
  if (!to_mend.empty()) diagnosis.to_mend.push_back(std::move(to_mend));
  diagnosis.on_take_over = std::move(note);
  return diagnosis;
}

class DoctorReport {
 public:
  explicit DoctorReport(const std::string& socket) : status_(daemon_status(socket)) {
    text_ = status_ ? "pmad is running\n" : fmt::format("no pmad listens on {}\n", printable(socket));
    add_daemon_fault("config_error", "it runs on its last good configuration; mend the file, and reload");
    add_daemon_fault("scan_error", "it cannot look for devices");
    add_daemon_fault("memory_error", "it cannot judge this host by other boots");
    add_daemon_fault("metrics_error",
                     "its metrics_file is not written; the unit may write only to /run/pmad, so put it there "
                     "and link to it");
    look_for_metrics_file();
  }

  void add_port(const DeviceInfo& device, const PortInfo& port) {
    if (port.unservable) {
      const std::string_view reason = describe(*port.unservable);
      passed_over_.push_back({{"device", device.name}, {"port", port.id.number}, {"reason", reason}});
      text_ += printable(fmt::format("{}: passed over: {}", port.id.name(), reason)) + '\n';
      return;
    }
    const Diagnosis diagnosis = diagnose(device, port, status_);
    ports_.push_back({{"device", device.name},
                      {"port", port.id.number},
                      {"answered_by", diagnosis.answered_by},
                      {"finding", diagnosis.finding},
                      {"to_mend", diagnosis.to_mend}});
    text_ += printable(port.id.name() + ": " + diagnosis.finding) + '\n';
    for (const std::string& fault : diagnosis.to_mend) add_fault(fault);
    for (const std::string& note : {diagnosis.hint, diagnosis.on_take_over}) {
      if (!note.empty()) text_ += "  note: " + printable(note) + '\n';
    }
  }

  bool has_ports() const { return !ports_.empty() || !passed_over_.empty(); }
  size_t faults() const { return faults_; }
  std::string text() const {
    return text_ + (faults_ == 0 ? "nothing to mend\n" : fmt::format("{} to mend\n", faults_));
  }
  Json json() const {
    return {{"daemon", status_.has_value()},
            {"to_mend", daemon_faults_},
            {"ports", ports_},
            {"passed_over", passed_over_}};
  }

 private:
  void add_daemon_fault(const char* field, std::string_view advice) {
    const Json error = status_ ? status_->value(field, Json()) : Json();
    if (error.is_string())
      add_fault(daemon_faults_.emplace_back(fmt::format("{}: {}", advice, error.get<std::string>())));
  }

  // The unit has a private /tmp, so pmad can write a metrics file there that no other program sees.
  void look_for_metrics_file() {
    if (!status_ || !status_->value("metrics_error", Json()).is_null()) return;
    const Json path = status_->value("metrics_file", Json());
    if (!path.is_string() || !path.get<std::string>().starts_with('/')) return;
    std::error_code not_allowed;
    if (fs::status(path.get<std::string>(), not_allowed).type() != fs::file_type::not_found) return;
    add_fault(daemon_faults_.emplace_back(
        fmt::format("its metrics_file {} is not seen outside the unit; put it in /run/pmad and link to it",
                    path.get<std::string>())));
  }

  void add_fault(const std::string& fault) {
    ++faults_;
    text_ += "  to mend: " + printable(fault) + '\n';
  }

  const std::optional<Json> status_;
  std::string text_;
  std::vector<std::string> daemon_faults_;
  Json ports_ = Json::array();
  Json passed_over_ = Json::array();
  size_t faults_ = 0;
};

}  // namespace

int doctor_command(const DoctorOptions& options) {
  DoctorReport report(options.socket);
  const std::vector<DeviceInfo> devices = describe_devices();
  for (const DeviceInfo& device : devices) {
    if (!options.device.empty() && device.name != options.device) continue;
    for (const PortInfo& port : device.ports) {
      if (options.device_port.value_or(port.id.number) == port.id.number) report.add_port(device, port);
    }
  }
  if (!report.has_ports()) fail("{}", devices.empty() ? kNoDevice : "no such port; `ibstat` lists the ports");

  fmt::print("{}", options.json ? to_text(report.json(), 2) + '\n' : report.text());
  return report.faults() == 0 ? 0 : kExitFailure;
}

}  // namespace pmad

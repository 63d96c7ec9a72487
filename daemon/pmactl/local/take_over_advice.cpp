#include "local/take_over_advice.hpp"

#include <nlohmann/json.hpp>

#include "rdma/claim.hpp"

namespace pmad {
namespace {

// Whether a PerfMgt request reaches the host before it is answered. On mlx4 it never reaches a virtual
// function.
bool module_can_help(const DeviceInfo& device, const PortInfo& port) {
  if (device.driver == "mlx4_core") return !device.is_virtual_function;
  return port.is_roce || device.driver == "ib_mthca" || device.driver == "ib_qib";
}

}  // namespace

TakeOverAdvice advise_on_take_over(const DeviceInfo& device, const PortInfo& port, bool driver_answers,
                                   const Json* served) {
  const std::string state = served != nullptr ? served->value("take_over", "off") : "off";
  const bool is_mlx5_infiniband = device.driver == "mlx5_core" && !port.is_roce;
  if (driver_answers && (state == "held" || (state == "failed" && is_mlx5_infiniband)))
    return {.note = "take_over cannot help here: the firmware answers before the host sees a request"};
  if (state == "held") return {.note = "pmad has taken the port over from its driver"};
  if (served != nullptr && state == "failed") {
    const std::string missing = why_no_take_over_module();
    return {.to_mend =
                "for take_over, " + (missing.empty() ? served->value("take_over_problem", "") : missing)};
  }
  if (!driver_answers || !module_can_help(device, port) || has_nvidia_ofed()) return {};
  return {.note = "with the experimental pmad-dkms and `take_over = true`, pmad would answer instead"};
}

}  // namespace pmad

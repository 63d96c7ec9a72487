#include "subnet/plr_reader.hpp"

#include <optional>

namespace pmad {
namespace {

std::optional<LinkRate> link_rate_at(const Port& port) { return port.link ? port.link->rate : std::nullopt; }

// The FEC mode is negotiated when the link comes up, so it is unchanged if the link has stayed up.
bool has_same_mode(const Port& before, const Port& now) {
  return now.is_down() || (before.peer == now.peer && link_rate_at(before) == link_rate_at(now) &&
                           before.counters[kLinkDowns] == now.counters[kLinkDowns]);
}

// Takes over what is known, and returns whether the firmware has to be asked.
bool recall_plr(Port& port, const Port* before) {
  if (before != nullptr && has_same_mode(*before, port)) port.plr = before->plr;
  const auto blocks = uncorrectable_blocks(port.details);
  if (blocks.value_or(0) == 0 || port.plr == Plr::on || port.plr == Plr::off) return false;
  return port.plr == Plr::not_asked || before == nullptr || blocks != uncorrectable_blocks(before->details);
}

std::optional<FecMode> mode_at(const Port* port) {
  return port != nullptr && port->phy ? port->phy->fec() : std::nullopt;
}

// From HDR on, PLR is common.
Plr plr_of(const Port& port, const Port* far) {
  if (const auto mode = mode_at(&port) ? mode_at(&port) : mode_at(far))
    return mode->retransmits ? Plr::on : Plr::off;
  const auto rate = link_rate_at(port);
  return rate && rate->speed < Speed::hdr ? Plr::off : Plr::unknown;
}

}  // namespace

void find_plr(Ports& ports, const Ports& known, const ReadFecModes& read_modes) {
  std::vector<Port*> in_question;
  for (Port& port : ports) {
    if (recall_plr(port, find_port(known, port.self))) in_question.push_back(&port);
  }
  if (in_question.empty()) return;
  read_modes(in_question);

  // Both ends have one mode, so the far end can speak for one that did not answer.
  std::vector<Port*> far_ends;
  for (const Port* port : in_question) {
    const Port* far = far_end_of(ports, *port);
    if (!mode_at(port) && far != nullptr && !far->phy) far_ends.push_back(const_cast<Port*>(far));
  }
  if (!far_ends.empty()) read_modes(far_ends);

  for (Port* port : in_question) port->plr = plr_of(*port, far_end_of(ports, *port));
  for (Port& port : ports) port.phy.reset();
}

}  // namespace pmad

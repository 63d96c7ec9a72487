// The fields of a saved sweep. One list for each type serves the writer and the reader, so neither can miss
// one.
#pragma once

#include "model/snapshot.hpp"

namespace pmad {

// `field(name, member)` writes or reads one member. A new field needs no new version, because a reader passes
// over names that it does not know, and one that is left out is empty.

void fields_of(Node& node, auto& field) {
  field("guid", node.guid);
  field("name", node.name);
  field("role", node.role);
  field("device_id", node.device_id);
  field("vendor_id", node.vendor_id);
  field("aliases", node.aliases);
  field("address", node.address);
}

void fields_of(PortRef& ref, auto& field) {
  field("node", ref.node);
  field("port", ref.port);
  field("guid", ref.guid);
}

void fields_of(LinkInfo& link, auto& field) {
  field("state", link.state);
  field("rate", link.rate);
  field("enabled_lanes", link.enabled_lanes);
  field("enabled_speeds", link.enabled_speeds);
}

void fields_of(Capabilities& capabilities, auto& field) {
  field("mask", capabilities.mask);
  field("mask2", capabilities.mask2);
}

void fields_of(RailSetup& setup, auto& field) {
  for (const SetupItemInfo& item : kSetupItems) field(std::string(item.name).c_str(), setup[item.id]);
}

void fields_of(Rail& rail, auto& field) {
  field("port", rail.port);
  field("model", rail.model);
  field("setup", rail.setup);
}

void fields_of(PmadFacts& pmad, auto& field) {
  field("totals_id", pmad.totals_id);
  field("host", pmad.host);
  field("port", pmad.port);
  field("judged_until", pmad.judged_until);
  field("rails", pmad.rails);
}

void fields_of(FecMode& fec, auto& field) {
  field("name", fec.name);
  field("correctable", fec.correctable);
  field("retransmits", fec.retransmits);
}

void fields_of(PhyOperation& operation, auto& field) {
  field("is_active", operation.is_active);
  field("state", operation.state);
  field("rate", operation.rate);
  field("fec", operation.fec);
}

void fields_of(Monitor::Alarms& alarms, auto& field) {
  field("low", alarms.low);
  field("high", alarms.high);
}

void fields_of(Monitor& monitor, auto& field) {
  field("value", monitor.value);
  field("alarms", monitor.alarms);
}

void fields_of(CableModule& cable, auto& field) {
  field("is_plugged", cable.is_plugged);
  field("type", cable.type);
  field("form", cable.form);
  field("vendor", cable.vendor);
  field("part", cable.part);
  field("serial", cable.serial);
  field("metres", cable.metres);
  field("celsius", cable.celsius);
  field("volts", cable.volts);
  field("rx_dbm", cable.rx_dbm);
  field("tx_dbm", cable.tx_dbm);
}

void fields_of(LastDown& down, auto& field) {
  field("blame", down.blame);
  field("reason", down.reason);
  field("far_reason", down.far_reason);
}

void fields_of(PhyDiagnosis& diagnosis, auto& field) {
  field("code", diagnosis.code);
  field("text", diagnosis.text);
}

void fields_of(PhyReading& phy, auto& field) {
  field("unavailable", phy.unavailable);
  field("operation", phy.operation);
  field("cable", phy.cable);
  field("last_down", phy.last_down);
  field("diagnosis", phy.diagnosis);
  field("counts", phy.counts);
  field("earlier", phy.earlier);
  field("is_ticket", phy.is_ticket);
  field("has_failed", phy.has_failed);
  field("device_id", phy.device_id);
}

void fields_of(PortSettings& settings, auto& field) {
  field("mtu", settings.mtu);
  field("vls", settings.vls);
  field("enforces_pkeys", settings.enforces_pkeys);
}

void fields_of(ManagerInfo& manager, auto& field) {
  field("state", manager.state);
  field("priority", manager.priority);
}

void fields_of(VlMapping& mapping, auto& field) {
  field("in_port", mapping.in_port);
  field("vls", mapping.vls);
}

void fields_of(PathLevel& level, auto& field) {
  field("to", level.to);
  field("sl", level.sl);
}

void fields_of(Firmware& firmware, auto& field) {
  field("version", firmware.version);
  field("psid", firmware.psid);
}

void fields_of(PortSetup& setup, auto& field) {
  field("has_pkeys", setup.has_pkeys);
  field("pkeys", setup.pkeys);
  field("vl_mappings", setup.vl_mappings);
  field("path_levels", setup.path_levels);
  field("firmware", setup.firmware);
  field("duplicate_guid", setup.duplicate_guid);
  field("duplicate_port", setup.duplicate_port);
}

void fields_of(Port& port, auto& field) {
  field("self", port.self);
  field("peer", port.peer);
  field("link", port.link);
  field("lid", port.lid);
  field("discovered", port.discovered);
  field("unexplored", port.unexplored);
  field("sl", port.sl);
  field("error", port.error);
  field("capabilities", port.capabilities);
  field("counters", port.counters);
  field("details", port.details);
  field("pmad", port.pmad);
  field("phy", port.phy);
  field("plr", port.plr);
  field("settings", port.settings);
  field("manager", port.manager);
  field("setup", port.setup);
}

// Ports, verdicts and tables have lines of their own.
void fields_of(FabricSnapshot& snapshot, auto& field) {
  field("time", snapshot.taken.wall);
  field("subnet", snapshot.subnet);
  field("began", snapshot.began);
  field("took", snapshot.took);
  field("why_not_discovered", snapshot.why_not_discovered);
  field("through_pmad", snapshot.through_pmad);
  field("has_phy", snapshot.has_phy);
  field("local_lid", snapshot.local_lid);
  field("manager", snapshot.manager);
  field("lmc", snapshot.routes.lmc);
  field("checks", snapshot.checks);
  field("sls_in_use", snapshot.sls_in_use);
  field("is_changing", snapshot.is_changing);
  field("anonymized", snapshot.anonymized);
}

}  // namespace pmad

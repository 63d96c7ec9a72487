#include "render/unread_ports.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "base/text.hpp"
#include "render/host_groups.hpp"
#include "render/outputs.hpp"

namespace pmad {
namespace {

constexpr size_t kLinksOfALargeOutage = 8;

std::vector<UnreadPorts> by_reason(const Ports& ports,
                                   const std::function<std::string_view(const Port&)>& reason_of) {
  std::vector<UnreadPorts> found;
  for (const Port* last = nullptr; const Port& port : ports) {
    const std::string_view reason = reason_of(port);
    const bool goes_on = last != nullptr && found.back().reason == reason &&
                         last->self.whole_node() == port.self.whole_node() &&
                         last->self.guid == port.self.guid;
    last = reason.empty() ? nullptr : &port;
    if (last != nullptr)
      (goes_on ? found.back() : found.emplace_back(UnreadPorts{{}, reason})).ports.push_back(last);
  }
  return found;
}

}  // namespace

std::string UnreadPorts::numbers_text() const {
  std::vector<unsigned> numbers;
  for (const Port* port : ports) numbers.push_back(port->self.port);
  return fmt::format("port{} {}", numbers.size() > 1 ? "s" : "", fmt::join(numbers, ","));
}

UnreadParts unread_parts(const Report& report) {
  const Ports& ports = report.snapshot->ports;
  UnreadParts parts;
  std::set<PortRef> told;  // whole nodes
  for (const Subject& subject : one_for_each_event(report)) {
    if (!subject.outage || !subject.worst().lasts || subject.outage->links.size() < kLinksOfALargeOutage)
      continue;
    const size_t before = told.size();
    for (const PortRef& end : ends_of(subject)) {
      const Port* port = find_port(ports, end);
      if (port != nullptr && !port->discovered && !port->error.empty()) told.insert(end.whole_node());
    }
    if (told.size() > before)
      parts.outages.push_back(
          fmt::format("{} in the outage of {}", counted(told.size() - before, "node"), subject.outage->name));
  }
  parts.missing = by_reason(ports, [&](const Port& port) {
    return told.contains(port.self.whole_node()) ? "" : std::string_view(port.error);
  });
  parts.unexplored =
      by_reason(ports, [](const Port& port) { return kUnexploredTexts[raw(port.unexplored)]; });
  return parts;
}

void write_unread(const Report& report, const TextSink& sink) {
  const auto say = [&](std::string_view heading, const std::string& text) {
    sink(printable(fmt::format("{}: {}", heading, text)) + '\n');
  };
  const auto text_of = [](const UnreadPorts& some) {
    const PortRef& first = some.ports.front()->self;
    const std::string which = fmt::format(" ({}) {}", first.guid, some.numbers_text());
    return fmt::format("{}{}: {}", first.node->name, first.node->is_listed() ? "" : which, some.reason);
  };
  if (const std::string& why = report.snapshot->why_not_discovered; !why.empty()) say("no discovery", why);
  const UnreadParts parts = unread_parts(report);
  for (const std::string& outage : parts.outages) say("missing", outage);
  for (const UnreadPorts& some : parts.missing) say("missing", text_of(some));
  for (const UnreadPorts& some : parts.unexplored) say("unexplored", text_of(some));
}

}  // namespace pmad

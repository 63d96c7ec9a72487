#include <nlohmann/json.hpp>
#include <thread>

#include "base/text.hpp"
#include "control/inquiry_json.hpp"
#include "health/health_commands.hpp"
#include "health/remote_target.hpp"
#include "health/rendering.hpp"
#include "local/control_client.hpp"
#include "os/fd.hpp"
#include "witness/host_witness.hpp"

namespace pmad {
namespace {

constexpr Duration kBetweenPolls = 1s;

// Prints what the inquiry finds, and moves its start to where that ends.
void print_new_events(health::Inquiry& inquiry, const health::EventList& list, const Options& options) {
  for (const health::PortEvent& event : list.events) {
    fmt::print("{}", options.json ? to_text(health::event_json(event)) + '\n'
                                  : health::event_line(event, health::local_zone));
  }
  checked(std::fflush(stdout), "cannot write the output");
  inquiry.since = list.cursor;
}

using EventSource = std::function<health::EventList(const health::Inquiry&)>;

// The cursor is good for the boot, so a restart of the daemon loses nothing.
[[noreturn]] void follow_events(const EventSource& source, health::Inquiry& inquiry, const Options& options) {
  for (bool was_failing = false;;) {
    std::this_thread::sleep_for(kBetweenPolls);
    std::optional<health::EventList> list;
    try {
      list = source(inquiry);
    } catch (const std::runtime_error& error) {
      if (!was_failing) fmt::print(stderr, "pmactl: still following, but {}\n", printable(error.what()));
    }
    was_failing = !list;
    if (list) print_new_events(inquiry, *list, options);
  }
}

}  // namespace

int events_command(const Options& options, const HealthFlags& flags) {
  health::Inquiry inquiry;
  try {
    inquiry = inquiry_from(options, flags, health::kLongestWindow);
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "pmactl: {}\n", printable(error.what()));
    return kExitUsage;
  }
  std::optional<RemoteTarget> target;
  if (!options.target.empty()) target.emplace(options, flags);
  const EventSource source = [&](const health::Inquiry& asked) {
    return target ? target->events(asked)
                  : health::read_event_list(ask_daemon(options.socket, {Command::events, asked}));
  };
  print_new_events(inquiry, source(inquiry), options);
  if (flags.follow) follow_events(source, inquiry, options);
  return 0;
}

}  // namespace pmad

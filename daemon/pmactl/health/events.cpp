#include <nlohmann/json.hpp>
#include <thread>

#include "api/inquiry_json.hpp"
#include "base/text.hpp"
#include "health/health_commands.hpp"
#include "health/remote_target.hpp"
#include "host/verdict_text.hpp"
#include "local/control_client.hpp"
#include "os/fd.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

constexpr Duration kBetweenPolls = 1s;

// Prints what the inquiry finds, and moves its start to where that ends.
void print_new_events(Inquiry& inquiry, const EventList& list, const InquiryOptions& options) {
  for (const ListedEvent& event : list.events) {
    fmt::print("{}", options.json ? to_text(event_json(event)) + '\n' : event_line(event, local_zone));
  }
  checked(std::fflush(stdout), "cannot write the output");
  inquiry.since = list.cursor;
}

using EventSource = std::function<EventList(const Inquiry&)>;

// The cursor holds for the boot, so a restart of the daemon loses nothing.
[[noreturn]] void follow_events(const EventSource& source, Inquiry& inquiry, const InquiryOptions& options) {
  for (bool was_failing = false;;) {
    std::this_thread::sleep_for(kBetweenPolls);
    std::optional<EventList> list;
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

int events_command(const EventsOptions& options) {
  Inquiry inquiry;
  try {
    inquiry = inquiry_from(options);
    if (!inquiry.since) inquiry.since = kLongestWindow;
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "pmactl: {}\n", printable(error.what()));
    return kExitUsage;
  }
  std::optional<RemoteTarget> target;
  if (!options.target.empty()) target.emplace(options);
  const EventSource source = [&](const Inquiry& asked) {
    return target ? target->events(asked)
                  : read_event_list(ask_daemon(options.socket, {Command::events, asked}));
  };
  print_new_events(inquiry, source(inquiry), options);
  if (options.follow) follow_events(source, inquiry, options);
  return 0;
}

}  // namespace pmad

#include "log/log.hpp"

#include <spdlog/async.h>
#include <spdlog/sinks/base_sink.h>
#include <sys/stat.h>
#include <syslog.h>
#define SD_JOURNAL_SUPPRESS_LOCATION  // every message would name this file
#include <systemd/sd-journal.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "base/text.hpp"

namespace pmad {
namespace {

constexpr size_t kQueuedLines = 256;

bool stderr_is_journal() {
  const char* stream = secure_getenv("JOURNAL_STREAM");
  struct stat status{};
  return stream != nullptr && fstat(STDERR_FILENO, &status) == 0 &&
         fmt::format("{}:{}", status.st_dev, status.st_ino) == stream;
}

// spdlog's own journal sink has no custom fields. A logger's name is its port, or empty, and then a
// line for each further field.
class Sink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    std::istringstream name(std::string(message.logger_name.begin(), message.logger_name.end()));
    std::string port;
    std::getline(name, port);
    const std::string text =
        printable(fmt::format("{}{}{}", port, port.empty() ? "" : ": ", message.payload));
    if (to_journal_) {
      send_to_journal(message.level, port, text, name);
    } else {
      fmt::print(stderr, "pmad: {}: {}\n", spdlog::level::to_string_view(message.level), text);
    }
  }

  void flush_() override {}

  static void send_to_journal(spdlog::level::level_enum level, const std::string& port,
                              const std::string& text, std::istream& more_fields) {
    constexpr std::array kPriorities{LOG_DEBUG, LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR, LOG_CRIT};
    std::vector<std::string> fields{"MESSAGE=" + text, fmt::format("PRIORITY={}", kPriorities.at(level)),
                                    "SYSLOG_IDENTIFIER=pmad"};
    if (const size_t slash = port.rfind('/'); slash != std::string::npos) {
      fields.push_back("RDMA_DEVICE=" + port.substr(0, slash));
      fields.push_back("RDMA_PORT=" + port.substr(slash + 1));
    }
    for (std::string field; std::getline(more_fields, field);) fields.push_back(field);
    std::vector<iovec> parts;
    parts.reserve(fields.size());
    for (std::string& field : fields) parts.push_back({field.data(), field.size()});
    sd_journal_sendv(parts.data(), static_cast<int>(parts.size()));
  }

  bool to_journal_ = stderr_is_journal();
};

const spdlog::sink_ptr& sink() {
  static const spdlog::sink_ptr shared = std::make_shared<Sink>();
  return shared;
}

Log make_log(const std::string& name) {
  // Its destructor writes what is still queued. A full queue loses its oldest line, so no caller waits.
  static const auto writer = std::make_shared<spdlog::details::thread_pool>(kQueuedLines, 1);
  auto log = std::make_shared<spdlog::async_logger>(name, sink(), writer,
                                                    spdlog::async_overflow_policy::overrun_oldest);
  log->set_level(spdlog::level::trace);  // the sink decides
  return log;
}

}  // namespace

Log daemon_log() { return make_log(""); }

Log port_log(const PortId& port, const std::vector<std::string>& fields) {
  std::string name = printable(port.name());
  for (const std::string& field : fields) name += '\n' + printable(field);
  return make_log(name);
}

void set_log_level(const std::string& level) { sink()->set_level(spdlog::level::from_str(level)); }

}  // namespace pmad

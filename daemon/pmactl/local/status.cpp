#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "format/table.hpp"
#include "local/control_client.hpp"
#include "local/local_commands.hpp"

namespace pmad {
namespace {

std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

template <typename Show>
std::string listed(const Json& collection, Show show) {
  std::string text;
  for (const auto& item : collection.items()) {
    const std::string part = show(item.key(), item.value());
    if (!part.empty()) text += (text.empty() ? "" : ", ") + part;
  }
  return text.empty() ? "none" : text;
}

std::string names(const Json& array) {
  return listed(array, [](const std::string&, const Json& name) { return text_of(name); });
}

std::string tallies(const Json& object, bool with_zeros) {
  return listed(object, [&](const std::string& name, const Json& count) {
    return with_zeros || count != 0 ? name + " " + text_of(count) : "";
  });
}

void add_trouble(Table& table, const Json& counters, const std::string& prefix) {
  for (const std::string kind : {"saturated", "unreadable"}) {
    if (!counters.at(kind).empty()) table.add({kind, prefix + names(counters.at(kind))});
  }
  if (const Json why = counters.value("no_counters", Json()); !why.is_null())
    table.add({"no counters", prefix + text_of(why)});
  if (const Json& error = counters.at("state_error"); !error.is_null()) {
    table.add({"state file", prefix + "not written: " + text_of(error)});
  }
}

void print_port(const Json& port) {
  const std::string address =
      port.at("lid").is_null()
          ? "GID " + text_of(port.at("gid"))
          : fmt::format("LID {}, LMC {}", text_of(port.at("lid")), text_of(port.at("lmc")));
  const std::string state = port.at("serving") ? text_of(port.at("state")) + ", " + address
                                               : "not served (" + port.value("phase", "failed") + ")";
  fmt::print("{}\n", printable(fmt::format("{}/{}: {}, GUID {}", text_of(port.at("device")),
                                           text_of(port.at("port")), state, text_of(port.at("guid")))));
  Table table("ll", "  ");
  if (!port.at("problem").is_null()) table.add({"problem", text_of(port.at("problem"))});
  table.add({"finding", text_of(port.at("finding"))});
  if (const std::string take_over = port.value("take_over", "off"); take_over != "off") {
    const Json& problem = port.at("take_over_problem");
    table.add({"take_over", take_over + (problem.is_null() ? "" : ": " + text_of(problem))});
  }
  table.add({"partitions", listed(port.at("partitions"), [](const std::string&, const Json& partition) {
               return text_of(partition.at("pkey")) + " on QP " + text_of(partition.at("qp"));
             })});
  const Json& age = port.at("sample_age_ms");
  table.add(
      {"source", fmt::format("{}, {}", port.at("source").is_null() ? "none" : text_of(port.at("source")),
                             age.is_null() ? "no sample" : "sampled " + text_of(age) + " ms ago")});
  add_trouble(table, port, "");
  if (!port.at("absent").empty()) table.add({"absent", names(port.at("absent"))});
  if (port.contains("external_ports")) {
    table.add({"switch ports", listed(port["external_ports"], [](const std::string&, const Json& external) {
                 return text_of(external.at("port"));
               })});
    for (const Json& external : port["external_ports"]) {
      add_trouble(table, external, "port " + text_of(external.at("port")) + ": ");
    }
  }
  table.add({"requests", fmt::format("{}; of those, Sets {}", tallies(port.at("requests"), true),
                                     text_of(port.at("sets")))});
  table.add({"drops", tallies(port.at("drops"), false)});
  if (port.at("qp_recoveries") != 0) table.add({"QP recoveries", text_of(port.at("qp_recoveries"))});
  if (const Json failures = port.value("thread_failures", Json(0)); failures != 0)
    table.add({"thread failures", text_of(failures)});
  fmt::print("{}", table.text());
}

}  // namespace

int status_command(const StatusOptions& options) {
  const Json status = ask_daemon(options.socket, {Command::status});
  if (options.json) {
    fmt::print("{}\n", to_text(status, 2));
    return 0;
  }
  if (status.at("ports").empty()) fmt::print("pmad is running, and waiting for a port to serve\n");
  for (const Json& port : status.at("ports")) print_port(port);
  for (const auto& [field, subject] : {std::pair("metrics_error", "metrics_file"),
                                       {"scan_error", "devices"},
                                       {"memory_error", "memory"},
                                       {"config_error", "running on the last good configuration"}}) {
    if (const Json error = status.value(field, Json()); !error.is_null())
      fmt::print("{}: {}\n", subject, printable(text_of(error)));
  }
  return 0;
}

}  // namespace pmad

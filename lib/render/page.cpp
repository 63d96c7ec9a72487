// Writes the Report that page/model.js describes, inside page/page.html.
#include "render/outputs.hpp"
#include "render/page_findings.hpp"
#include "render/report_text.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "json/json.hpp"
#include "model/host_ranges.hpp"
#include "page_template.hpp"
#include "render/phy_inventory.hpp"

namespace pmad {
namespace {

const CounterSet kCountersOfAPage = CounterSet(kErrorsAndWait).set(kXmitData).set(kRcvData);

// No text can end the script element that holds it.
std::string script_text(const Json& json) {
  std::string text;
  for (const char c : to_text(json)) text += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return text;
}

Json printable_lines(const std::vector<std::string>& lines) {
  Json json = Json::array();
  for (const std::string& line : lines) json.push_back(printable(line));
  return json;
}

Json periods_json(const std::vector<Period>& periods) {
  Json json = Json::array();
  for (const auto& [since, until] : periods)
    json.push_back({since.time_since_epoch() / 1s, until.time_since_epoch() / 1s});
  return json;
}

// Pairs of a counter's place on the page and its value. An absent counter is -1, and a zero is left out.
std::string counts_text(const PortReading& reading) {
  std::vector<std::string> pairs;
  size_t place = 0;
  for (const auto& counter : kCounters) {
    if (!kCountersOfAPage[counter.id]) continue;
    const auto value = reading[counter.id];
    if (!value) {
      pairs.push_back(fmt::format("{},-1", place));
    } else if (*value > 0 && counter.unit == Unit::errors) {
      pairs.push_back(fmt::format("{},{}", place, *value));
    } else if (*value > 0) {
      pairs.push_back(fmt::format("{},{:.4g}", place, static_cast<double>(*value)));
    }
    ++place;
  }
  return fmt::format("[{}]", fmt::join(pairs, ","));
}

std::string_view command_of(const Report& report) {
  if (report.scope == ScopeKind::faults) return "faults";
  return report.is_present ? "sweep" : "explain";
}

// Numbers the nodes, ports and texts, so that a large fabric stays a small file.
class PageWriter {
 public:
  PageWriter(const Report& report, const std::string& title)
      : report_(report), title_(title), findings_(page_findings(report)) {
    for (const Port& port : report.snapshot->ports) rows_[row_of(port.self)].port = &port;
    for (const Port& port : report.snapshot->ports) add_cable({port.self, port.peer});
    // The map also draws a planned cable that is down. One that has since been moved is not there any more.
    for (const PageFinding& finding : findings_) {
      for (const PageFinding::Ends& cable : finding.cables) add_cable(cable);
    }
  }

  void write(const TextSink& sink) {
    std::string head = script_text(head_json());
    head.pop_back();
    sink(head + ",\n\"nodes\":" + script_text(nodes_json()) + ",\n\"ports\":[");
    for (const char* separator = ""; const Row& row : rows_)
      sink(std::exchange(separator, ",") + port_text(row));
    sink("],\n\"findings\":[");
    for (const char* separator = ""; const PageFinding& finding : findings_)
      sink(std::exchange(separator, ",") + script_text(finding_json(finding)));
    sink("],\n\"texts\":" + script_text(texts_) + "}");
  }

 private:
  struct Row {
    const PortRef* end = nullptr;
    size_t node = 0;
    const Port* port = nullptr;  // null if only a peer or a finding names it
    std::optional<size_t> peer;
  };

  size_t row_of(const PortRef& end) {
    const auto [row, is_new] = row_numbers_.try_emplace(end, rows_.size());
    if (!is_new) return row->second;
    const auto [node, is_new_node] = node_numbers_.try_emplace(end.whole_node(), nodes_.size());
    if (is_new_node) nodes_.push_back(end.node);
    rows_.push_back({&ends_.emplace_back(end), node->second});
    return row->second;
  }

  void add_cable(const PageFinding::Ends& cable) {
    const size_t near = row_of(cable.near);
    if (!cable.far) return;
    const size_t far = row_of(*cable.far);
    if (rows_[near].peer || rows_[far].peer) return;
    rows_[near].peer = far;
    rows_[far].peer = near;
  }

  size_t text_number(const std::string& text) {
    const auto [entry, is_new] = text_numbers_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(printable(text));
    return entry->second;
  }

  Json head_json() const {
    const Report& report = report_;
    const WallTime time = report.is_present ? report.snapshot->read_time() : report.window.until;
    std::vector<std::string> summary = summary_of(report);
    if (!report.is_present) {
      summary.insert(summary.begin(),
                     fmt::format("{}, from {} to {}", title_, iso_8601(report.window.since, report.zone),
                                 iso_8601(report.window.until, report.zone)));
    }
    Json head{{"verdict", report.status() >= Severity::unknown ? kSeverityNames[raw(report.status())] : "ok"},
              {"faults", report.faults()},
              {"summary", printable_lines(summary)},
              {"origin", fmt::format("Written by pmactl {} of pmad {}, for {}", command_of(report),
                                     PMAD_VERSION, iso_8601(time, report.zone))},
              {"zone", report.zone(time).count()},
              {"countersHeading", report.is_present ? "Since the last reset" : "Counted in the window"},
              {"counters", names_of(kCountersOfAPage)},
              {"optics", phy_headings()}};
    if (report.scope == ScopeKind::hosts) {
      head["job"] = Json::array();
      for (const PortRef& end : report.links) {
        if (row_numbers_.contains(end)) head["job"].push_back(row_numbers_.at(end));
      }
    }
    if (!report.is_present)
      head["timeline"] = {{"window", periods_json({report.window})[0]}, {"gaps", periods_json(report.gaps)}};
    return head;
  }

  Json nodes_json() const {
    std::vector<std::vector<std::string>> hosts(nodes_.size());
    for (const Row& row : rows_) {
      const Node& adapter = *nodes_[row.node];
      const std::string_view host = adapter.role == Role::adapter ? host_of(adapter.name) : "";
      if (host.empty()) continue;
      hosts[row.node] = {std::string(host)};
      if (row.peer && nodes_[rows_[*row.peer].node]->is_switch())
        hosts[rows_[*row.peer].node].emplace_back(host);
    }
    Json json = Json::array();
    for (size_t number = 0; number < nodes_.size(); ++number) {
      const Node& node = *nodes_[number];
      json.push_back({printable(node.name), node.has_guid() ? to_string(node.guid) : "",
                      kRoleNames[raw(node.role)], printable(fold_hosts(std::move(hosts[number])))});
    }
    return json;
  }

  std::string port_text(const Row& row) {
    const Port* port = row.port;
    const auto link = port != nullptr ? port->link : std::nullopt;
    const bool was_read = port != nullptr && port->counters.present.any();
    Json more = Json::object();
    if (row.end->guid != row.end->node->guid && row.end->guid != Guid{})
      more["guid"] = to_string(row.end->guid);
    if (port != nullptr && !port->error.empty()) more["error"] = text_number(port->error);
    for (const std::string& cell :
         port != nullptr && port->phy ? phy_cells(*port->phy) : std::vector<std::string>())
      more["optics"].push_back(text_number(cell));
    return fmt::format("[{},{},{},{},{},{},{}{}]", row.node, row.end->port,
                       row.peer ? static_cast<int64_t>(*row.peer) : -1, link ? raw(link->state) : 0,
                       text_number(link && link->rate ? link->rate->name() : ""),
                       port != nullptr ? raw(port->lid) : 0, was_read ? counts_text(port->counters) : "null",
                       more.empty() ? "" : "," + script_text(more));
  }

  Json finding_json(const PageFinding& finding) {
    Json ports = Json::array();
    for (const auto& [near, far] : finding.cables) {
      Json& ends = ports.emplace_back(Json::array({row_numbers_.at(near)}));
      if (far) ends.push_back(row_numbers_.at(*far));
    }
    Json causes = Json::array();
    for (const std::string& cause : finding.causes) causes.push_back(text_number(cause));
    return {finding.kind,
            kSeverityNames[raw(finding.severity)],
            printable(finding.subject),
            std::move(ports),
            std::move(causes),
            text_number(std::string(finding.advice)),
            periods_json(finding.periods)};
  }

  const Report& report_;
  const std::string& title_;
  const std::vector<PageFinding> findings_;
  std::deque<PortRef> ends_;
  std::vector<Row> rows_;
  std::map<PortRef, size_t> row_numbers_;
  std::vector<std::shared_ptr<const Node>> nodes_;
  std::map<PortRef, size_t> node_numbers_;
  std::vector<std::string> texts_;
  std::map<std::string, size_t> text_numbers_;
};

}  // namespace

void write_page(const Report& report, const std::string& title, const TextSink& sink) {
  sink(kPageBeforeData);
  PageWriter(report, title).write(sink);
  sink(kPageAfterData);
}

}  // namespace pmad

#include "supervisor/remote_inquiries.hpp"

#include <nlohmann/json.hpp>

#include "api/inquiry_json.hpp"
#include "base/fail.hpp"
#include "sysfs/about_host.hpp"

namespace pmad {
namespace {

// The message does not reveal whether the host has such a port.
[[noreturn]] void fail_to_disclose(const PortPattern& pattern) {
  fail("{}: pmad serves no such port there", pattern.text());
}

bool may_disclose(const Config& config, const PortLabel& label) {
  const PortInfo port{{label.device, label.number}, label.guid, label.is_roce};
  return config.serves({.is_virtual_function = label.is_virtual_function}, port) &&
         config.for_port(port).extra_attributes;
}

// If `notes_of` names a port, a verdict has no other's notes.
std::string answer_from_history(const Request& request, const Evidence& all, const Config& config,
                                const std::string& notes_of) try {
  Evidence disclosed{.now = all.now};
  if (all.expect_rails == 0) disclosed.failed_adapters = all.failed_adapters;
  std::ranges::copy_if(all.watched, std::back_inserter(disclosed.watched),
                       [&](const auto& port) { return may_disclose(config, port.label); });
  const auto active_rails = [&](const Evidence& part) {
    return count_active_rails(part.watched, request.inquiry, all.now);
  };
  // Some ports are hidden from the asker, so the expected number is adjusted to leave as many rails missing.
  if (const size_t active = active_rails(all); active < all.expect_rails)
    disclosed.expect_rails = active_rails(disclosed) + all.expect_rails - active;
  for (const PortPattern& pattern : request.inquiry.ports) {
    const auto is_named = [&](const PortLabel& port) {
      return pattern.matches(port.device, port.number, port.guid);
    };
    if (std::ranges::none_of(disclosed.watched, is_named, &HostPort::label)) fail_to_disclose(pattern);
  }
  if (notes_of.empty() || request.command != Command::check) return encode_answer(request, disclosed);
  Verdict verdict = give_verdict(request.inquiry, disclosed);
  std::erase_if(verdict.notes, [&](const Finding& note) { return note.port != notes_of; });
  return encode_result(verdict_json(verdict));
} catch (const std::runtime_error& error) {
  return encode_error(error.what());
}

RemoteTotals totals_of(const PortId& port, const CounterReport& report, bool with_driver) {
  const auto read_at = with_driver ? report.driver_read_at : report.sampled_at;
  const int64_t age_ms = read_at ? (Clock::now() - *read_at) / 1ms : UINT32_MAX;
  return {{.port = port.number,
           .no_counters = report.no_counters,
           .age_ms = static_cast<uint32_t>(std::min<int64_t>(age_ms, UINT32_MAX)),
           .totals_id = report.totals_id,
           .unreadable = report.unreadable,
           .saturated = report.saturated,
           .host = host_name(),
           .device = port.device},
          report.known_totals(),
          with_driver ? report.driver_counters : DriverCounts(),
          with_driver ? report.driver_gauges : DriverCounts()};
}

}  // namespace

void RemoteInquiries::attach(const PortInfo& port, std::weak_ptr<InquirySlots> slots,
                             std::weak_ptr<DeviceCounters> counters) {
  ports_[port.id] = {port, std::move(slots), std::move(counters)};
}

Time RemoteInquiries::step(const Config& config) {
  std::erase_if(ports_, [](const auto& entry) { return entry.second.slots.expired(); });
  for (const auto& [id, port] : ports_) {
    while (const auto question = port.slots.lock()->take_question()) {
      const Answer answer = [slots = port.slots, slot = question->slot](std::string text) {
        if (text.size() > inquiry::kMaxAnswerSize)
          text = encode_error("the answer is too long to send; ask about a shorter time or fewer ports");
        if (const auto kept = slots.lock()) kept->give_answer(slot, std::move(text));
      };
      try {
        take(decode_question(question->text), port, config, answer);
      } catch (const std::runtime_error& error) {
        answer(encode_error(error.what()));
      }
    }
  }
  waiting_.remove_if(try_to_answer);
  return waiting_.empty() ? kNever : waiting_.front().asked_at + InquiryQueue::kPatience;
}

void RemoteInquiries::take(const RemoteQuestion& question, const ServedPort& asked, const Config& config,
                           const Answer& answer) {
  if (question.command == RemoteCommand::about)
    return answer(encode_result(about_json(about_host(asked.info.id))));

  const uint8_t select = question.subject.port_select;
  const PortId subject{asked.info.id.device, select == 0 ? asked.info.id.number : select};
  Inquiry inquiry = question.inquiry;
  const bool is_about_subject = inquiry.ports.empty() && !question.subject.whole_host;
  if (is_about_subject) {
    const auto pattern = PortPattern::parse(subject.name());
    if (!pattern) fail("there is no port {}", subject.name());
    inquiry.ports.push_back(*pattern);
  }

  if (question.command == RemoteCommand::totals) {
    // A switch's external ports go with its one agent, on port 0.
    const bool is_external = is_about_subject && asked.info.id.number == 0;
    const ServedPort& agent = is_external ? asked : only_port_named(inquiry, config);
    waiting_.push_back(
        {is_external ? subject : agent.info.id, agent.counters, question.with_driver, Clock::now(), answer});
    return;
  }
  const Command command = question.command == RemoteCommand::check ? Command::check : Command::events;
  // The configuration may be reloaded meanwhile, but the object stays.
  const std::string notes_of = question.subject.own_notes_only ? subject.name() : "";
  local_.submit(inquiry,
                [command, answer, &config, notes_of](const Inquiry& waited, const Evidence& evidence) {
                  answer(answer_from_history({command, waited}, evidence, config, notes_of));
                });
}

const RemoteInquiries::ServedPort& RemoteInquiries::only_port_named(const Inquiry& inquiry,
                                                                    const Config& config) const {
  if (inquiry.ports.size() != 1) fail("totals are of one port");
  const PortPattern& pattern = inquiry.ports.front();
  const ServedPort* found = nullptr;
  for (const auto& [id, port] : ports_) {
    if (!pattern.matches(port.info) || !config.for_port(port.info).extra_attributes) continue;
    if (found != nullptr) fail("{} names both {} and {}", pattern.text(), found->info.id.name(), id.name());
    found = &port;
  }
  if (found == nullptr) fail_to_disclose(pattern);
  return *found;
}

bool RemoteInquiries::try_to_answer(const WaitingForTotals& waiting) {
  const auto counters = waiting.counters.lock();
  if (!counters || std::ranges::count(counters->port_numbers(), waiting.port.number) == 0) {
    waiting.answer(encode_error(fmt::format("there is no port {}", waiting.port.name())));
    return true;
  }
  Sampler& sampler = counters->sampler(waiting.port.number);
  const bool is_fresh = sampler.ask_for_sample(waiting.asked_at, waiting.with_driver);
  if (!is_fresh && Clock::now() < waiting.asked_at + InquiryQueue::kPatience) return false;
  const CounterReport report = sampler.report();
  waiting.answer(waiting.with_driver && !report.driver_read_at
                     ? encode_error("the driver's counters are slow to read; ask again")
                     : encode_result(totals_json(totals_of(waiting.port, report, waiting.with_driver))));
  return true;
}

}  // namespace pmad

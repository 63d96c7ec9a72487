// What operators have said, as text and as JSON.
#include <fmt/format.h>

#include <string>

#include "base/text.hpp"
#include "render/outputs.hpp"
#include "render/report_json.hpp"
#include "render/report_text.hpp"

namespace pmad {

void write_comments_text(const Comments& comments, Zone zone, const TextSink& sink) {
  if (comments.empty()) sink("no comment\n");
  for (const Comment& comment : comments) {
    std::string head =
        fmt::format("{}  {:8}  {}", comment.id, Comment::kKindNames.at(raw(comment.kind)), comment.subject);
    if (comment.kind == Comment::Kind::downtime) head += ", from " + day_and_time(comment.when.since, zone);
    if (comment.has_period())
      head +=
          (comment.kind == Comment::Kind::ack ? ", until " : " to ") + day_and_time(comment.when.until, zone);
    const auto write_line = [&](const std::string& text) {
      sink(fmt::format("{:18}{}\n", "", printable(text)));
    };
    sink(printable(head) + '\n');
    write_line(fmt::format("{}, {}{}{}", comment.author, day_and_time(comment.written, zone),
                           comment.text.empty() ? "" : ": ", comment.text));
    if (comment.changed)
      write_line(fmt::format("{} by {}, {}", comment.is_deleted ? "deleted" : "ended", comment.changed_by,
                             day_and_time(*comment.changed, zone)));
  }
}

void write_comments_json(const Comments& comments, const TextSink& sink) {
  Json list = Json::array();
  for (const Comment& comment : comments) list.push_back(comment_json(comment));
  sink(to_text({{"comments", std::move(list)}}) + '\n');
}

}  // namespace pmad

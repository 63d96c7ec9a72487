// Lists comments, ends them and deletes them.
#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "assess/fault_report.hpp"
#include "base/text.hpp"
#include "fabric/output.hpp"
#include "record/comment_access.hpp"
#include "record/record_access.hpp"
#include "record/record_commands.hpp"
#include "record/record_comments.hpp"
#include "render/outputs.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

// Oldest first, and each once.
Comments distinct(const CommentsByFile& in_files) {
  Comments comments;
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& [file, comment] : in_files) {
    if (seen.emplace(comment.id, comment.subject).second) comments.push_back(comment);
  }
  std::ranges::stable_sort(comments, {}, &Comment::written);
  return comments;
}

void print_comments(const Comments& comments, bool as_json) {
  write_output("", [&](const TextSink& sink) {
    as_json ? write_comments_json(comments, sink) : write_comments_text(comments, local_zone, sink);
  });
}

void take_back(Comment& comment, const CommentsOptions& options, WallTime now) {
  if (comment.is_deleted) fail("{} has been deleted already", comment.id);
  if (options.to_expire && !comment.has_period())
    fail("{} has no end to bring forward; --delete takes it back", comment.id);
  if (options.to_expire && comment.when.until <= now) fail("{} has ended already", comment.id);
  comment.is_deleted = !options.to_expire;
  if (options.to_expire) comment.when = {std::min(comment.when.since, now), now};
  comment.changed = now;
  comment.changed_by = author_from(options.author);
}

}  // namespace

std::string author_from(const std::optional<std::string>& named) {
  if (named) return *named;
  // NOLINTBEGIN(concurrency-mt-unsafe): these subcommands have one thread
  if (const char* user = std::getenv("SUDO_USER")) return user;
  const passwd* user = getpwuid(getuid());
  // NOLINTEND(concurrency-mt-unsafe)
  return user != nullptr ? user->pw_name : std::to_string(getuid());
}

void store_and_print(const CommentsByFile& comments) {
  std::vector<Database> databases;
  for (const auto& entry : comments)
    databases.push_back(in_record(entry.first, [&] { return open_record_to_comment(entry.first); }));
  for (auto database = databases.begin(); const auto& entry : comments)
    in_record(entry.first, [&] { write_comment(*database++, entry.second); });
  print_comments(distinct(comments), false);
}

int comments_command(const CommentsOptions& options) {
  const WallTime now = read_clocks().wall;
  CommentsByFile comments;
  for (const std::string& file : record_files(options.records)) {
    for (Comment& comment : in_record(file, [&] { return read_comments(open_record_to_read(file)); }))
      comments.emplace_back(file, std::move(comment));
  }
  if (const auto& id = options.to_expire ? options.to_expire : options.to_delete) {
    std::erase_if(comments, [&](const auto& entry) { return entry.second.id != *id; });
    if (comments.empty())
      fail("no comment has the ID \"{}\"; pmactl comments --all lists them", shortened(printable(*id), 40));
    for (auto& [file, comment] : comments) take_back(comment, options, now);
    store_and_print(comments);
    return 0;
  }
  std::erase_if(comments, [&](const auto& entry) {
    const Comment& comment = entry.second;
    const bool is_old = comment.kind != Comment::Kind::rate &&
                        now - std::max(comment.written, comment.when.until) > kReturnWindow;
    return !options.all && (comment.is_deleted || is_old);
  });
  print_comments(distinct(comments), options.json);
  return 0;
}

}  // namespace pmad

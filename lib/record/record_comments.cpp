#include "record/record_comments.hpp"

#include "json/fields.hpp"
#include "record/record_schema.hpp"

namespace pmad {
namespace {

Comment read_comment(const Statement& row) try {
  const Json about = Json::parse(row.text(11));
  return {.id = row.text(0),
          .kind = read_name<Comment::Kind>(row.text(1), Comment::kKindNames),
          .subject = row.text(2),
          .author = row.text(3),
          .text = row.text(4),
          .written = time_in(row, 5),
          .when = period_in(row, 6),
          .changed_by = row.text(8),
          .changed = row.is_null(9) ? std::nullopt : std::optional(time_in(row, 9)),
          .is_deleted = row.integer(10) != 0,
          .faults = about.at("faults").get<decltype(Comment::faults)>(),
          .nodes = about.at("nodes").get<decltype(Comment::nodes)>(),
          .machines = about.at("machines").get<decltype(Comment::machines)>(),
          .ends = about.at("ends").get<decltype(Comment::ends)>(),
          .rate = decode_rate(about.at("rate").get<std::string>())};
} catch (const std::exception&) {
  throw SqliteError(SQLITE_CORRUPT, "a comment cannot be read");
}

}  // namespace

Comments read_comments(const Database& database) {
  Comments comments;
  for (auto row = database.prepare("SELECT * FROM comments ORDER BY written, id"); row.next();)
    comments.push_back(read_comment(row));
  return comments;
}

void write_comment(const Database& database, const Comment& comment) {
  const Json about{{"faults", comment.faults},
                   {"nodes", comment.nodes},
                   {"machines", comment.machines},
                   {"ends", comment.ends},
                   {"rate", comment.rate ? comment.rate->name() : ""}};
  database.prepare("REPLACE INTO comments VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
      .run(comment.id, Comment::kKindNames.at(raw(comment.kind)), comment.subject, comment.author,
           comment.text, stored(comment.written), stored(comment.when.since), stored(comment.when.until),
           comment.changed_by, comment.changed ? std::optional(stored(*comment.changed)) : std::nullopt,
           comment.is_deleted, to_text(about));
}

Database open_record_to_comment(const std::string& file) {
  Database database = open_record_to_write(file, Upgrade::no);
  if (database.integer_of("SELECT count(*) FROM sqlite_master WHERE name = 'comments'") == 0)
    fail("{} is from an earlier recorder, which takes no comments; restart that first", file);
  return database;
}

}  // namespace pmad

// The record's table of what operators have said. They write to it beside a running recorder.
#pragma once

#include <string>

#include "model/comment.hpp"
#include "store/sqlite.hpp"

namespace pmad {

// These throw SqliteError.
Comments read_comments(const Database& database);
// It takes the place of one with the same ID.
void write_comment(const Database& database, const Comment& comment);

// Also throws if the file may not be written, or is of a version that has no comments.
Database open_record_to_comment(const std::string& file);

}  // namespace pmad

#include "store/sqlite.hpp"

namespace pmad {
namespace {

void check_sqlite(sqlite3* database, int result) {
  if (result != SQLITE_OK) throw SqliteError(result & 0xff, sqlite3_errmsg(database));
}

}  // namespace

Statement::Statement(sqlite3* database, std::string_view sql) {
  sqlite3_stmt* handle = nullptr;
  check_sqlite(database,
               sqlite3_prepare_v2(database, sql.data(), static_cast<int>(sql.size()), &handle, nullptr));
  handle_.reset(handle);
}

bool Statement::next() {
  const int result = sqlite3_step(handle_.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) check(result);
  return result == SQLITE_ROW;
}

std::string Statement::text(int column) const {
  const auto bytes = blob(column);
  return {bytes.begin(), bytes.end()};
}

std::span<const uint8_t> Statement::blob(int column) const {
  const auto* bytes = static_cast<const uint8_t*>(sqlite3_column_blob(handle_.get(), column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

void Statement::bind(int index, double value) { check(sqlite3_bind_double(handle_.get(), index, value)); }

// To SQLite, a null pointer means NULL, and not an empty value.
void Statement::bind(int index, std::string_view value) {
  const char* text = value.empty() ? "" : value.data();
  check(sqlite3_bind_text64(handle_.get(), index, text, value.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(int index, std::span<const uint8_t> value) {
  check(value.empty()
            ? sqlite3_bind_zeroblob(handle_.get(), index, 0)
            : sqlite3_bind_blob64(handle_.get(), index, value.data(), value.size(), SQLITE_TRANSIENT));
}

void Statement::check(int result) const { check_sqlite(sqlite3_db_handle(handle_.get()), result); }

Database::Database(const std::string& file, int flags) {
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(file.c_str(), &opened, flags, nullptr);
  handle_.reset(opened);
  check_sqlite(opened, result);
}

void Database::execute(const std::string& sql) {
  check_sqlite(handle(), sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

int64_t Database::integer_of(std::string_view sql) const {
  Statement query = prepare(sql);
  return query.next() ? query.integer(0) : 0;
}

}  // namespace pmad

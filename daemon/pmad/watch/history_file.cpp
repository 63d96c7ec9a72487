#include "watch/history_file.hpp"

namespace pmad {

std::optional<LabelledHistory> HistoryFile::load(const Log& log) {
  std::optional<LabelledHistory> stored;
  const auto set_aside = [&](const std::exception& damage) {
    const std::string aside = path_.string() + ".damaged";
    std::error_code ignored;
    fs::rename(path_, aside, ignored);
    log->warn("the history starts again: {} was set aside as {}: {}", path_.string(), aside, damage.what());
  };
  try {
    if (is_there(path_)) stored = parse_history(boot_id_, read_file(path_, kMaxHistoryFileSize));
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::file_too_large) {
      complain(error, log);
      return std::nullopt;
    }
    set_aside(error);
  } catch (const std::runtime_error& damage) {
    set_aside(damage);
  }
  is_loaded_ = true;
  return stored;
}

void HistoryFile::stage(const LabelledHistory& stored) {
  if (take_times(staged_, stored)) return;
  staged_ = stored;
  written_.reset();
}

void HistoryFile::save() {
  if (!is_loaded_ || !staged_.history.observed_at) return;
  const std::string times = format_history_times(staged_.history);
  if (written_ && written_->times == times.size() && overwrite_start(path_, written_->whole, times)) return;
  try {
    written_.reset();
    const std::string text = format_history(boot_id_, staged_);
    replace_file(path_, text);
    written_ = {times.size(), text.size()};
    is_failing_ = false;
  } catch (const std::system_error& error) {
    complain(error, port_log({staged_.port.device, staged_.port.number}));
  }
}

void HistoryFile::remove() const {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

void HistoryFile::complain(const std::exception& error, const Log& log) {
  if (!std::exchange(is_failing_, true)) log->warn("the history is kept in memory alone: {}", error.what());
}

}  // namespace pmad

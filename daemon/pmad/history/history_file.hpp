// The file that lets a port's history outlive the daemon.
#pragma once

#include "health/history_format.hpp"
#include "log/log.hpp"

namespace pmad {

class HistoryFile {
 public:
  static constexpr std::string_view kExtension = ".history";

  HistoryFile(fs::path path, std::string boot_id) : path_(std::move(path)), boot_id_(std::move(boot_id)) {}

  // What it holds for this boot. Until it could be read, save() does nothing.
  std::optional<health::LabelledHistory> load(const Log& log);
  void save(const health::LabelledHistory& stored, const Log& log);
  void remove() const;
  bool is_loaded() const { return is_loaded_; }

 private:
  void complain(const std::exception& error, const Log& log);

  fs::path path_;
  std::string boot_id_;
  bool is_loaded_ = false;
  bool is_failing_ = false;
};

}  // namespace pmad

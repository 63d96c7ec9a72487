// The file that lets a port's history outlive the daemon.
#pragma once

#include "log/log.hpp"
#include "store/history_format.hpp"

namespace pmad {

class HistoryFile {
 public:
  static constexpr std::string_view kExtension = ".history";

  HistoryFile(fs::path path, std::string boot_id) : path_(std::move(path)), boot_id_(std::move(boot_id)) {}

  // What it holds for this boot. Until it could be read, save() does nothing.
  std::optional<LabelledHistory> load(const Log& log);
  // Copies what save() will write, so that the original need not be locked during the write.
  void stage(const LabelledHistory& stored);
  void save();
  void remove() const;
  bool is_loaded() const { return is_loaded_; }

 private:
  struct Sizes {
    size_t times = 0;
    size_t whole = 0;
  };

  void complain(const std::exception& error, const Log& log);

  fs::path path_;
  std::string boot_id_;
  LabelledHistory staged_;
  std::optional<Sizes> written_;  // set while the file differs from `staged_` in its times alone
  bool is_loaded_ = false;
  bool is_failing_ = false;
};

}  // namespace pmad

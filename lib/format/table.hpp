#pragma once

#include <string>
#include <vector>

namespace pmad {

// Columns of text, each as wide as its widest cell.
class Table {
 public:
  // One letter a column: l or r, for where its cells align.
  explicit Table(std::string alignment, std::string indent = "")
      : alignment_(std::move(alignment)), indent_(std::move(indent)) {}

  // Cells may be anybody's text.
  void add(std::vector<std::string> row);
  std::string text() const;

 private:
  std::string alignment_;
  std::string indent_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace pmad

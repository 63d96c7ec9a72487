#include "site/plan_headings.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "model/name_forms.hpp"

namespace pmad {
namespace {

// Of the words in one heading, the last in this order decides: "Switch Port" is a port, and "Port GUID" a
// GUID.
enum class Role : uint8_t { none, side, name, node, adapter, port, guid, type, rate, width, status };

struct HeadingWord {
  Role role = Role::none;
  std::string_view tag;  // says which end the column is about
};

const std::map<std::string_view, HeadingWord>& heading_words() {
  static const auto words = [] {
    std::map<std::string_view, HeadingWord> all;
    const auto add = [&](Role role, std::string_view tag, std::initializer_list<std::string_view> spellings) {
      for (const std::string_view spelling : spellings) all[spelling] = {role, tag};
    };
    add(Role::none, "", {"end", "link", "ib", "number", "num", "no", "nr", "planned", "expected", "gb", "s"});
    add(Role::none, "a", {"a", "1", "from", "src", "source", "local", "near"});
    add(Role::none, "b",
        {"b", "2", "z", "to", "dst", "dest", "destination", "remote", "far", "peer", "target", "neighbor",
         "neighbour"});
    add(Role::side, "", {"side"});
    add(Role::name, "", {"name"});
    add(Role::node, "", {"node", "device", "system", "nodename", "nodedesc"});
    add(Role::node, "host", {"host", "hostname", "server"});
    add(Role::node, "switch", {"switch", "leaf"});
    add(Role::node, "spine", {"spine"});
    add(Role::adapter, "", {"hca", "adapter", "nic"});
    add(Role::port, "", {"port", "interface", "termination"});
    add(Role::guid, "", {"guid"});
    add(Role::type, "", {"type"});
    add(Role::rate, "", {"rate", "speed", "gbps"});
    add(Role::width, "", {"width"});
    add(Role::status, "", {"status"});
    return all;
  }();
  return words;
}

// Splits "side_a_device", "Port2" and "SwitchPort" into words, in lower case.
std::vector<std::string> words_of_heading(std::string_view heading) {
  std::vector<std::string> words;
  char last = ' ';
  for (const char c : heading) {
    const auto within = [](char letter, char low, char high) { return letter >= low && letter <= high; };
    const auto is_word = [&](char letter) {
      return within(static_cast<char>(letter | 0x20), 'a', 'z') || within(letter, '0', '9');
    };
    const bool begins = !is_word(last) || within(c, '0', '9') != within(last, '0', '9') ||
                        (within(c, 'A', 'Z') && within(last, 'a', 'z'));
    last = c;
    if (!is_word(c)) continue;
    if (begins) words.emplace_back();
    words.back() += static_cast<char>(c | 0x20);
  }
  return words;
}

// Splits a word such as "switchport", whose case gave no hint. Empty if a part is unknown.
std::vector<HeadingWord> meanings_of(std::string_view word) {
  const auto& known = heading_words();
  if (const auto whole = known.find(word); whole != known.end()) return {whole->second};
  for (const auto& [first, meaning] : known) {
    const auto second = word.starts_with(first) ? known.find(word.substr(first.size())) : known.end();
    if (second != known.end() && second->first != "s") return {meaning, second->second};
  }
  return {};
}

struct Heading {
  size_t column = 0;
  Role role = Role::none;
  std::string_view tag;
};

// A heading with an unknown word, such as "Rack Name", is about something else.
Heading read_heading(size_t column, std::string_view text) {
  Heading heading{column};
  for (const std::string& word : words_of_heading(text.substr(0, 80))) {
    const std::vector<HeadingWord> meanings = meanings_of(word);
    if (meanings.empty()) return {column};
    for (const HeadingWord& meaning : meanings) {
      heading.role = std::max(heading.role, meaning.role);
      if (!meaning.tag.empty() && heading.tag.size() != 1) heading.tag = meaning.tag;
    }
  }
  // "From" and "To" alone stand above nodes.
  if (heading.role == Role::none && !heading.tag.empty() && text.size() > 1) heading.role = Role::side;
  return heading;
}

class HeadingRow {
 public:
  explicit HeadingRow(const CsvRow& cells) : cells_(cells) {
    for (size_t column = 0; column < cells.size(); ++column)
      headings_.push_back(read_heading(column, cells[column]));
    // "Name" is the node, unless other columns give the nodes: NetBox's side_a_name is a port.
    const bool has_nodes = with(Role::node).size() >= 2;
    if (!has_nodes) recast(Role::name, Role::node);
    if (has_nodes && with(Role::port).empty()) recast(Role::name, Role::port);
    if (with(Role::node).size() < 2) recast(Role::side, Role::node);
  }

  std::optional<PlanColumns> columns() {
    const bool has_names = with(Role::node).size() >= 2;
    ends_ = with(has_names ? Role::node : Role::guid);
    if (ends_.size() < 2 || with(Role::port).empty()) return std::nullopt;
    if (ends_.size() > 2) refuse(ends_, "a cable has two ends");

    if (has_names) share_out(Role::node, &EndColumns::node);
    share_out(Role::guid, &EndColumns::guid);
    share_out(Role::adapter, &EndColumns::adapter);
    share_out(Role::port, &EndColumns::port);
    std::erase_if(headings_,
                  [](const Heading& heading) { return heading.role == Role::type && heading.tag.empty(); });
    share_out(Role::type, &EndColumns::type);
    columns_.rate = first(Role::rate);
    columns_.width = first(Role::width);
    columns_.status = first(Role::status);
    return columns_;
  }

 private:
  std::vector<Heading> with(Role role) const {
    std::vector<Heading> found;
    std::ranges::copy_if(headings_, std::back_inserter(found),
                         [&](const Heading& heading) { return heading.role == role; });
    return found;
  }

  Column first(Role role) const {
    const auto found = with(role);
    return found.empty() ? Column() : found.front().column;
  }

  void recast(Role from, Role to) {
    for (Heading& heading : headings_) heading.role = heading.role == from ? to : heading.role;
  }

  [[noreturn]] void refuse(const std::vector<Heading>& headings, std::string_view cause) const {
    std::vector<std::string> texts;
    texts.reserve(headings.size());
    for (const Heading& heading : headings) texts.push_back(printable(cells_[heading.column]));
    fail("the headings \"{}\" are ambiguous, because {}; name the columns Node A, Port A, Node B and Port B",
         shortened(fmt::format("{}", fmt::join(texts, "\", \"")), 200), cause);
  }

  // Gives each end its column of this role: by the heading's tag, and else in the order of the columns.
  void share_out(Role role, Column EndColumns::* field) {
    std::vector<Heading> rest;
    for (const Heading& heading : with(role)) {
      const size_t side = heading.tag == ends_[0].tag ? 0 : 1;
      Column& column = columns_.ends[side].*field;
      if (ends_[0].tag == ends_[1].tag || heading.tag != ends_[side].tag) {
        rest.push_back(heading);
      } else if (!column) {
        column = heading.column;
      } else if (role != Role::guid) {  // a node's GUID and its port's both find the node
        refuse(with(role), "two are about the same end");
      }
    }
    const auto is_free = [&](size_t side) { return !(columns_.ends[side].*field); };
    if (rest.size() == 1 && is_free(0) && is_free(1)) {
      columns_.ends[side_of_lone(rest.front())].*field = rest.front().column;
      return;
    }
    for (const Heading& heading : rest) {
      if (!is_free(0) && !is_free(1)) refuse(with(role), "a cable has two ends");
      columns_.ends[is_free(0) ? 0 : 1].*field = heading.column;
    }
  }

  // A lone port is the switch's, and a lone adapter the host's. Otherwise a column follows its node's.
  size_t side_of_lone(const Heading& heading) const {
    for (size_t side = 0; side < 2; ++side) {
      const bool is_host =
          ends_[side].tag == "host" || ends_[1 - side].tag == "switch" || columns_.ends[side].adapter;
      if (!is_host || ends_[side].tag == "switch") continue;
      if (heading.role == Role::adapter) return side;
      if (heading.role == Role::port) return 1 - side;
    }
    return heading.column > ends_[1].column ? 1 : 0;
  }

  const CsvRow& cells_;
  std::vector<Heading> headings_;
  std::vector<Heading> ends_;  // the two columns that say which nodes
  PlanColumns columns_;
};

}  // namespace

std::optional<PlanColumns> find_plan_columns(const CsvRow& headings) {
  return HeadingRow(headings).columns();
}

}  // namespace pmad

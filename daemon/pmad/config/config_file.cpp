#include "config/config_file.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "config/keys.hpp"

namespace pmad {
namespace {

// TOML allows hex digits in either case, but not 0X, which people who write 0X7FFF expect to work.
void lower_hex_prefixes(std::string& text) {
  char quote = 0;
  for (size_t at = 0; at + 2 < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n' || c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    }
    if (quote == 0 && std::string_view("=[, \t\n").find(c) != std::string::npos &&
        text.compare(at + 1, 2, "0X") == 0) {
      text[at + 2] = 'x';
    }
  }
}

std::string names_in(std::optional<Scope> scope) {
  std::vector<std::string_view> names;
  for (const Key& key : keys()) {
    if (!scope || key.scope == scope) names.push_back(key.name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

class Parser {
 public:
  Parser(std::string_view text, const std::string& file_name) : text_(text), file_name_(file_name) {}

  Config parse() {
    Config config;
    try {
      for (const toml::table document = toml::parse(text_); const auto& [name, value] : document) {
        if (name == "port") {
          read_sections(name, value, config);
        } else {
          read_key(name, value, std::nullopt, config.top);
        }
      }
    } catch (const toml::parse_error& error) {
      const uint32_t line = error.source().begin.line;
      complain(line,
               fmt::format("not valid TOML: {}, in: {}", error.description(), line_at(line).substr(0, 80)));
    }
    std::string report;
    for (const auto& [line, message] : complaints_) report += (report.empty() ? "" : "\n") + message;
    if (!report.empty()) fail("{}", report);
    return config;
  }

 private:
  const Key* read_key(const toml::key& name, const toml::node& value, std::optional<Scope> scope,
                      Settings& into) {
    const uint32_t line = name.source().begin.line;
    const Key* key = find_key(name);
    if (key == nullptr) {
      complain(line, fmt::format("unknown key {}; the keys are {}", name.str(), names_in(scope)));
    } else if (scope && key->scope != scope) {
      complain(line,
               fmt::format("{} cannot be set for one port, so it must stand above the first [port] table; "
                           "a port takes {}",
                           name.str(), names_in(scope)));
    } else if (!key->read(value, into)) {
      complain(line, fmt::format("{} must be {}", name.str(), key->allowed));
    }
    return key;
  }

  void read_sections(const toml::key& parent, const toml::node& node, Config& config) {
    constexpr std::string_view kForm =
        "port must hold tables such as [port.\"hca1/1\"]; the list to serve is ports";
    if (!node.is_table()) return complain(parent.source().begin.line, kForm);
    std::multimap<uint32_t, PortSection> by_line;
    for (const auto& [name, table] : *node.as_table()) {
      const uint32_t line = name.source().begin.line;
      const auto pattern = PortPattern::parse(std::string(name.str()));
      if (!table.is_table()) {
        complain(line, kForm);
      } else if (!pattern) {
        complain(line, fmt::format("port.\"{}\" must name {}", name.str(), PortPattern::kForms));
      } else {
        by_line.emplace(line, read_section(*pattern, *table.as_table()));
      }
    }
    for (const auto& [line, section] : by_line) config.sections.push_back(section);
  }

  PortSection read_section(const PortPattern& pattern, const toml::table& table) {
    PortSection section{.pattern = pattern};
    for (const auto& [name, value] : table) {
      if (const Key* key = read_key(name, value, Scope::port, section.values))
        section.keys.push_back(key->name);
    }
    return section;
  }

  std::string_view line_at(uint32_t number) const {
    std::string_view rest = without_bom(text_);
    for (; number > 1 && rest.find('\n') != std::string::npos; --number)
      rest.remove_prefix(rest.find('\n') + 1);
    return trimmed(rest.substr(0, rest.find('\n')));
  }

  void complain(uint32_t line, std::string_view message) {
    complaints_.emplace(line, printable(fmt::format("{}:{}: {}", file_name_, line, message)));
  }

  std::string_view text_;
  const std::string& file_name_;
  std::multimap<uint32_t, std::string> complaints_;
};

}  // namespace

Config ConfigSource::load() const {
  Config config;
  if (const fs::path path = file.empty() ? kDefaultConfigFile : file; !file.empty() || fs::exists(path)) {
    config = parse_config(read_file(path, kMaxConfigSize), path);
  }
  if (!ports.empty()) config.top.ports = ports;
  if (!log_level.empty()) config.top.log_level = log_level;
  return config;
}

Config parse_config(std::string text, const std::string& file_name) {
  lower_hex_prefixes(text);
  return Parser(text, file_name).parse();
}

std::string format_config(const Config& config) {
  std::string text;
  for (const Key& key : keys()) text += fmt::format("{} = {}\n", key.name, key.show(config.top));
  for (const PortSection& section : config.sections) {
    text += fmt::format("\n[port.\"{}\"]\n", section.pattern.text());
    for (const auto name : section.keys)
      text += fmt::format("{} = {}\n", name, find_key(name)->show(section.values));
  }
  return text;
}

}  // namespace pmad

#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands.hpp"

namespace pmad {

void Options::set_local_port(const std::string& text) {
  const size_t slash = text.find('/');
  device = text.substr(0, slash);
  if (slash == std::string::npos) return;
  const auto number = parse_number(text.substr(slash + 1));
  if (!number || *number > 254)
    fail("-C: \"{}\" is not a number from 0 to 254", printable(text.substr(slash + 1)));
  if (device_port.value_or(*number) != *number) fail("-C and -P name two ports");
  device_port = static_cast<uint8_t>(*number);
}

}  // namespace pmad

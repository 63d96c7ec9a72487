#include "harness/module_memory.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace lab {

ModuleMemory::ModuleMemory(Layout layout) : is_cmis_(layout == Layout::cmis) {
  bytes.resize(size_t{128} * (is_cmis_ ? 19 : 5));
  for (const size_t offset : {0, 128}) put(0, offset, is_cmis_ ? "\x19" : "\x11");
  put(0, 1, std::string(1, is_cmis_ ? 0x50 : 0x08));
  put(0, is_cmis_ ? 129 : 148, fmt::format("{:16}", "ACME OPTICS"));
  put(0, is_cmis_ ? 148 : 168, fmt::format("{:16}", is_cmis_ ? "AO-400G-DR4" : "AO-100G-SR4"));
  put(0, is_cmis_ ? 166 : 196, fmt::format("{:16}", "AO2419X00731"));
  put(0, is_cmis_ ? 203 : 130, "\x0c");
  put_words(0, is_cmis_ ? 16 : 26, {33'000});
  const size_t limits = is_cmis_ ? 2 : 3;
  put_words(limits, 128, {75 * 256, -5 * 256, 70 * 256, 0});
  put_words(limits, is_cmis_ ? 136 : 144, {36'300, 29'700, 34'650, 31'350});
  for (const size_t power : {176, 192}) put_words(limits, power, {30'000, 1000, 25'000, 2000});
  put_words(is_cmis_ ? 17 : 0, is_cmis_ ? 154 : 50, {10'000, 10'000, 10'000, 10'000});
  for (size_t lane = 0; lane < 4; ++lane) set_rx_milliwatts(lane, 0.8);
  if (is_cmis_) {
    put(0, 85, "\x02");
    put(0, 212, "\x06");
    put(1, 151, "\x10");
    put(1, 159, "\x03\x07");
  } else {
    put(0, 220, "\x0c");
  }
  set_celsius(41.5);
  seal();
}

ModuleMemory& ModuleMemory::set_celsius(double celsius) {
  put_words(0, is_cmis_ ? 14 : 22, {static_cast<int>(celsius * 256)});
  return *this;
}

ModuleMemory& ModuleMemory::set_rx_milliwatts(size_t lane, double milliwatts) {
  put_words(is_cmis_ ? 17 : 0, (is_cmis_ ? 186 : 34) + (2 * lane),
            {static_cast<int>(std::lround(milliwatts * 1e4))});
  return *this;
}

ModuleMemory& ModuleMemory::make_copper() {
  put(0, 2, is_cmis_ ? "\x80" : "\x04");
  put(0, is_cmis_ ? 212 : 147, is_cmis_ ? "\x0a" : "\xa0");
  put(0, is_cmis_ ? 202 : 146, is_cmis_ ? "\x14" : "\x02");
  put(0, is_cmis_ ? 203 : 130, "#");
  bytes.resize(256);
  seal();
  return *this;
}

void ModuleMemory::put(size_t page, size_t offset, std::string_view text) {
  bytes.replace((page * 128) + offset, text.size(), text);
}

void ModuleMemory::put_words(size_t page, size_t offset, const std::vector<int>& words) {
  std::string text;
  for (const int word : words) text += {static_cast<char>(word >> 8), static_cast<char>(word)};
  put(page, offset, text);
}

void ModuleMemory::seal() {
  const auto checksum = bytes.begin() + (is_cmis_ ? 222 : 191);
  *checksum = static_cast<char>(std::accumulate(bytes.begin() + 128, checksum, 0));
}

}  // namespace lab

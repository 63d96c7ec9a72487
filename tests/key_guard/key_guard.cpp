// Preloaded into a program that runs on ibsim, which checks no keys. It drops each SMP and PerfMgt request
// that lacks its port's key, as at protection level 2, and adds a line to the file "violations".
//
// The file "locks" has these lines, with decimal numbers:
//   local GUID    cable GUID PORT GUID    lid LID GUID    keys GUID M_KEY PM_KEY
#include <dlfcn.h>
#include <infiniband/umad.h>
#include <sys/stat.h>

#include <cstring>
#include <fstream>
#include <map>
#include <string>
#include <utility>

namespace {

struct Locks {
  uint64_t local = 0;
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> cables;
  std::map<uint64_t, uint64_t> lids, m_keys, pm_keys;
};

Locks read_locks() {
  Locks locks;
  std::ifstream file("locks");
  uint64_t first = 0;
  uint64_t port = 0;
  for (std::string kind; file >> kind >> first;) {
    if (kind == "local") locks.local = first;
    if (kind == "cable" && file >> port) file >> locks.cables[{first, port}];
    if (kind == "lid") file >> locks.lids[first];
    if (kind == "keys") file >> locks.m_keys[first] >> locks.pm_keys[first];
  }
  return locks;
}

// A test may change the keys under a running sweep.
Locks& current_locks() {
  static Locks locks;
  static std::pair<ino_t, int64_t> version;
  struct stat file{};
  const bool is_there = stat("locks", &file) == 0;
  const decltype(version) now{file.st_ino, file.st_ctim.tv_nsec};
  if (is_there && std::exchange(version, now) != now) locks = read_locks();
  return locks;
}

bool is_let_in(const uint8_t* mad, uint16_t lid) {
  const bool is_directed = mad[1] == 0x81;
  const bool is_perf_mgt = mad[1] == 0x04;
  if (!is_directed && !is_perf_mgt && mad[1] != 0x01) return true;

  Locks& locks = current_locks();
  uint64_t guid = is_directed ? locks.local : locks.lids[lid];
  for (int hop = 1; is_directed && hop <= mad[7]; ++hop) guid = locks.cables[{guid, mad[128 + hop]}];
  uint64_t sent = 0;
  std::memcpy(&sent, mad + 24, sizeof sent);
  sent = be64toh(sent);
  const uint64_t wanted = (is_perf_mgt ? locks.pm_keys : locks.m_keys)[guid];
  if (sent != wanted) {
    std::ofstream("violations", std::ios::app)
        << (is_perf_mgt ? "PM " : "M ") << guid << " got " << sent << '\n';
  }
  return wanted == 0 || sent == wanted;
}

}  // namespace

extern "C" int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
  static const auto send = reinterpret_cast<decltype(&umad_send)>(dlsym(RTLD_NEXT, "umad_send"));
  if (!is_let_in(static_cast<uint8_t*>(umad) + umad_size(), be16toh(umad_get_mad_addr(umad)->lid))) return 0;
  return send(portid, agentid, umad, length, timeout_ms, retries);
}

#include <gmock/gmock.h>

#include <filesystem>

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  // They install packages, add links and start a subnet manager.
  if (std::error_code ignored; !std::filesystem::exists("/proc/softib", ignored)) {
    std::fputs("The scenarios run only in the lab: tests/in-lab build -- scenarios\n", stderr);
    return 2;
  }
  return RUN_ALL_TESTS();
}

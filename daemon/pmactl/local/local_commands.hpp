// The subcommands about this host's daemon.
#pragma once

#include <string>

#include "commands.hpp"

namespace pmad {

struct StatusOptions : SocketOptions {
  bool json = false;
};
int status_command(const StatusOptions& options);

int reload_command(const SocketOptions& options);

struct DoctorOptions : SocketOptions, TargetOptions {
  bool json = false;
  std::string vs_key_file;
};
int doctor_command(const DoctorOptions& options);
int remote_doctor_command(const DoctorOptions& options);

}  // namespace pmad

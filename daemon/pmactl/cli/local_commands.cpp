#include "cli/flags.hpp"

namespace pmad {

void add_local_commands(CLI::App& app, Options& options, Run& chosen) {
  add_json(add_command(app, chosen, "status", "Show what the daemon is doing",
                       [&] { return status_command(options); }),
           options);
  add_command(app, chosen, "reload", "Make the daemon read its configuration again",
              [&] { return reload_command(options); });

  CLI::App& doctor =
      add_command(app, chosen, "doctor", "Find who answers PerfMgt on each port, and what to mend",
                  [&] { return doctor_command(options); });
  add_local_port(doctor, options);
  add_json(doctor, options);
}

}  // namespace pmad

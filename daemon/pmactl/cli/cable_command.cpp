#include "cli/cable_command.hpp"

namespace pmad {

void add_cable_command(CLI::App& app, Options& options, Run& chosen) {
  CLI::App& cable =
      add_command(app, chosen, "cable", "Show a cable's serial number, optics and bit error rates",
                  [&options] { return cable_command(options); });
  add_target_name(cable, options);
  add_number<uint8_t>(cable, "PORT", options.port, 1, 254, "Its port number, which a switch needs");
  add_seconds(cable, "-i,--interval", options.interval_s,
              "Read twice, and give the rates of the time between");
  add_local_port(cable, options);
  add_route(cable, options);
  cable.remove_option(cable.get_option("--qp"));
  add_json(cable, options);
  cable.footer("Examples:\n  pmactl cable\n  pmactl cable leaf-7 12\n  pmactl cable -i 600 --json node042");

  CLI::App* sweep = app.get_subcommand("sweep");
  sweep->add_flag("--phy", options.phy, "Also judge every cable's bit error rates and optics")
      ->excludes("--hosts");
  sweep->add_flag("--no-phy", options.no_phy, "Ask no device for its physical layer, even for a faulty cable")
      ->excludes("--phy");
  for (CLI::App* command : {&cable, sweep, app.get_subcommand("doctor")})
    add_file(*command, "--vs-keys", options.vs_key_file,
             "The VS keys (default: the subnet manager's guid2vskey)");
}

}  // namespace pmad

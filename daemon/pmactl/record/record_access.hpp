// What the subcommands that read the record have in common.
#pragma once

#include <functional>

#include "record/record_commands.hpp"
#include "store/record_reader.hpp"

namespace pmad {

std::string record_file(const RecordFlags& flags);
// Passes on what `read` returns. A problem with the file is thrown with its name.
int with_record(const RecordFlags& flags, const std::function<int(RecordedFabric&)>& read);

// From the value of a flag such as --since. A span counts back from `now`.
WallTime moment_from(std::string_view flag, const std::string& text, WallTime now);
Thresholds record_thresholds(const Options& options);

// The ports of a node or a host, by its name, LID or node GUID. A switch gives one, unless `number` picks it.
// Throws if there is none.
std::vector<const FabricPort*> ports_called(const Ports& ports, const NodeNames& names,
                                            const std::string& name, std::optional<uint8_t> number = {});

}  // namespace pmad

// A snapshot as a file. pmad-files(5) describes the format.
#pragma once

#include <string>
#include <string_view>

#include "format/prometheus.hpp"
#include "model/snapshot.hpp"

namespace pmad {

inline constexpr size_t kMaxSavedSweepSize = size_t{512} << 20;

void write_saved_sweep(const FabricSnapshot& snapshot, const TextSink& sink);

// Whether the text begins like a saved sweep, of any version.
bool is_saved_sweep(std::string_view text);

// Its monotonic times are put on the clock of `now`. Throws, naming the file and the cause.
FabricSnapshot parse_saved_sweep(std::string_view text, const std::string& file_name, Instant now);

}  // namespace pmad

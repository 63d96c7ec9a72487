// Takes a record from version 1 to version 2.
#pragma once

#include <cstdint>

#include "store/sqlite.hpp"

namespace pmad {

enum class UpgradeInto : uint8_t {
  file,
  memory,  // for a reader: temporary tables hide the file's, and the file stays as it is
};

// Call it within a transaction.
void upgrade_record_1(Database& database, UpgradeInto into);

}  // namespace pmad

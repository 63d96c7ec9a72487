#pragma once

#include "model/snapshot.hpp"

namespace pmad {

// A copy with made-up names, GUIDs, addresses and serial numbers. They keep their order, and names keep what
// they have in common, so the copy has the same findings.
FabricSnapshot anonymized(FabricSnapshot snapshot);

}  // namespace pmad

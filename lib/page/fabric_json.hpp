// The lists of a page's nodes, ports and cables, as page/data.js describes them.
#pragma once

#include "format/prometheus.hpp"
#include "page/fabric_index.hpp"
#include "page/page_data.hpp"

namespace pmad {

// Each writes fields of the page's data, with a comma before each. Repeated values go into `values`.
void write_page_nodes(const Report& report, const FabricIndex& index, const TextSink& sink);
void write_page_ports(const Report& report, const FabricIndex& index, ValueTable& values,
                      const TextSink& sink);
void write_page_cables(const Report& report, const FabricIndex& index, ValueTable& values,
                       const TextSink& sink);

}  // namespace pmad

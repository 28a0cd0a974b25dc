#pragma once

#include "gc/kit/collector.h"

namespace winnow::gc {

// The collector of a plug-in that `load_plugin` has accepted.
const CollectorType& plugin_collector_type(std::string_view path);

// Each CollectorType offers itself. True if it belongs to the plug-in that is being loaded.
bool claim_for_plugin(const CollectorType& type);

}  // namespace winnow::gc

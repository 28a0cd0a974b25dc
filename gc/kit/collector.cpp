#include "gc/kit/collector.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "gc/api/plugin.h"
#include "gc/plugin/loader.h"
#include "support/check.h"
#include "support/options.h"

namespace winnow::gc {
namespace {

Option<std::string> gc_option{"GC", "scavenge", "The collector, or the path of a plug-in; -XX:GC=help lists them"};

std::vector<const CollectorType*>& types() {
  static std::vector<const CollectorType*> all;
  return all;
}

}  // namespace

CollectorType::CollectorType(std::string_view name, std::string_view summary, Factory factory)
    : name(name), summary(summary), factory(factory) {
  if (claim_for_plugin(*this)) return;
  types().insert(std::ranges::upper_bound(types(), name, {}, &CollectorType::name), this);
}

const CollectorType& chosen_collector_type() {
  if (is_plugin_path(*gc_option)) {
    if (const std::string error = load_plugin(*gc_option); !error.empty()) exit_with_error(error);
    return plugin_collector_type(*gc_option);
  }
  std::string list;
  for (const CollectorType* type : types()) {
    if (type->name == *gc_option) return *type;
    list += fmt::format("\n  {:<17}{}", type->name, type->summary);
  }
  if (*gc_option != "help") gc_option.reject("there is no such collector. The collectors are:" + list);
  fmt::print("Collectors, for -XX:GC=NAME:{}\n", list);
  std::fflush(stdout);
  std::_Exit(0);
}

}  // namespace winnow::gc

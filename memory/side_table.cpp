#include "memory/side_table.h"

#include "support/check.h"

namespace winnow {

Reservation reserve_side_table(size_t bytes) {
  Reservation memory = Reservation::anywhere(bytes);
  if (memory.span().empty()) {
    exit_with_error(fmt::format("Could not reserve enough space for a {}KB table of the collector", bytes / kKiB));
  }
  return memory;
}

}  // namespace winnow

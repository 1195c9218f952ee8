// Fails to link if a row of the table escaped the checks of decoders.h.
#include ENTRY_POINT_TABLE_HEADER
#include "intercept/runtime/entry_point_table.h"

#define DECLARE(symbol, ...) extern "C" void checked_##symbol();
HIPCHECK_ENTRY_POINTS(DECLARE)

int main() {
#define CALL(symbol, ...) checked_##symbol();
  HIPCHECK_ENTRY_POINTS(CALL)
}

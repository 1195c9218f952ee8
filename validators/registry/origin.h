#pragma once

#include "report/log/records.h"

namespace hipcheck {

// Which call did something, and from where.
struct Origin {
  ApiId api = 0;
  StackId stack = 0;
};

}  // namespace hipcheck

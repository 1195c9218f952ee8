// Rewrites the generated pages under the current folder, which is the repository's root.
#include "base/files.h"
#include "report/manual/reference.h"

int main() {
  for (const auto& [path, text] : hipcheck::reference_pages()) hipcheck::write_file(path, text);
}

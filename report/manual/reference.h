// The pages in docs/reference that are made from the tables of rules and options.
#pragma once
#include <string>
#include <vector>

namespace hipcheck {

struct ReferencePage {
  std::string path;  // in the repository
  std::string text;
};

std::vector<ReferencePage> reference_pages();

}  // namespace hipcheck

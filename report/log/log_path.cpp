#include "report/log/log_path.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/files.h"
#include "base/text.h"

namespace hipcheck {
namespace {

std::string_view variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? value : "";
}

// SLURM_PROCID comes late in the list: under mpirun in a batch job, all ranks inherit one value.
int32_t mpi_rank() {
  for (const char* name :
       {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "PALS_RANKID",
        "RANK", "FLUX_TASK_RANK", "SLURM_PROCID", "MPI_RANK", "MPI_RANKID"}) {
    const auto rank = whole_number(variable(name));
    if (rank && *rank <= INT32_MAX) return static_cast<int32_t>(*rank);
  }
  return -1;
}

void create_parent_folders(const std::string& path) {
  for (size_t slash = path.find('/', 1); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    mkdir(path.substr(0, slash).c_str(), 0777);
  }
}

}  // namespace

ProcessIdentity ProcessIdentity::of_this_process() {
  utsname system{};
  uname(&system);
  return {getpid(), mpi_rank(), system.nodename};
}

std::string expand_log_path(std::string_view pattern, const ProcessIdentity& process) {
  std::string path;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const std::string_view rest = pattern.substr(i);
    if (rest[0] != '%') {
      path += rest[0];
      continue;
    }
    ++i;
    if (rest.starts_with("%%")) {
      path += '%';
    } else if (rest.starts_with("%p")) {
      path += std::to_string(process.pid);
    } else if (rest.starts_with("%r")) {
      path += std::to_string(std::max(process.rank, 0));
    } else if (rest.starts_with("%h")) {
      path += process.host;
    } else if (const size_t end = rest.find('}');
               rest.starts_with("%q{") && end != std::string_view::npos) {
      path += variable(std::string(rest.substr(3, end - 3)));
      i += end - 1;
    } else {
      throw InputError(fmt::format("bad '{}' in log_path: expected %p, %r, %h, %q{{VAR}} or %%",
                                   rest.substr(0, 2)));
    }
  }
  return path;
}

std::string anchored_log_path(std::string_view pattern) {
  if (pattern.empty() || expand_log_path(pattern, {}).starts_with('/')) return std::string(pattern);
  return fmt::format("{}/{}", replaced(current_directory(), "%", "%%"), pattern);
}

std::string create_log_file(std::string path, const ProcessIdentity& process) {
  if (!path.ends_with('/') && is_directory(path)) path += '/';
  if (path.ends_with('/')) path += fmt::format("hipcheck.{}.{}", process.host, process.pid);
  std::string name = path;
  bool made_folders = false;
  for (unsigned taken = 0; !Descriptor(name, O_WRONLY | O_CREAT | O_EXCL);) {
    if (errno == EEXIST) {
      name = fmt::format("{}.{}", path, process.pid);
      if (taken++ > 0) name += fmt::format(".{}", taken);
    } else if (errno == ENOENT && !std::exchange(made_folders, true)) {
      create_parent_folders(path);
    } else {
      throw InputError(std::strerror(errno));
    }
  }
  return name;
}

}  // namespace hipcheck

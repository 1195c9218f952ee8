// Receives the notices that checked processes send to the launcher (report/live/launchers.h).
#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/files.h"
#include "report/live/launchers.h"
#include "report/postmortem/baseline.h"

namespace hipcheck {

class Inbox {
 public:
  // Throws InputError.
  Inbox(const std::string& folder, const Baseline& baseline);

  const LauncherAddress& address() const { return address_; }
  int fd() const { return socket_.fd(); }

  // Handles the waiting notices without blocking.
  void serve();
  // Handles the waiting notices and accepts no more.
  void close();

  size_t runs() const { return runs_; }
  // One line for each distinct error that is in no baseline.
  const std::vector<std::string>& new_errors() const { return new_errors_; }

 private:
  // A set of errors, deduplicated by the same identities that a merged report uses.
  class DistinctErrors {
   public:
    bool contains(const Notice& error) const;
    void add(const Notice& error);

   private:
    std::unordered_set<uint64_t> hashes_;
  };

  bool is_known(const Notice& error);

  Descriptor socket_;
  LauncherAddress address_;
  std::multiset<std::string> unused_fingerprints_;  // each matches one finding only
  DistinctErrors known_;
  DistinctErrors new_;
  std::vector<std::string> new_errors_;
  size_t runs_ = 0;
};

}  // namespace hipcheck

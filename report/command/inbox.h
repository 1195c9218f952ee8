// The launcher's end of the notices in report/live/launchers.h.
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

  // Handles the notices that are waiting, and returns.
  void serve();
  // The same, after which processes that are still running are no longer heard.
  void close();

  size_t runs() const { return runs_; }
  // One line for each distinct error that no baseline knows.
  const std::vector<std::string>& new_errors() const { return new_errors_; }

 private:
  // Tells errors apart as a report merges them.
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
  std::multiset<std::string> unused_fingerprints_;  // each stands for one finding
  DistinctErrors known_;
  DistinctErrors new_;
  std::vector<std::string> new_errors_;
  size_t runs_ = 0;
};

}  // namespace hipcheck

// How a checked process and the launchers above it talk.
//
// A launcher learns of each process in two independent ways, so that no error is missed if one
// fails: a link to its log in the launcher's folder, and notices on a socket that needs no file.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <string>
#include <vector>

#include "report/findings/resolved.h"

namespace hipcheck {

// One line for each launcher, outermost first.
inline constexpr const char* kLaunchersVariable = "HIPCHECK_LAUNCHERS";

struct LauncherAddress {
  uint64_t socket_name;
  uint64_t secret;  // any user can see the socket's name, but not this
  bool has_baseline;
  std::string folder;

  std::string line() const;
  sockaddr_un socket_address() const;
};

// Lines that are not addresses are left out.
std::vector<LauncherAddress> parse_launchers(std::string_view lines);

// One datagram.
struct Notice {
  enum class Type : uint64_t {
    kRunBegan,
    kIsErrorKnown,  // answered with one bool
    kNewError,
  };

  Type type;
  uint64_t secret;
  // Two errors are the same if either hash matches. A source_hash of 0 matches nothing.
  uint64_t code_hash;
  uint64_t source_hash;
  std::array<char, 24> fingerprint;
  std::array<char, 1024> brief;
};

// The functions below run in the checked process.

void tell_launchers_of_run();

// Returns the number of the launcher whose baseline has this error (see EventRecord::known_to). If
// none has it, or none answers, reports it to all of them as new and returns 0.
uint8_t submit_error_to_launchers(const EventRecord& event, const ResolvedFinding& finding,
                                  std::string_view brief);

}  // namespace hipcheck

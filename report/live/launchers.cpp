#include "report/live/launchers.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "report/findings/identity.h"
#include "report/live/settings.h"
#include "report/log/store.h"

namespace hipcheck {
namespace {

// Returns the launcher's answer; false if there is none.
bool send_notice(const LauncherAddress& launcher, Notice notice) {
  constexpr timeval kPatience{.tv_sec = 30};
  const Descriptor link(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const sockaddr_un address = launcher.socket_address();
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  notice.secret = launcher.secret;
  for (const int limit : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    setsockopt(link.fd(), SOL_SOCKET, limit, &kPatience, sizeof kPatience);
  }
  // Autobind: the kernel chooses a name for this socket, so that the launcher can reply.
  bool answer = false;
  if (bind(link.fd(), generic, sizeof address.sun_family) == 0 &&
      connect(link.fd(), generic, sizeof address) == 0 &&
      TEMP_FAILURE_RETRY(send(link.fd(), &notice, sizeof notice, MSG_NOSIGNAL)) > 0 &&
      notice.type == Notice::Type::kIsErrorKnown) {
    TEMP_FAILURE_RETRY(recv(link.fd(), &answer, sizeof answer, 0));
  }
  return answer;
}

}  // namespace

std::string LauncherAddress::line() const {
  return fmt::format("{:x} {:x} {:d} {}\n", socket_name, secret, has_baseline, folder);
}

// In the abstract namespace: the name starts with a zero byte.
sockaddr_un LauncherAddress::socket_address() const {
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to(address.sun_path + 1, "hipcheck-{:x}", socket_name);
  return address;
}

std::vector<LauncherAddress> parse_launchers(std::string_view lines) {
  std::vector<LauncherAddress> launchers;
  for (const std::string_view line : split(lines, '\n')) {
    const std::vector<std::string_view> fields = split(line, ' ');
    if (fields.size() < 4) continue;
    launchers.push_back({whole_number(fields[0], 16).value_or(0),
                         whole_number(fields[1], 16).value_or(0), fields[2] == "1",
                         std::string(fields[3].begin(), line.end())});
  }
  return launchers;
}

void tell_launchers_of_run() {
  for (const LauncherAddress& launcher : launchers()) {
    send_notice(launcher, {Notice::Type::kRunBegan});
  }
}

uint8_t submit_error_to_launchers(const EventRecord& event, const ResolvedFinding& finding,
                                  std::string_view brief) {
  const std::hash<std::string> hash;
  const std::string source = source_identity(finding);
  Notice notice{.type = Notice::Type::kIsErrorKnown,
                .code_hash = hash(code_identity(event, view_of_own_log())),
                .source_hash = source.empty() ? 0 : hash(source)};
  fingerprint(finding).copy(notice.fingerprint.data(), notice.fingerprint.size() - 1);
  brief.copy(notice.brief.data(), notice.brief.size() - 1);

  uint8_t number = 0;
  for (const LauncherAddress& launcher : launchers()) {
    ++number;
    if (launcher.has_baseline && send_notice(launcher, notice)) return number;
  }
  notice.type = Notice::Type::kNewError;
  for (const LauncherAddress& launcher : launchers()) send_notice(launcher, notice);
  return 0;
}

}  // namespace hipcheck

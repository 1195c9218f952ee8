#include "report/command/inbox.h"

#include <fmt/core.h>

#include <cstring>
#include <random>

#include "base/text.h"

namespace hipcheck {
namespace {

uint64_t random_word() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

template <size_t kSize>
std::string text_in(const std::array<char, kSize>& field) {
  return {field.data(), strnlen(field.data(), kSize)};
}

}  // namespace

bool Inbox::DistinctErrors::contains(const Notice& error) const {
  return hashes_.contains(error.code_hash) || hashes_.contains(error.source_hash);
}

void Inbox::DistinctErrors::add(const Notice& error) {
  hashes_.insert(error.code_hash);
  if (error.source_hash != 0) hashes_.insert(error.source_hash);
}

Inbox::Inbox(const std::string& folder, const Baseline& baseline)
    : socket_(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)),
      address_{random_word(), random_word(), !baseline.empty(), folder} {
  const sockaddr_un name = address_.socket_address();
  if (!socket_ || bind(fd(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0) {
    throw InputError(fmt::format("cannot open a local socket: {}", std::strerror(errno)));
  }
  for (const KnownFinding& known : baseline) unused_fingerprints_.insert(known.fingerprint);
}

bool Inbox::is_known(const Notice& error) {
  if (!known_.contains(error) && !unused_fingerprints_.extract(text_in(error.fingerprint))) {
    return false;
  }
  known_.add(error);
  return true;
}

void Inbox::serve() {
  while (true) {
    Notice notice{};
    sockaddr_un sender{};
    socklen_t sender_size = sizeof sender;
    auto* generic = reinterpret_cast<sockaddr*>(&sender);
    if (recvfrom(fd(), &notice, sizeof notice, 0, generic, &sender_size) <= 0) return;
    if (notice.secret != address_.secret) continue;
    if (notice.type == Notice::Type::kRunBegan) {
      ++runs_;
    } else if (notice.type == Notice::Type::kIsErrorKnown) {
      const bool answer = is_known(notice);
      sendto(fd(), &answer, sizeof answer, 0, generic, sender_size);
    } else {
      if (!new_.contains(notice)) new_errors_.push_back(printable(text_in(notice.brief)));
      new_.add(notice);
    }
  }
}

void Inbox::close() {
  shutdown(fd(), SHUT_RD);
  serve();
}

}  // namespace hipcheck

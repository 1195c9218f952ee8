#include "validators/code/formats/compressed_bundle.h"

#include <dlfcn.h>

#include <string>

#include "base/byte_reader.h"
#include "base/process/private_library.h"

namespace hipcheck {
namespace {

constexpr std::string_view kMagic = "CCOB";
enum class Method : uint16_t { kZlib, kZstd };

// Closed after use: while it is open, a program's dlopen of the same name gets this copy.
class BorrowedLibrary {
 public:
  explicit BorrowedLibrary(const char* name) : handle_(open_private_library(name, RTLD_LAZY)) {
    if (!handle_) throw MalformedInput(dlerror());
  }
  BorrowedLibrary(const BorrowedLibrary&) = delete;
  BorrowedLibrary& operator=(const BorrowedLibrary&) = delete;
  ~BorrowedLibrary() { dlclose(handle_); }

  template <class Result, class... Args>
  Result call(const char* name, Args... args) const {
    void* function = private_symbol(handle_, name);
    if (!function) throw MalformedInput(std::string(name) + " is missing");
    return reinterpret_cast<Result (*)(Args...)>(function)(args...);
  }

 private:
  void* handle_;
};

bool expand_zlib(std::string_view packed, const ExpandedBundle& out) {
  unsigned long written = out.size;
  const int status =
      BorrowedLibrary("libz.so.1")
          .call<int>("uncompress", out.bytes.get(), &written, packed.data(), packed.size());
  return status == 0 && written == out.size;
}

// zstd's error codes are sizes near 2^64.
bool expand_zstd(std::string_view packed, const ExpandedBundle& out) {
  const BorrowedLibrary zstd("libzstd.so.1");
  const auto frame =
      zstd.call<size_t>("ZSTD_findFrameCompressedSize", packed.data(), packed.size());
  if (frame > packed.size()) return false;
  packed = packed.substr(0, frame);
  return zstd.call<size_t>("ZSTD_decompress", out.bytes.get(), out.size, packed.data(),
                           packed.size()) == out.size;
}

}  // namespace

bool is_compressed_bundle(std::string_view image) { return image.starts_with(kMagic); }

ExpandedBundle expand_bundle(std::string_view image) {
  ByteReader header(image, kMagic.size());
  const auto version = header.read<uint16_t>();
  const auto method = header.read<Method>();
  if (version < 1 || version > 3 || method > Method::kZstd) {
    throw MalformedInput("it is compressed in an unknown way");
  }
  const auto read_size = [&] {
    return version == 3 ? header.read<uint64_t>() : header.read<uint32_t>();
  };
  const uint64_t total = version == 1 ? image.size() : read_size();
  const uint64_t size = read_size();
  header.read<uint64_t>();  // a hash
  const std::string_view packed =
      ByteReader(ByteReader(image).take(total), image.size() - header.rest().size()).rest();
  if (size > kMaxExpandedBytes || size / kMaxExpansion > packed.size()) {
    throw MalformedInput("it expands to more than 4 GiB or 2,048 times its size");
  }

  ExpandedBundle expanded{std::make_unique_for_overwrite<char[]>(size), size};
  if (!(method == Method::kZlib ? expand_zlib : expand_zstd)(packed, expanded)) {
    throw MalformedInput("its compressed data is damaged");
  }
  return expanded;
}

}  // namespace hipcheck

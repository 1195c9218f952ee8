#include <dlfcn.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/unit/kernels/made_code_objects.h"
#include "validators/code/formats/kernel_metadata.h"
#include "validators/code/formats/message_pack.h"
#include "validators/code/formats/metadata_notes.h"
#include "validators/code/formats/signature.h"

namespace hipcheck {
namespace {

using namespace made;
using namespace std::string_literals;

std::string sample_document() {
  return document(
      {kernel("scale", {argument("global_buffer", 0, 8, {{".name", text("out")}}),
                        argument("global_buffer", 8, 8, {{".access", text("read_only")}}),
                        argument("by_value", 16, 24), argument("hidden_global_offset_x", 40, 8)})});
}

enum Method : uint16_t { kZlib, kZstd };

std::string packed_with(Method method, const std::string& plain) {
  std::string packed(plain.size() + 1024, '\0');
  size_t size = packed.size();
  void* library = dlopen(method == kZlib ? "libz.so.1" : "libzstd.so.1", RTLD_LAZY);
  if (method == kZlib) {
    using Compress = int (*)(char*, size_t*, const char*, size_t);
    reinterpret_cast<Compress>(dlsym(library, "compress"))(packed.data(), &size, plain.data(),
                                                           plain.size());
  } else {
    using Compress = size_t (*)(char*, size_t, const char*, size_t, int);
    size = reinterpret_cast<Compress>(dlsym(library, "ZSTD_compress"))(
        packed.data(), size, plain.data(), plain.size(), 3);
  }
  dlclose(library);
  return packed.substr(0, size);
}

std::string compressed(uint16_t version, Method method, const std::string& plain) {
  const std::string packed = packed_with(method, plain);
  const auto size = [&](uint64_t value) { return raw(value).substr(0, version == 3 ? 8 : 4); };
  const std::string total = version == 1 ? "" : size(8 + 8 * version + packed.size());
  return "CCOB" + raw(version) + raw(method) + total + size(plain.size()) + "checksum" + packed;
}

std::string refusal(const std::string& image) {
  try {
    KernelMetadata(find_metadata_notes(image).documents).layout_of("scale");
  } catch (const MalformedInput& error) {
    return error.what();
  }
  return "";
}

TEST(KernelMetadata, DecodesExplicitArgumentsAndLimits) {
  const std::string documents = sample_document();
  const KernelMetadata metadata(documents);
  const KernelLayout expected{
      {{0, 8, true, false, "out"}, {8, 8, true, true}, {16, 24, false, false}}, 256, 512};
  EXPECT_EQ(metadata.layout_of("scale"), expected);
  EXPECT_FALSE(metadata.layout_of("other"));
}

TEST(KernelMetadata, FindsTheKernelsOfEveryNote) {
  const MetadataNotes notes =
      find_metadata_notes(elf({document({kernel("a", {})}), document({kernel("bc", {})})}));
  EXPECT_EQ(KernelMetadata(notes.documents).names().size(), 2);
}

TEST(MetadataNotes, ReadsEveryContainerWhateverFollowsIt) {
  const std::string plain = bundle({"", elf({sample_document()})});
  std::vector<std::string> images = {elf({sample_document()}), plain};
  for (const uint16_t version : {1, 2, 3}) {
    for (const Method method : {kZlib, kZstd}) images.push_back(compressed(version, method, plain));
  }
  for (const std::string& image : images) {
    EXPECT_EQ(find_metadata_notes(image).documents, sample_document());
    EXPECT_EQ(find_metadata_notes(image + "what follows").documents, sample_document());
  }
}

TEST(MetadataNotes, LeavesNoDecompressorLoaded) {
  find_metadata_notes(compressed(2, kZstd, elf({sample_document()})));
  EXPECT_EQ(dlopen("libzstd.so.1", RTLD_LAZY | RTLD_NOLOAD), nullptr);
}

TEST(MetadataNotes, KnowsWhenOtherTargetsMayDiffer) {
  const std::string target = elf({sample_document()});
  EXPECT_FALSE(find_metadata_notes(bundle({"", "SPIR-V", target})).has_other_targets);
  EXPECT_TRUE(find_metadata_notes(bundle({"", target, target})).has_other_targets);
}

TEST(MetadataNotes, RefusalsNameTheCause) {
  const std::string image = elf({sample_document()});
  EXPECT_EQ(refusal(""), "it is neither an offload bundle nor an AMD GPU ELF file");
  EXPECT_EQ(refusal(image.substr(0, image.size() - 9)), "it is cut short");
  EXPECT_EQ(refusal(elf({})), "it has no metadata of version 3 or later");
  EXPECT_EQ(refusal(bundle({"", "SPIR-V"})), "it holds no compiled GPU code");
  EXPECT_EQ(refusal(compressed(4, kZlib, image)), "it is compressed in an unknown way");
  EXPECT_EQ(refusal(compressed(1, kZlib, image).substr(0, 40)), "its compressed data is damaged");
  EXPECT_EQ(refusal(compressed(3, kZstd, std::string(1 << 22, '\0'))),
            "it expands to more than 4 GiB or 2,048 times its size");
  EXPECT_EQ(refusal(elf({document({kernel("scale", {argument("by_value", ~0U, 8)})})})),
            "a kernel has more than 65,536 arguments or 1 MiB of them");
}

TEST(MetadataNotes, DamagedImagesAreReadOrRefused) {
  const std::string image = bundle({"", elf({sample_document()})});
  std::mt19937 random(1);
  int refused = 0;
  constexpr int kRounds = 3000;
  for (int round = 0; round < kRounds; ++round) {
    std::string damaged = image;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    refused += !refusal(damaged).empty();
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, kRounds);
}

TEST(MessagePack, SkipsEveryTypeExactly) {
  const std::string one = "\0\0\0\1"s;
  for (const std::string& value : {"\x7f"s,
                                   "\xe0"s,
                                   "\xc0"s,
                                   "\xc3"s,
                                   "\xa2no"s,
                                   "\x92\1\2"s,
                                   "\x81\1\x90"s,
                                   "\xc4\1x"s,
                                   "\xc5\0\1x"s,
                                   "\xc6" + one + "x",
                                   "\xc7\1tx"s,
                                   "\xc9" + one + "tx",
                                   "\xca" + one,
                                   "\xcb" + one + one,
                                   "\xcc\1"s,
                                   "\xcf" + one + one,
                                   "\xd0\1"s,
                                   "\xd3" + one + one,
                                   "\xd4tx"s,
                                   "\xd8t" + std::string(16, 'x'),
                                   "\xd9\1x"s,
                                   "\xda\0\1x"s,
                                   "\xdc\0\1\1"s,
                                   "\xde\0\1\1\1"s,
                                   std::string(100000, '\x91') + '\1'}) {
    const std::string bytes = value + '\x2a';
    MessagePackCursor cursor(bytes);
    cursor.skip();
    EXPECT_EQ(cursor.number(), 42);
    EXPECT_TRUE(cursor.rest().empty());
  }
}

TEST(Signature, SplitsOnlyTheOutermostList) {
  using Types = std::vector<std::string_view>;
  EXPECT_EQ(parameter_types("void k<int, 2>(float const*, Pair<int, void (*)(int, int)>, int)"),
            (Types{"float const*", "Pair<int, void (*)(int, int)>", "int"}));
  EXPECT_EQ(parameter_types("(anonymous namespace)::k(main::{lambda(int, int)#1})"),
            Types{"main::{lambda(int, int)#1}"});
  for (const char* name : {"k()", "plain_c_name", "k(a<b)", ")", ""}) {
    EXPECT_EQ(parameter_types(name), Types{}) << name;
  }
}

TEST(Signature, OnlyAConstPointeeIsReadOnly) {
  for (const char* type : {"float const*", "int const volatile*", "View const&", "float* const*",
                           "float const* restrict"}) {
    EXPECT_TRUE(points_to_const(type)) << type;
  }
  for (const char* type : {"float*", "float* const", "float const**", "Span<int const>*", "int"}) {
    EXPECT_FALSE(points_to_const(type)) << type;
  }
}

}  // namespace
}  // namespace hipcheck

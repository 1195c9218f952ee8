// Programs that depend on how the dynamic loader binds HIP's names.
#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

RUNTIME_SUITE(Linkage);

TEST_P(Linkage, AWeakReferenceIsNullIfTheRuntimeLacksTheFunction) {
  EXPECT_EQ(runtime().check({"linkage"}).out, runtime().major_version < 7 ? "1 0\n" : "1 1\n");
  EXPECT_EQ(runtime().check({"linkage_without_hip"}).out, "0 0\n");
}

TEST_P(Linkage, ALibraryThatBypassesHipcheckIsNamed) {
  const std::string plugin = runtime().program("liblinkage_plugin.so");
  const CheckedRun deep = runtime().check({"linkage", plugin, "deep"});
  EXPECT_EQ(deep.exit_code, 0) << deep.transcript();
  EXPECT_TRUE(contains(deep.err, "liblinkage_plugin.so")) << deep.transcript();
  const CheckedRun plain = runtime().check({"linkage", plugin});
  EXPECT_FALSE(contains(plain.err, "liblinkage_plugin.so")) << plain.transcript();
}

}  // namespace
}  // namespace hipcheck::test

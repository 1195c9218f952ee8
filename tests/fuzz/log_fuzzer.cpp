// Reads any bytes as a log, and renders what comes of them in every format.
#include <algorithm>
#include <memory>
#include <new>

#include "base/text.h"
#include "report/formats/explain.h"
#include "report/formats/formats.h"
#include "report/postmortem/log_file.h"
#include "report/symbols/libdw.h"

// Without it, no path that the fuzzer makes up is ever opened.
const hipcheck::Libdw* hipcheck::libdw() { return nullptr; }

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace hipcheck;
  static constexpr std::align_val_t kAlignment{alignof(BlockRecord)};
  const auto release = [](std::byte* bytes) { operator delete(bytes, kAlignment); };
  const std::unique_ptr<std::byte, decltype(release)> bytes(
      static_cast<std::byte*>(operator new(size, kAlignment)));
  std::copy_n(reinterpret_cast<const std::byte*>(data), size, bytes.get());
  try {
    const LogView log = parse_log({bytes.get(), size}, "input");
    ReportBuilder builder;
    builder.add(log, "first");
    builder.add(log, "second");
    Report report = builder.finish();
    Symboliser symboliser;
    report.processes[0].history = read_history(log, symboliser);
    const Presentation presentation{.show_notes = true};
    for (const auto format :
         {as_text, as_json, as_sarif, as_junit, as_html, as_suppressions, as_ctest_log}) {
      format(report, presentation);
    }
    explain_address(0x7f0000001000, log, symboliser, presentation.text);
  } catch (const InputError&) {
    return -1;  // refused, and not worth keeping
  }
  return 0;
}

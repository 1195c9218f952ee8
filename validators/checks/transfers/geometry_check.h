// The checks on one end of a transfer that need only its numbers.
#pragma once
#include <string>

#include "validators/context/check.h"
#include "validators/geometry/transfer.h"

namespace hipcheck {

// One end of a transfer in linear memory. `extent` is in bytes.
struct LinearEnd {
  const Transfer& transfer;
  const Endpoint& end;
  Extent extent;
  Layout layout;  // with zeros filled in

  LinearEnd(const Transfer& transfer, const Endpoint& end, Extent extent)
      : transfer(transfer),
        end(end),
        extent(extent),
        layout{end.layout.pitch ? end.layout.pitch : extent.width,
               // A slice is pitch x rows bytes, and packed if either is 0.
               end.layout.pitch && end.layout.slice_rows ? end.layout.slice_rows : extent.height} {}

  // Its span, or 0 if the numbers are impossible, which is reported.
  uint64_t check_layout(Check& check) const;
  // For what the runtime refuses though the transfer could be done.
  void explain_refusal(Check& check) const;
  // Adds the arithmetic of the span, and the allocation's own pitch if that is another.
  void explain_span(Finding& finding) const;

 private:
  std::string width_text() const;
  void report_layout(Check& check, Rule rule, Severity severity,
                     FunctionRef<std::string()> message) const;
  void report_pitch(Check& check) const;
  void report_slice(Check& check, Severity severity) const;
  void explain_pitch(Finding& finding) const;
};

}  // namespace hipcheck

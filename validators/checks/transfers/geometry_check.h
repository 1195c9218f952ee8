// Checks of pitch, slice height and overflow for one end of a transfer.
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
  Layout layout;  // zeros replaced by the tightly packed values

  LinearEnd(const Transfer& transfer, const Endpoint& end, Extent extent)
      : transfer(transfer),
        end(end),
        extent(extent),
        layout{end.layout.pitch ? end.layout.pitch : extent.width,
               // A slice is pitch x rows bytes, and packed if either is 0.
               end.layout.pitch && end.layout.slice_rows ? end.layout.slice_rows : extent.height} {}

  // Returns the span. If the layout is impossible, reports that and returns 0.
  uint64_t check_layout(Check& check) const;
  // Call after the runtime has refused the transfer: reports layouts that are possible but
  // rejected.
  void explain_refusal(Check& check) const;
  // Adds how the span was calculated, and the allocation's own pitch if that differs.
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

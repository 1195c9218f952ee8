#include "validators/checks/transfers/geometry_check.h"

#include <fmt/core.h>

#include <limits>

#include "base/words.h"
#include "validators/context/block_findings.h"

namespace hipcheck {
namespace {

std::string named(const char* name, uint64_t value) {
  return fmt::format("{} {}", name, grouped(value));
}

// "x 8 + " before a term, unless the offset is 0.
std::string offset_term(const char* name, uint64_t offset) {
  return offset ? named(name, offset) + " + " : "";
}

const char* pitch_name(const Endpoint& end) {
  return end.names->pitch ? end.names->pitch : "pitch";
}

}  // namespace

std::string LinearEnd::width_text() const {
  const std::string width = named(transfer.names->width, transfer.extent.width);
  const uint64_t unit = extent.width / transfer.extent.width;
  return unit == 1 ? width : fmt::format("{} x {}", width, bytes_text(unit));
}

void LinearEnd::explain_pitch(Finding& finding) const {
  const Block block = registry().find(end.address);
  if (!block || !end.names->pitch || block->pitch == 0 || block->pitch == layout.pitch) return;
  finding.details.push_back(
      {end.names->pitch, fmt::format("is {}, but the allocation's pitch is {} bytes",
                                     grouped(end.layout.pitch), grouped(block->pitch))});
}

void LinearEnd::explain_span(Finding& finding) const {
  std::string sum = offset_term(transfer.is_1d() ? "offset" : "x", end.origin.x) + width_text();
  if (transfer.names->height) {
    std::string rows = fmt::format("{}{} - 1", offset_term("y", end.origin.y),
                                   named(transfer.names->height, extent.height));
    if (end.names->slice_rows && (extent.depth > 1 || end.origin.z > 0)) {
      rows = fmt::format("({}{} - 1) x {} + {}", offset_term("z", end.origin.z),
                         named(transfer.names->depth, extent.depth),
                         named(end.names->slice_rows, layout.slice_rows), rows);
    }
    sum = fmt::format("({}) x {} + {}", rows, named(pitch_name(end), layout.pitch), sum);
  }
  const auto span = span_of(end.origin, extent, layout);
  if (transfer.is_1d() && span == transfer.extent.width) sum = transfer.names->width;
  finding.details.push_back(
      {"needs", fmt::format("{} = {}", sum, span ? bytes_text(*span) : "more than 2^64 bytes")});
  if (const auto width = static_cast<int64_t>(transfer.extent.width); width < 0) {
    finding.details.push_back(
        {transfer.names->width, fmt::format("is {} as a signed number", width)});
  }
  explain_pitch(finding);
}

void LinearEnd::report_layout(Check& check, Rule rule, Severity severity,
                              FunctionRef<std::string()> message) const {
  const Block block = registry().find(end.address);
  report_on_block(check, rule, severity,
                  {end.names->memory, end.address, block && block->is_live() ? block : Block()},
                  [&](Finding& finding) {
                    finding.message = message();
                    if (rule == Rule::kSizeOverflow) {
                      explain_span(finding);
                    } else {
                      explain_pitch(finding);
                    }
                  });
}

void LinearEnd::report_pitch(Check& check) const {
  report_layout(check, Rule::kPitchBelowWidth, Severity::kError, [&] {
    return fmt::format("{} is less than {}", named(end.names->pitch, end.layout.pitch),
                       width_text());
  });
}

void LinearEnd::report_slice(Check& check, Severity severity) const {
  report_layout(check, Rule::kSliceBelowHeight, severity, [&] {
    return fmt::format("{} is less than {}{}", named(end.names->slice_rows, layout.slice_rows),
                       offset_term("y", end.origin.y),
                       named(transfer.names->height, extent.height));
  });
}

uint64_t LinearEnd::check_layout(Check& check) const {
  if (end.names->pitch) {
    // The runtime ignores the pitch of a one-row fill.
    const bool pitch_matters = extent.height > 1 || extent.depth > 1 || !transfer.is_fill();
    if ((layout.pitch < extent.width && pitch_matters) ||
        (end.layout.pitch == 0 && transfer.rejects_zero_pitch)) {
      report_pitch(check);
      return 0;
    }
    if (end.origin.x > layout.pitch - extent.width && extent.height > 1 && end.layout.pitch != 0) {
      report_layout(check, Rule::kRowExceedsPitch, Severity::kWarning, [&] {
        return fmt::format("{} is less than {}{}, so each row runs into the next",
                           named(end.names->pitch, layout.pitch), offset_term("x", end.origin.x),
                           width_text());
      });
    }
  }
  if (end.layout.pitch != 0 && end.layout.slice_rows != 0 && extent.depth > 1 &&
      !fits(end.origin.y, extent.height, layout.slice_rows)) {
    const bool slices_overlap = extent.height > layout.slice_rows;
    report_slice(check, slices_overlap ? Severity::kError : Severity::kWarning);
    if (slices_overlap) return 0;
  }
  const auto span = span_of(end.origin, extent, layout);
  if (span && *span <= std::numeric_limits<int64_t>::max() && end.address + *span >= *span) {
    return *span;
  }
  if (span && *span <= std::numeric_limits<uint32_t>::max()) return *span;  // bad pointer, not size
  report_layout(check, Rule::kSizeOverflow, Severity::kError, [&] {
    return fmt::format("the range of {} is larger than any memory", end.names->memory);
  });
  return 0;
}

void LinearEnd::explain_refusal(Check& check) const {
  if (!end.names->pitch) return;
  if (transfer.is_fill() && end.layout.pitch < extent.width) return report_pitch(check);
  if (!fits(end.origin.x, extent.width, layout.pitch)) {
    return report_layout(check, Rule::kRowExceedsPitch, Severity::kError, [&] {
      return fmt::format("{} is less than {}{}", named(end.names->pitch, end.layout.pitch),
                         offset_term("x", end.origin.x), width_text());
    });
  }
  if (end.layout.slice_rows != 0 && !fits(end.origin.y, extent.height, layout.slice_rows)) {
    return report_slice(check, Severity::kError);
  }
  const auto limit = check.runtime.attribute(check.device(), DeviceAttribute::kMaxPitch);
  if (limit && layout.pitch >= static_cast<uint64_t>(*limit)) {
    report_layout(check, Rule::kInvalidValue, Severity::kError, [&] {
      return fmt::format("{} is not below the device's limit of {}",
                         named(end.names->pitch, layout.pitch), grouped(*limit));
    });
  }
}

}  // namespace hipcheck

// The log's layout, together with records.h. See docs/reference/reports.md.
#pragma once
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "report/log/records.h"
#include "report/rules/rules.h"

namespace hipcheck {

inline constexpr std::array<char, 8> kLogMagic = {'H', 'I', 'P', 'C', 'H', 'E', 'C', 'K'};
inline constexpr uint32_t kLogVersion = 1;

// Precedes each stack, text, list and module in the interned table. An id is the index of this
// word.
struct InternedHeader {
  uint32_t bytes;
  std::atomic<uint32_t> unloads;  // for a stack: the dlclose count when last verified
};
// A stack is its return addresses, then the id of the ModuleRecord of each.
inline constexpr size_t kBytesPerFrame = sizeof(uint64_t) + sizeof(uint32_t);

struct ModuleRecord {
  uint64_t load_bias;
  TextId loader_name;
  TextId build_id;  // in hexadecimal
  TextId path;
  uint32_t file_bytes;  // modulo 2^32; stands in for a missing build id
};

struct DetailRecord {
  TextId label;
  TextId text;
};

struct RelatedRecord {
  TextId role;
  TextId subject;
  StackId stack;
  uint32_t api;
};

enum class EventType : uint8_t { kUnused, kFinding, kRemark, kSuppression };

// A finding; or, with only `message` and `count`, a remark or a line of the suppressions file.
struct alignas(64) EventRecord {
  std::atomic<uint64_t> count;
  uint64_t bytes;
  TextId rule;
  TextId kind;
  TextId message;
  StackId stack;
  StackId origin;
  TextId details;  // a list of DetailRecord
  TextId related;  // a list of RelatedRecord
  TextId suppressed_by;
  uint32_t ms;
  ApiId api;
  Severity severity;
  std::atomic<EventType> type;  // written last
  uint8_t known_to;             // the launcher whose baseline has it (1 is the outermost), or 0
};
static_assert(sizeof(EventRecord) == 64);

// Device memory use over time. When the intervals run out, adjacent pairs are merged.
struct UsageRecord {
  struct Interval {
    int64_t change;
    int64_t highest;
  };
  static constexpr uint32_t kIntervals = 256;
  int64_t current;
  int64_t peak;
  uint32_t peak_ms;
  uint32_t last_ms;
  uint32_t interval_shift;  // an interval lasts 2^this milliseconds
  std::array<Interval, kIntervals> intervals;
};

// Each table is an array stored in segments, every one twice the size of the one before.
enum class Table : uint8_t { kInterned, kEvents, kThreads, kBlocks };
inline constexpr size_t kTables = 4;
inline constexpr size_t kMaxSegments = 32;

struct TableShape {
  uint32_t record_bytes;
  uint32_t first_records;

  constexpr uint64_t segment_bytes(size_t segment) const {
    return uint64_t{record_bytes} * first_records << segment;
  }
  constexpr size_t segment_of(uint64_t index) const {
    return std::bit_width(index / first_records + 1) - 1;
  }
  constexpr uint64_t start_of(size_t segment) const {
    return (uint64_t{first_records} << segment) - first_records;
  }
};

constexpr TableShape shape_of(Table table) {
  constexpr TableShape kShapes[kTables] = {{sizeof(InternedHeader), 4096},
                                           {sizeof(EventRecord), 64},
                                           {sizeof(ThreadRecord), 2},
                                           {sizeof(BlockRecord), 256}};
  return kShapes[static_cast<size_t>(table)];
}

struct LogHeader {
  std::array<char, 8> magic;
  uint32_t version;
  int32_t pid;
  int32_t rank;  // -1 outside MPI
  TextId host;
  TextId program;
  TextId api_names;  // a list of TextId, indexed by ApiId
  int64_t started;   // seconds since 1970
  uint32_t finished;
  uint32_t duration_ms;
  uint32_t cut_short;              // the file could not grow, so later segments are missing
  uint32_t lost_stderr;            // findings could not be printed
  std::array<char, 200> shortage;  // what hipcheck ran out of, if anything
  std::array<std::array<uint64_t, kMaxSegments>, kTables> segment_offsets;  // 0 if absent
  UsageRecord usage;
};
inline constexpr size_t kHeaderBytes = 8192;
static_assert(sizeof(LogHeader) == 5408, "a change of layout needs a new kLogVersion");
static_assert(sizeof(ThreadRecord) == 1088, "a change of layout needs a new kLogVersion");

}  // namespace hipcheck

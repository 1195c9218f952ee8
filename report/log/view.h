// Reads a log: this process's own, or a file that may be torn or damaged. Whatever is missing
// reads as empty.
#pragma once
#include <span>
#include <string_view>
#include <vector>

#include "report/log/format.h"
#include "report/symbols/frame.h"

namespace hipcheck {

class LogView {
 public:
  using Segments = std::array<std::array<std::span<const std::byte>, kMaxSegments>, kTables>;

  LogView(const LogHeader& header, const Segments& segments, bool torn = false)
      : header_(&header), segments_(segments), torn_(torn) {}

  const LogHeader& header() const { return *header_; }
  // The file ends before the last of its segments does.
  bool is_torn() const { return torn_; }
  std::string_view shortage() const;

  std::string_view text(TextId id) const;
  std::string_view api_name(uint32_t api) const;
  std::vector<CodeAddress> stack(StackId id) const;
  uint64_t calls() const;

  template <class Record>
  std::span<const Record> list(TextId id) const {
    const std::string_view bytes = text(id);
    return {reinterpret_cast<const Record*>(bytes.data()), bytes.size() / sizeof(Record)};
  }

  template <class Visit>
  void for_each_event(EventType type, const Visit& visit) const {
    for_each<EventRecord>(Table::kEvents, [&](const EventRecord& event) {
      if (event.type == type) visit(event);
    });
  }
  template <class Visit>
  void for_each_thread(const Visit& visit) const {
    for_each<ThreadRecord>(Table::kThreads, visit);
  }
  template <class Visit>
  void for_each_block(const Visit& visit) const {
    for_each<BlockRecord>(Table::kBlocks, visit);
  }

 private:
  template <class Record, class Visit>
  void for_each(Table table, const Visit& visit) const {
    for (const std::span<const std::byte> bytes : segments_[static_cast<size_t>(table)]) {
      const auto* records = reinterpret_cast<const Record*>(bytes.data());
      for (const Record& record : std::span(records, bytes.size() / sizeof(Record))) visit(record);
    }
  }

  const LogHeader* header_;
  Segments segments_;
  bool torn_;
};

}  // namespace hipcheck

// The findings and remarks in this process's log.
#pragma once
#include <vector>

#include "report/findings/finding.h"
#include "report/log/format.h"
#include "report/log/log.h"

namespace hipcheck {

// Events with equal keys are stored once and counted.
struct EventKey {
  explicit EventKey(const FindingKey& key);
  EventKey(EventType type, TextId message);
  bool operator==(const EventKey&) const = default;

  uint64_t what;
  uint64_t where;
};

// Lock-free. Returns null until publish_event has been called for the key.
EventRecord* find_event(const EventKey& key);

void count_event(EventRecord& event);

// Call the functions below only inside while_reporting. add_* return null once the table is full.
EventRecord* add_finding_event(const Finding& finding, Severity severity);
EventRecord* add_text_event(EventType type, TextId message);
void publish_event(const EventKey& key, EventRecord& event);
// Maps the first segment early. Growing the log opens its file, which fails once the program has
// run out of descriptors.
void reserve_first_events();
void forget_events_in_child();

template <class Record>
TextId intern_list(const std::vector<Record>& records) {
  return intern_text(
      {reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record)});
}

}  // namespace hipcheck

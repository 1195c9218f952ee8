// The findings and remarks in this process's log.
#pragma once
#include <vector>

#include "report/findings/finding.h"
#include "report/log/format.h"
#include "report/log/log.h"

namespace hipcheck {

// What makes two events the same.
struct EventKey {
  explicit EventKey(const FindingKey& key);
  EventKey(EventType type, TextId message);
  bool operator==(const EventKey&) const = default;

  uint64_t what;
  uint64_t where;
};

// Takes no lock. Null until publish_event.
EventRecord* find_event(const EventKey& key);

void count_event(EventRecord& event);

// The rest are for use in while_reporting. Those that add return null once the table is full.
EventRecord* add_finding_event(const Finding& finding, Severity severity);
EventRecord* add_text_event(EventType type, TextId message);
void publish_event(const EventKey& key, EventRecord& event);
// The log grows by opening its file, which a program that has run out of descriptors cannot.
void reserve_first_events();
void forget_events_in_child();

template <class Record>
TextId intern_list(const std::vector<Record>& records) {
  return intern_text(
      {reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record)});
}

}  // namespace hipcheck

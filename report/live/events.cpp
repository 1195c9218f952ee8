#include "report/live/events.h"

#include "base/id_index.h"
#include "report/log/mirror.h"
#include "report/log/store.h"

namespace hipcheck {
namespace {

constexpr uint32_t kMaxEvents = shape_of(Table::kEvents).start_of(12);  // 16 MiB

constinit LogTable<EventRecord, Table::kEvents> events;
// Keys stay out of the log, because Rule values differ between builds.
struct Published {
  EventKey key;
  EventRecord* event;
};
constinit SegmentedArray<Published> published;
constinit IdIndex event_index;  // positions in `published`, from 1
constinit uint32_t event_count = 0;

uint64_t hash_of(const EventKey& key) { return mix_hash(mix_hash(0, key.what), key.where); }

EventRecord* next_event(TextId message) {
  if (event_count == kMaxEvents) {
    record_shortage("there are too many distinct findings to keep");
    return nullptr;
  }
  EventRecord& event = events.at(event_count);
  ++event_count;
  event.message = message;
  event.ms = now_ms();
  return &event;
}

}  // namespace

EventKey::EventKey(const FindingKey& key)
    : what(static_cast<uint64_t>(EventType::kFinding) << 48 |
           static_cast<uint64_t>(key.severity) << 32 | static_cast<uint64_t>(key.rule) << 16 |
           key.api),
      where(uint64_t{key.stack} << 32 | key.origin) {}

EventKey::EventKey(EventType type, TextId message)
    : what(static_cast<uint64_t>(type) << 48), where(message) {}

EventRecord* find_event(const EventKey& key) {
  const uint32_t position =
      event_index.find(hash_of(key), [&](uint32_t each) { return published[each].key == key; });
  return position == 0 ? nullptr : published[position].event;
}

EventRecord* add_finding_event(const Finding& finding, Severity severity) {
  EventRecord* event = next_event(intern_text(finding.message));
  if (!event) return nullptr;
  std::vector<DetailRecord> details;
  details.reserve(finding.details.size());
  for (const Detail& detail : finding.details) {
    details.push_back({intern_text(detail.label), intern_text(detail.text)});
  }
  std::vector<RelatedRecord> related;
  related.reserve(finding.related.size());
  for (const Related& place : finding.related) {
    related.push_back(
        {intern_text(place.role), intern_text(place.subject), place.stack, place.api});
  }
  event->count = finding.count;
  event->bytes = finding.bytes;
  event->rule = intern_text(rule_info(finding.key.rule).id);
  event->kind = intern_text(rule_info(finding.key.rule).kind);
  event->stack = finding.key.stack;
  event->origin = finding.key.origin;
  event->details = intern_list(details);
  event->related = intern_list(related);
  event->api = finding.key.api;
  event->severity = severity;
  event->type = EventType::kFinding;
  save_to_log(Table::kEvents, *event);
  return event;
}

EventRecord* add_text_event(EventType type, TextId message) {
  EventRecord* event = next_event(message);
  if (!event) return nullptr;
  event->type = type;
  save_to_log(Table::kEvents, *event);
  return event;
}

// Called at most once for each added event, so event_count is a unique position.
void publish_event(const EventKey& key, EventRecord& event) {
  published.at(event_count) = {key, &event};
  event_index.insert(hash_of(key), event_count);
}

void count_event(EventRecord& event) {
  event.count.fetch_add(1, std::memory_order_relaxed);
  save_to_log(Table::kEvents, event.count);
}

void reserve_first_events() { events.at(0); }

void forget_events_in_child() {
  event_index.clear();
  event_count = 0;
}

}  // namespace hipcheck

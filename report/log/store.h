// The memory behind this process's log.
#pragma once
#include <string>
#include <string_view>

#include "base/segmented_array.h"
#include "report/log/format.h"
#include "report/log/view.h"

namespace hipcheck {

LogHeader& log_header();

void* map_segment(Table table, size_t bytes);

template <Table table>
void* map_segment_of(size_t bytes) {
  return map_segment(table, bytes);
}

template <class Record, Table table>
using LogTable = SegmentedArray<Record, map_segment_of<table>, shape_of(table).first_records>;

// A view of the segments that exist now; it does not see later ones.
LogView view_of_own_log();

// Marks the run incomplete. Only the first reason is kept and printed.
void record_shortage(std::string_view reason) noexcept;

// Makes now_ms count from here.
void start_clock();

// Around fork. The child keeps the interned table; the rest of its log is zeroed.
void lock_log();
void unlock_log(bool in_child);

}  // namespace hipcheck

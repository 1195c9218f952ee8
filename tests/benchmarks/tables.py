"""Prints the tables of docs/reference/performance.md. See scripts/benchmark."""

import argparse
import os
import pathlib
import re

import rows
from rows import beside_peers, per_call, percent, size, with_and_without_log
from workers import HEAPTRACK, setup

# A row is its name, its label, the function that measures it, and that function's arguments.
PER_CALL = [
    ("allocate", "`hipMalloc` + `hipFree`", per_call, "allocate", 0.5, False),
    ("copy", "Async copy", per_call, "copy", 0.25),
    ("fill", "Async fill", per_call, "fill", 0.25),
    ("pageable", "Async copy from pageable memory", per_call, "pageable", 0.4),
    ("copy-2d", "2D copy, 1,024 rows", per_call, "copy-2d", 0.4),
    ("copy-3d", "3D copy, 32 slices of 30 rows", per_call, "copy-3d", 0.4),
    ("launch", "Launch with four pointers", per_call, "launch", 0.5),
    ("malloc", "`malloc` + `free`, hot loop", per_call, "malloc", 0.1, False),
    ("churn", "`malloc` + `free`, random among 100,000",
     per_call, "churn", 0.2, False, rows.LONG_BATCH_NS),
    ("million", "Copy between random blocks of 1,000,000",
     per_call, "million", 2, True, rows.LONG_BATCH_NS),
    ("pipeline", "Copy of one of 65,536 chunks, with a wait after each pass",
     per_call, "pipeline", None, True, rows.LONG_BATCH_NS),
    ("unwaited", "The same with no wait", per_call, "unwaited", None, True, rows.LONG_BATCH_NS),
    ("paths", "Async copy, 4,096 call paths", per_call, "copy-4096-paths", None),
]

AT_SCALE = [
    ("memory", "Memory per live HIP allocation",
     with_and_without_log, rows.memory_per_allocation, size, 200),
    ("heap", "Host heap of 1,000,000 blocks of 24 to 512 bytes",
     with_and_without_log, rows.heap_growth, percent, 0.1),
    ("start-up", "Start-up of a process that never uses HIP",
     with_and_without_log, rows.start_up, rows.duration, 2e6),
    ("growth", "Resident size, over 100 million calls", with_and_without_log, rows.growth, size, 0),
    ("repeat", "A call whose finding is a repeat", with_and_without_log, rows.repeated_finding),
    ("leaks", "Exit with 1,000,000 leaks", with_and_without_log, rows.exit_with_leaks),
    ("library", "Registering 20,000 kernels and launching one",
     with_and_without_log, rows.kernel_library),
    ("graph", "Replay of a 10,000-node graph", with_and_without_log, rows.graph_replay),
    ("deep", "`deep=1`: a 1 ms kernel and a wait, 10,000 allocations", rows.deep_checks, 0.05),
]

BESIDE_PEERS = [
    ("peers-malloc", "`malloc` + `free`, no HIP", beside_peers, "malloc", False),
    ("peers-allocate", "`hipMalloc` + `hipFree`", beside_peers, "allocate"),
    ("peers-copy", "Async copy", beside_peers, "copy"),
    ("peers-launch", "Launch", beside_peers, "launch"),
    ("peers-step", "Allocate, upload, fill, 4 launches, download, wait, free",
     beside_peers, "step"),
]

TABLES = [
    (PER_CALL, "Added to|Default|With a log|At most|2 processes|2 threads|64 streams|H|Met"),
    (AT_SCALE, "Added to|Default|With a log|At most|Met"),
    (BESIDE_PEERS, "Loop|Bare|hipcheck|With a log|heaptrack|AddressSanitizer|`AMD_LOG_LEVEL=3`"),
]


def print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


def chosen_rows():
    names = [row[0] for table, _ in TABLES for row in table]
    parser = argparse.ArgumentParser(prog="scripts/benchmark")
    parser.add_argument("rows", nargs="*", metavar="ROW", help="of " + ", ".join(names))
    chosen = parser.parse_args().rows or names
    if unknown := [name for name in chosen if name not in names]:
        parser.error(f"no row is named {unknown[0]}; the rows are {', '.join(names)}")
    if not os.path.exists(HEAPTRACK):
        parser.error(f"heaptrack is the unit of the budgets, and {HEAPTRACK} is missing")
    return chosen


def main():
    chosen = chosen_rows()
    processor = re.search(r"model name\s*: (.*)", pathlib.Path("/proc/cpuinfo").read_text())[1]
    device = "the CPU device" if setup["device"] else "a GPU"
    print(f"{processor}, {os.cpu_count()} cores; HIP {setup['hip']} on {device}.")
    for table, header in TABLES:
        wanted = [row for row in table if row[0] in chosen]
        if wanted:
            columns = ["Row", *header.split("|")]
            print()
            print_row(columns)
            print("|---" * len(columns) + "|")
        for name, label, measure, *arguments in wanted:
            print_row([f"`{name}`", label, *measure(*arguments)])


if __name__ == "__main__":
    main()

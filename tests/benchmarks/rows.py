"""How each row of the benchmark is measured. A row's function returns its cells."""

import operator
import statistics
import subprocess
import tempfile
import time

from workers import (BARE, BATCH_NS, CHECKED, DEEP, HIP_LOG, LOGGED, SANITIZED, TRACKED, Job,
                     Worker, interleave, resident_bytes)

MILLION = 1_000_000
MOST_SCALING = 1.5
LONG_BATCH_NS = 20e6  # for work that varies, or whose data takes long to get back into the cache
BOTH = (CHECKED, LOGGED)


def duration(ns):
    for unit, scale in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if abs(ns) >= scale * 0.9995:
            return f"{ns / scale:.3g} {unit}"
    return f"{ns:.0f} ns"


def size(count):
    return f"{count:,.0f} bytes"


def percent(share):
    return f"{share:.1%}"


def verdict(met):
    return "yes" if met else "**no**"


def difference(first, second):
    return list(map(operator.sub, first, second))


def ratio(first, second):
    """Of values from the same round, so that a machine's changes of pace cancel."""
    return statistics.median(map(operator.truediv, first, second))


def per_call(workload, budget, has_streams=True, batch_ns=BATCH_NS):
    shapes = [{}, {"twice": True}, {"threads": 2}] + [{"streams": 64}] * has_streams
    jobs = [Job(workload, tool, **shape) for shape in shapes for tool in (BARE, *BOTH)]
    times = interleave([Job("malloc", BARE), Job("malloc", TRACKED), *jobs], batch_ns)

    def added(name, tool, **shape):
        return difference(times[Job(name, tool, **shape)], times[Job(name, BARE, **shape)])

    h = added("malloc", TRACKED)
    plain, *scaled = [[added(workload, tool, **shape) for tool in BOTH] for shape in shapes]
    factors = [ratio(sum(costs, []), sum(plain, [])) for costs in scaled]
    worst = max(ratio(cost, h) for cost in plain)
    return [
        *(f"{duration(statistics.median(cost))}, {ratio(cost, h):.2f} H" for cost in plain),
        f"{budget} H" if budget else "",
        *(f"{factor:.1f}×" for factor in factors),
        *[""] * (not has_streams),
        duration(statistics.median(h)),
        verdict(worst <= budget and max(factors[1:]) <= MOST_SCALING) if budget else "",
    ]


def beside_peers(workload, real=True):
    tools = (BARE, *BOTH, TRACKED, SANITIZED) + (HIP_LOG,) * real
    jobs = [Job(workload, tool, real=real) for tool in tools]
    bare, *others = interleave(jobs, LONG_BATCH_NS).values()
    added = [f"{duration(statistics.median(difference(ns, bare)))} ({ratio(ns, bare) - 1:+.0%})"
             for ns in others]
    return [duration(statistics.median(bare)), *added, *[""] * (not real)]


def with_and_without_log(measure, show=duration, budget=None):
    values = [measure(tool) for tool in BOTH]
    judged = ["", ""] if budget is None else [show(budget), verdict(max(values) <= budget)]
    return [*map(show, values), *judged]


def blocks_resident(tool, with_blocks, without):
    return resident_bytes(Job(with_blocks, tool), 1)[0] - resident_bytes(Job(without, tool), 1)[0]


def memory_per_allocation(tool):
    checked, bare = (blocks_resident(each, "million", "copy") for each in (tool, BARE))
    return (checked - bare) / MILLION


def heap_growth(tool):
    checked, bare = (blocks_resident(each, "heap", "malloc") for each in (tool, BARE))
    return checked / bare - 1


def start_up(tool):
    def nanoseconds(each):
        with tempfile.TemporaryDirectory() as folder:
            env = each.environment(folder)
            start = time.perf_counter_ns()
            subprocess.run(["/bin/true"], env=env, check=True)
            return time.perf_counter_ns() - start

    return statistics.median(nanoseconds(tool) - nanoseconds(BARE) for _ in range(101))


def growth(tool):
    steps = 100 * MILLION // 10  # of ten calls
    # The worker's first answer costs it some pages of its own.
    _, settled, later = resident_bytes(Job("step", tool), 1, MILLION, steps)
    return later - settled


def added_time(workload, tool, **job):
    bare, checked = interleave([Job(workload, each, **job) for each in (BARE, tool)]).values()
    return statistics.median(difference(checked, bare))


def added_once(measure, workload, tool, **job):
    """For what happens once in a process: the least of three runs."""
    def run(each):
        with Worker(Job(workload, each, **job)) as worker:
            return measure(worker)

    return min(run(tool) for _ in range(3)) - min(run(BARE) for _ in range(3))


def repeated_finding(tool):
    return added_time("overrun", tool, buggy=True)


def graph_replay(tool):
    return added_time("graph", tool)


def kernel_library(tool):
    return added_once(lambda worker: worker.time(1), "library", tool)


def exit_with_leaks(tool):
    def leak_and_exit(worker):
        worker.run(MILLION)
        return worker.finish()

    return added_once(leak_and_exit, "leak", tool, buggy=True)


def deep_checks(budget):
    jobs = [Job("busy", tool, real=True) for tool in (BARE, DEEP)]
    bare, deep = interleave(jobs, LONG_BATCH_NS).values()
    added = ratio(deep, bare) - 1
    return [percent(added), "", percent(budget), verdict(added <= budget)]

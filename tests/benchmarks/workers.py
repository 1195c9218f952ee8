"""Runs a workload in several configurations at once, and times them in turn."""

import contextlib
import dataclasses
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time

ROUNDS = 31
BATCH_NS = 3e6
HEAPTRACK = "/usr/lib/heaptrack/libheaptrack_preload.so"
build = pathlib.Path(os.environ["HIPCHECK_BUILD_DIR"])
setup = json.loads((build / "tests/benchmarks/setup.json").read_text())


@dataclasses.dataclass(frozen=True)
class Tool:
    preload: str = ""
    options: str = ""
    log: bool = False
    env: tuple = ()
    worker_suffix: str = ""

    def environment(self, folder, device=""):
        options = [self.options, f"log_path={folder}/log" if self.log else ""]
        return {
            **os.environ,
            **dict(self.env),
            "LD_PRELOAD": ":".join(filter(None, [self.preload, device])),
            "HIPCHECK_OPTIONS": ":".join(filter(None, options)),
        }


BARE = Tool()
CHECKED = Tool(str(build / "libhipcheck.so"))
LOGGED = dataclasses.replace(CHECKED, log=True)
DEEP = dataclasses.replace(CHECKED, options="deep=1")
# Its output is thrown away, which leaves out the process that normally interprets it.
TRACKED = Tool(HEAPTRACK, env=(("DUMP_HEAPTRACK_OUTPUT", "/dev/null"),))
SANITIZED = Tool(worker_suffix="_asan",
                 env=(("ASAN_OPTIONS", "detect_leaks=0:verify_asan_link_order=0"),))
HIP_LOG = Tool(env=(("AMD_LOG_LEVEL", "3"),))


@dataclasses.dataclass(frozen=True)
class Job:
    workload: str
    tool: Tool
    streams: int = 1
    threads: int = 1
    twice: bool = False  # beside a second process that does the same
    real: bool = False  # over the real runtime, and then timed by the wall clock
    buggy: bool = False


@dataclasses.dataclass
class Batch:
    cpu_ns: float
    wall_ns: float
    resident_bytes: float


class Worker(contextlib.AbstractContextManager):
    def __init__(self, job):
        self.job = job
        self.folder = tempfile.TemporaryDirectory(prefix="hipcheck-benchmark-")
        self.messages = pathlib.Path(self.folder.name, "stderr")
        runtime = "real" if job.real else "null"
        program = build / f"tests/benchmarks/worker_{runtime}{job.tool.worker_suffix}"
        with self.messages.open("w") as messages:
            self.process = subprocess.Popen(
                [program, job.workload, str(job.streams), str(job.threads)],
                env=job.tool.environment(self.folder.name, setup["device"] if job.real else ""),
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=messages,
                text=True, bufsize=1)
        self.twin = Worker(dataclasses.replace(job, twice=False)) if job.twice else None

    def begin(self, count):
        print(count, file=self.process.stdin)

    def result(self):
        line = self.process.stdout.readline()
        if not line:
            self.fail("ended early")
        return Batch(*map(float, line.split()))

    def run(self, count):
        self.begin(count)
        return self.result()

    def time(self, count):
        if self.twin:
            self.twin.begin(count)
            return max(self.run(count).cpu_ns, self.twin.result().cpu_ns)
        batch = self.run(count)
        return batch.wall_ns if self.job.real else batch.cpu_ns

    def finish(self):
        """Returns the nanoseconds that the process took to exit."""
        start = time.perf_counter_ns()
        self.process.stdin.close()
        status = self.process.wait()
        elapsed = time.perf_counter_ns() - start
        checked = self.job.tool.preload == CHECKED.preload
        if status != (86 if self.job.buggy and checked else 0):
            self.fail(f"exited with {status}")
        if checked and "checked" not in self.messages.read_text():
            self.fail("was not checked")
        if "failed to lock" in self.messages.read_text():
            self.fail("was not tracked; is another benchmark running?")
        return elapsed

    def fail(self, what):
        sys.exit(f"{self.job} {what}:\n{self.messages.read_text()[-4000:]}")

    def __exit__(self, failure, *_):
        if self.twin:
            self.twin.__exit__(failure)
        if failure:
            self.process.kill()
        else:
            self.finish()
        self.folder.cleanup()


def interleave(jobs, batch_ns=BATCH_NS):
    """For each job, its nanoseconds per operation in each round. A round times every job once."""
    with contextlib.ExitStack() as stack:
        workers = [stack.enter_context(Worker(job)) for job in dict.fromkeys(jobs)]
        counts = {}
        for worker in workers:  # also the warm-up
            count = least = 16 if worker.job.real else 1  # more than waking the device's thread
            for _ in range(4):
                count = max(least, min(count * 200, int(batch_ns / worker.time(count))))
            counts[worker] = count
        times = {worker.job: [] for worker in workers}
        for _ in range(ROUNDS):
            for worker in workers:
                times[worker.job].append(worker.time(counts[worker]))
    return times


def resident_bytes(job, *counts):
    """The resident size after each batch."""
    with Worker(job) as worker:
        return [worker.run(count).resident_bytes for count in counts]

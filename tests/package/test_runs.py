"""Runs the unpacked tarball in a root folder that holds one glibc, and no library but HIP's."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import programs
from inputs import HIP6, HIP7, SOURCE, TOOLCHAIN, WORK, unpack_tarball

PREFIX = WORK / "an odd: folder"
COMMAND = PREFIX / "bin/hipcheck"
JOB = programs.FOLDER / "job"
JOB_SOURCE = SOURCE / "tests/package/job.cpp"
ERROR_STATUS = 86
DEVICE_MOUNT = ["--ro-bind", programs.CPU_DEVICE, "/device/libhsa-runtime64.so.1"]


def setUpModule():
    unpack_tarball(PREFIX)
    programs.build(PREFIX / "lib/hipcheck")


def line_of(mark):
    lines = JOB_SOURCE.read_text().splitlines()
    return next(i for i, line in enumerate(lines, 1) if line.endswith(f"// line: {mark}"))


class Runs:
    """A subclass gives `mounts` for the root folder, and the `library_path` to a HIP runtime."""

    def execute(self, *command, cwd="/", **environment):
        environment["LD_LIBRARY_PATH"] = self.library_path
        settings = [word for pair in environment.items() for word in ("--setenv", *pair)]
        return subprocess.run(
            ["bwrap", "--die-with-parent", "--bind", "/proc", "/proc", "--dev", "/dev",
             "--tmpfs", "/tmp", *self.mounts, "--bind", WORK, WORK, "--chdir", cwd, *settings,
             *command],
            env={"PATH": os.environ["PATH"]}, capture_output=True, text=True, timeout=120)

    def only_finding(self, *command, status=ERROR_STATUS, **environment):
        """The one error or warning of a run, which is both printed and logged."""
        self.logs = Path(tempfile.mkdtemp(dir=WORK))
        self.outcome = self.execute(COMMAND, "--log-path", self.logs, *command, **environment)
        self.assertEqual(self.outcome.returncode, status, self.outcome.stderr)
        report = self.execute(COMMAND, "report", "--format", "json", self.logs)
        self.assertEqual(report.returncode, status, report.stderr)
        findings = [each for each in json.loads(report.stdout)["findings"]
                    if each["severity"] != "note"]
        self.assertEqual(len(findings), 1, self.outcome.stderr)
        self.assertIn(f"[{findings[0]['rule']}]", self.outcome.stderr)
        return findings[0]

    def assert_starts_with(self, stack, *expected):
        self.assertGreaterEqual(len(stack), len(expected))
        for frame, (function, mark) in zip(stack, expected):
            self.assertIn(function, frame["function"])
            self.assertEqual((frame["file"], frame["line"]), (str(JOB_SOURCE), line_of(mark)))

    def assert_shows_overrun(self, text):
        self.assertIn("[copy-past-end] in hipMemcpy", text)
        for number, function in enumerate(("copy", "upload", "main")):
            self.assertRegex(text, rf"#{number} .*{function}.*job\.cpp:{line_of(function)}\b")

    def test_the_glibc_is_the_intended_one(self):
        self.assertRegex(self.execute(COMMAND, JOB, "glibc").stdout, self.glibc)

    def test_a_correct_program_passes(self):
        outcome = self.execute(COMMAND, "--require-calls", JOB, "correct")
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        self.assertNotRegex(outcome.stderr, "ERROR|WARNING")

    def test_the_programs_own_status_is_kept(self):
        self.assertEqual(self.execute(COMMAND, JOB, "fail").returncode, 3)

    def test_an_overrun_has_names_and_lines_live_and_from_the_log(self):
        for name in ("job", "job-zlib", "job-zstd"):
            with self.subTest(name):
                finding = self.only_finding(programs.FOLDER / name, "overrun")
                self.assert_starts_with(finding["stack"],
                                        ("copy", "copy"), ("upload", "upload"), ("main", "main"))
                self.assert_starts_with(finding["related"][0]["stack"], ("allocate", "allocate"))
                self.assert_shows_overrun(self.outcome.stderr)
                self.assert_shows_overrun(self.execute(COMMAND, "report", self.logs).stdout)

    def test_a_plain_preload_by_a_relative_path(self):
        outcome = self.execute(JOB, "overrun", cwd=PREFIX, LD_PRELOAD="lib/libhipcheck.so")
        self.assertEqual(outcome.returncode, ERROR_STATUS, outcome.stderr)
        self.assert_shows_overrun(outcome.stderr)

    def test_a_leak(self):
        finding = self.only_finding(JOB, "leak")
        self.assertEqual(finding["kind"], "leak")
        self.assert_starts_with(finding["stack"], ("allocate", "allocate"), ("leak", "leak"))

    def test_blocks_that_a_thread_keeps_are_no_leaks(self):
        # By chance, its variables may lie between the loader's segments.
        for _ in range(5):
            outcome = self.execute(COMMAND, JOB, "kept")
            self.assertEqual(outcome.returncode, 0, outcome.stderr)

    def test_threads(self):
        finding = self.only_finding(JOB, "threads")
        self.assertEqual((finding["rule"], finding["count"]), ("copy-past-end", 4))
        self.assert_starts_with(finding["stack"], ("copy", "copy"), ("upload", "upload"))

    def test_a_child_whose_status_is_ignored(self):
        self.assertEqual(self.only_finding(JOB, "child")["rule"], "copy-past-end")

    def test_stacks_leave_out_how_threads_start(self):
        stripped = programs.FOLDER / "job-stripped"
        for job in ("overrun", "threads"):
            stack = self.only_finding(stripped, job)["stack"]
            self.assertEqual({frame["module"] for frame in stack}, {stripped.name})

    def test_freed_host_memory(self):
        finding = self.only_finding(JOB, "freed")
        self.assertEqual(finding["kind"], "use-after-free")
        self.assert_starts_with(finding["stack"], ("upload_freed", "freed"))

    def test_a_stack_variable_is_named(self):
        self.only_finding(JOB, "variable")
        self.assertIn("small", self.outcome.stderr)

    def test_a_function_found_by_dlsym(self):
        finding = self.only_finding(JOB, "by-name")
        self.assert_starts_with(finding["stack"], ("free_twice_by_name", "by name"))

    def test_the_program_cannot_see_the_bundled_libraries(self):
        self.only_finding(JOB, "visible")
        self.assertEqual(self.outcome.stdout, "")


class RunsOnTheNullRuntime(Runs):
    library_path = programs.NULL_RUNTIME

    @property
    def decoys(self):
        return ":".join(map(str, programs.DECOYS.iterdir()))

    def test_the_programs_own_copies_are_not_used(self):
        self.only_finding(programs.FOLDER / "job-zstd", "overrun", LD_PRELOAD=self.decoys)
        self.assert_shows_overrun(self.outcome.stderr)

    def test_compressed_code_objects_are_read(self):
        for method in ("zlib", "zstd"):
            with self.subTest(method):
                finding = self.only_finding(JOB, "launch", programs.FOLDER / f"fill.{method}",
                                            status=0, LD_PRELOAD=self.decoys)
                self.assertEqual(finding["rule"], "kernel-argument-freed")
                self.assert_starts_with(finding["stack"], ("launch_with_freed", "launch"))


class OldestGlibc(RunsOnTheNullRuntime, unittest.TestCase):
    glibc = r"^2\.28$"
    mounts = ["--ro-bind", TOOLCHAIN / "x86_64-conda-linux-gnu/sysroot/lib64", "/lib64"]


class OldestGlibcWithHip6(Runs, unittest.TestCase):
    glibc = OldestGlibc.glibc
    # The job asks for HIP 7 by name, but uses nothing that differs.
    mounts = [*OldestGlibc.mounts, *DEVICE_MOUNT, "--ro-bind", HIP6 / "lib", "/hip",
              "--symlink", "/hip/libamdhip64.so", "/device/libamdhip64.so.7"]
    library_path = "/device:/hip"


class NewestGlibc(RunsOnTheNullRuntime, unittest.TestCase):
    glibc = r"^2\.([4-9]\d)$"
    mounts = ["--ro-bind", HIP7 / "usr", "/usr", "--symlink", "usr/lib64", "/lib64",
              "--symlink", "usr/lib", "/lib"]


class NewestGlibcWithHip7(Runs, unittest.TestCase):
    glibc = NewestGlibc.glibc
    mounts = [*NewestGlibc.mounts, *DEVICE_MOUNT]
    library_path = "/device"

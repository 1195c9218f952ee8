"""Times reporting at large sizes: processor time, the best of three runs, with files cached."""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(os.environ["HIPCHECK_BUILD_DIR"])
LINK = (BUILD / "tests/benchmarks/reports/link_arguments.txt").read_text().splitlines()
FORMATS = ("text", "json", "sarif", "junit", "html")
FITS, OVERRUNS = 64, 65
RUNS = 3

# Linked many times over: it exports nothing, and has much debug information and many symbols.
BALLAST = "#include <bits/stdc++.h>\n" + "".join(
    f"[[gnu::used]] static int f{n}(int a) {{ return a * {n}; }}\n" for n in range(2000))


def row(name: str, figure: str) -> None:
    print(f"| {name} | {figure} |", flush=True)


def link(folder: Path, name: str, *inputs: object) -> Path:
    subprocess.run(["g++", *map(str, inputs), *LINK, "-o", folder / name], check=True)
    return folder / name


def checked(program: Path, *arguments: int, options: str = "", rank: int = 0) -> float:
    """Returns the seconds that the program measured."""
    env = {"LD_PRELOAD": str(BUILD / "libhipcheck.so"), "HIPCHECK_OPTIONS": options,
           "PMI_RANK": str(rank)}
    done = subprocess.run([program, *map(str, arguments)], env=env, capture_output=True, text=True)
    found = "ERROR" in done.stderr and "many_findings.cpp:" in done.stderr
    if found != (arguments[-1] == OVERRUNS):
        sys.exit(f"unexpected result from {program}:\n{done.stderr}")
    return float(done.stdout)


def best(program: Path, *arguments: int) -> float:
    return min(checked(program, *arguments) for _ in range(RUNS))


def timed_report(logs: Path, form: str) -> str:
    output = logs.with_suffix(".out")
    seconds = []
    for _ in range(RUNS):
        command = [BUILD / "hipcheck", "report", "--format", form, "--output", output, logs]
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        seconds.append(usage.ru_utime + usage.ru_stime)
        if os.waitstatus_to_exitcode(status) != 86:
            sys.exit(f"hipcheck report failed on {logs}")
    return (f"{min(seconds):.2f} s, {usage.ru_maxrss / 1024:.0f} MB of memory, "
            f"{output.stat().st_size / 1e6:.1f} MB of output")


def formats(folder: Path, program: Path) -> None:
    for findings in (1000, 10000):
        logs = folder / f"findings-{findings}"
        checked(program, findings, 1, OVERRUNS, options=f"log_path={logs}")
        for form in FORMATS:
            row(f"{findings:,} findings as {form}", timed_report(logs, form))


def merge(folder: Path, program: Path) -> None:
    logs = folder / "ranks"
    for rank in range(4096):
        checked(program, 100, 1, OVERRUNS, options=f"log_path={logs}/%r:print_limit=1", rank=rank)
    for form in ("text", "html"):
        row(f"4,096 logs of 100 findings as {form}", timed_report(logs, form))


def repeats(_: Path, program: Path) -> None:
    for name, size in (("a correct copy", FITS), ("a copy with a finding", OVERRUNS)):
        row(f"{name}, repeated a million times", f"{best(program, 1, 1_000_000, size):.3f} s")


def debug_info(folder: Path, program: Path) -> None:
    ballast = folder / "ballast.o"
    subprocess.run(["g++", "-std=c++20", "-g", "-fno-eliminate-unused-debug-types", "-c", "-xc++",
                    "-", "-o", ballast], input=BALLAST, text=True, check=True)
    sizes = subprocess.check_output(["size", "-A", ballast], text=True).splitlines()
    each = next(int(line.split()[1]) for line in sizes if line.startswith(".debug_info"))
    large = link(folder, "large", *[ballast] * (500_000_000 // each + 1))
    subprocess.run(["objcopy", "--compress-debug-sections", large, folder / "packed"], check=True)
    for name, binary in (("in a small program", program),
                         ("after 500 MB of debug information", large),
                         ("the same, compressed", folder / "packed")):
        row(f"first finding, {name}", f"{best(binary, 1, 1, OVERRUNS) * 1000:.0f} ms")


def main() -> None:
    parts = {part.__name__: part for part in (formats, merge, repeats, debug_info)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(f"usage: scripts/benchmark-reports [{'|'.join(parts)}]...")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = link(folder, "many_findings")
        print("| Case | Cost |\n|---|---|")
        for part in sys.argv[1:] or parts:
            parts[part](folder, program)


if __name__ == "__main__":
    main()

"""Builds what is run under the packages, for glibc 2.28."""
import struct
import subprocess
import zlib

from inputs import HIP6, HIP7, SOURCE, TOOLCHAIN, WORK, exports_of, output_of

FOLDER = WORK / "programs"
NULL_RUNTIME = FOLDER / "null"
CPU_DEVICE = FOLDER / "libhsa-runtime64.so.1"
DECOYS = FOLDER / "decoys"
COMPILER = TOOLCHAIN / "bin/x86_64-conda-linux-gnu-g++"


def compile_cpp(*arguments):
    output_of(COMPILER, "-std=c++20", "-w", "-pthread", "-static-libstdc++", "-static-libgcc",
              "-D__HIP_PLATFORM_AMD__", "-isystem", HIP7 / "hip/include", "-I", SOURCE, *arguments)


def build_jobs():
    runtime = NULL_RUNTIME / "libamdhip64.so.7"
    sources = [SOURCE / f"tests/benchmarks/null_runtime/{name}.cpp"
               for name in ("errors", "memory", "queries", "stubs")]
    compile_cpp("-shared", "-fPIC", "-DPOSED_VERSION=HIP_VERSION", f"-Wl,-soname,{runtime.name}",
                *sources, "-o", runtime)
    compile_cpp("-g", "-c", SOURCE / "tests/package/job.cpp", "-o", FOLDER / "job.o")
    flags = {"job": "-g", "job-stripped": "-s", "job-zlib": "-Wl,--compress-debug-sections=zlib",
             "job-zstd": "-Wl,--compress-debug-sections=zstd"}
    for name, flag in flags.items():
        compile_cpp(flag, FOLDER / "job.o", runtime, "-ldl", "-Wl,--exclude-libs,ALL",
                    "-o", FOLDER / name)


def build_cpu_device():
    folder = SOURCE / "tests/device"
    compile_cpp("-shared", "-fPIC", "-isystem", HIP6 / "include", "-isystem", TOOLCHAIN / "include",
                f"-Wl,-soname,{CPU_DEVICE.name},-z,nodelete,--version-script={folder}/exports.map",
                *folder.glob("*.cpp"), "-ldl", "-o", CPU_DEVICE)


def build_code_objects():
    plain = FOLDER / "fill.bundle"
    output_of("clang++-19", "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-O2",
              "--offload-arch=gfx906", SOURCE / "tests/package/fill.hip", "-o", plain)
    methods = {"zlib": zlib.compress(plain.read_bytes()),
               "zstd": subprocess.check_output([TOOLCHAIN / "bin/zstd", "-qc", plain])}
    for number, (name, packed) in enumerate(methods.items()):
        header = struct.pack("<4sHHIIQ", b"CCOB", 2, number, 24 + len(packed),
                             plain.stat().st_size, 0)
        (FOLDER / f"fill.{name}").write_bytes(header + packed)


def build_decoys(bundle):
    """For each bundled library, one with the original's names whose every function crashes."""
    for copy in bundle.iterdir():
        soname = copy.name.replace("hipcheck-", "")
        names = exports_of(TOOLCHAIN / "lib" / soname) - {"_init", "_fini"}
        source = "".join(f".globl {name}\n.type {name}, @function\n{name}: ud2\n" for name in names)
        output_of(COMPILER, "-shared", "-nostdlib", "-x", "assembler", "-", "-o", DECOYS / soname,
                  f"-Wl,-soname,{soname},-z,noexecstack", input=source)


def build(bundle):
    NULL_RUNTIME.mkdir(parents=True)
    DECOYS.mkdir()
    build_jobs()
    build_cpu_device()
    build_code_objects()
    build_decoys(bundle)

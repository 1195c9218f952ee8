"""What the tests read, as scripts/test-package names it."""
import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
TOOLCHAIN = Path(os.environ["TOOLCHAIN"])
HIP6 = Path(os.environ["HIP6"])
HIP7 = Path(os.environ["HIP7"])
WORK = Path(os.environ["WORK"])


def package(suffix):
    (path,) = (SOURCE / "dist").glob(f"hipcheck*.{suffix}")
    return path


def output_of(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def unpack_tarball(folder):
    folder.mkdir(parents=True)
    output_of("tar", "-xf", package("tar.gz"), "--strip-components=1", "-C", folder)
    return folder


def exports_of(library):
    listing = output_of("nm", "--dynamic", "--defined-only", library).splitlines()
    return {name.split("@")[0] for _, kind, name in map(str.split, listing) if kind != "A"}

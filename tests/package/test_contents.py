"""What the packages hold, and what they ask of the system."""
import re
import unittest

from inputs import SOURCE, TOOLCHAIN, WORK, exports_of, output_of, package, unpack_tarball

GLIBC = {"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1",
         "ld-linux-x86-64.so.2"}
HOOKS = set("""
    _Exit __asan_default_options __libc_start_main __sysv_signal _exit aligned_alloc brk calloc
    dlclose dlsym exit free malloc malloc_usable_size memalign mmap mmap64 mprotect mremap munmap
    pipe2 posix_memalign pthread_create pthread_sigmask pvalloc quick_exit realloc sbrk sigaction
    signal sigprocmask valloc
""".split())


def files_in(folder):
    return {str(path.relative_to(folder)): (path.stat().st_mode, hash(path.read_bytes()))
            for path in folder.rglob("*") if path.is_file()}


def dynamic_entries(binary, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", output_of("readelf", "--dynamic", binary))


class Contents(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = unpack_tarball(WORK / "tarball")
        cls.library = cls.root / "lib/libhipcheck.so"
        cls.bundled = sorted((cls.root / "lib/hipcheck").iterdir())
        cls.binaries = [path for path in cls.root.rglob("*")
                        if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]

    def test_the_binaries_are_the_command_the_library_and_the_bundle(self):
        self.assertTrue(self.bundled)
        self.assertCountEqual(self.binaries,
                              [self.root / "bin/hipcheck", self.library, *self.bundled])

    def test_no_symbol_is_newer_than_glibc_2_28(self):
        for binary in self.binaries:
            with self.subTest(binary.name):
                versions = set(re.findall(r"Name: (GLIBC\S+)", output_of("readelf", "-V", binary)))
                self.assertTrue(versions)
                for version in versions:
                    self.assertRegex(version, r"^GLIBC_2\.(\d|1\d|2[0-8])(\.\d+)?$")

    def test_only_glibc_is_needed(self):
        for binary in self.binaries:
            with self.subTest(binary.name):
                is_bundled = binary in self.bundled
                allowed = GLIBC | {path.name for path in self.bundled if is_bundled}
                self.assertLessEqual(set(dynamic_entries(binary, "NEEDED")), allowed)
                self.assertEqual(dynamic_entries(binary, "R(?:UN)?PATH"), ["$ORIGIN"] * is_bundled)

    def test_no_binary_makes_stacks_executable(self):
        for binary in self.binaries:
            self.assertRegex(output_of("readelf", "-lW", binary), r"GNU_STACK.* RW  ", binary.name)

    def test_no_file_names_the_folders_of_the_build(self):
        for name in files_in(self.root):
            for folder in (SOURCE, TOOLCHAIN):
                self.assertFalse(bytes(folder) + b"/" in (self.root / name).read_bytes(), name)

    def test_only_wrapped_names_are_exported(self):
        exports = exports_of(self.library)
        hip = {name for name in exports if re.match(r"(__|_ZN?\d+)?hip", name)}
        self.assertIn("hipMalloc", hip)
        self.assertEqual(exports - hip, HOOKS)

    def test_bundled_libraries_have_names_of_their_own(self):
        for library in self.bundled:
            with self.subTest(library.name):
                self.assertRegex(library.name, "^libhipcheck-")
                self.assertEqual(dynamic_entries(library, "SONAME"), [library.name])
                self.assertEqual({name[:9] for name in exports_of(library)}, {"hipcheck_"})

    def test_licences_come_along(self):
        for name in ("elfutils libunwind libzlib zstd liblzma bzip2 "
                     "fmt spdlog cli11 nlohmann_json gcc").split():
            self.assertTrue(files_in(self.root / "share/doc/hipcheck/licenses" / name), name)

    def test_the_deb_holds_the_same_and_needs_only_glibc(self):
        deb = package("deb")
        output_of("dpkg-deb", "--extract", deb, WORK / "deb")
        self.assertEqual([path.name for path in (WORK / "deb").iterdir()], ["usr"])
        self.assertEqual(files_in(WORK / "deb/usr"), files_in(self.root))
        self.assertEqual(output_of("dpkg-deb", "--field", deb, "Architecture", "Depends"),
                         "Architecture: amd64\nDepends: libc6 (>= 2.28)\n")
        owners = {line.split()[1] for line in output_of("dpkg-deb", "-c", deb).splitlines()}
        self.assertEqual(owners, {"root/root"})

    def test_the_rpm_holds_the_same_and_needs_only_glibc(self):
        def query(option):
            return output_of("rpm", "--dbpath", WORK / "rpmdb", "-qp", option, rpm).splitlines()

        rpm = package("rpm")
        (WORK / "rpm").mkdir()
        output_of("bash", "-o", "pipefail", "-c", 'rpm2archive - <"$0" | tar -xz', rpm,
                  cwd=WORK / "rpm")
        self.assertEqual(files_in(WORK / "rpm/usr"), files_in(self.root))
        self.assertEqual([need for need in query("--requires") if not need.startswith("rpmlib(")],
                         ["libc.so.6(GLIBC_2.28)(64bit)"])
        self.assertEqual([name for name in query("--provides") if ".so" in name], [])
        # Owning a folder of the system's would conflict with the package that does.
        self.assertEqual([path for path in query("--list") if "hipcheck" not in path], [])

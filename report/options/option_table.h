// The one list of options: OPTION(type, name, default, accepted values, help).
// clang-format off

OPTION(std::string_view, log_path, {}, kPath,
       "Also write a log to this file, or into this folder. %p is the process id, %r the MPI rank, "
       "%h the host, %q{VAR} a variable and %% a percent sign. No log is ever overwritten.")
OPTION(uint32_t, exitcode, 86, between(0, 255),
       "Exit status when there was an error and the program would have exited 0.")
OPTION(OnError, on_error, OnError::kContinue, one_of("continue|refuse|abort"),
       "After an error: forward the call, return the fitting HIP error instead, or abort.")
OPTION(bool, warnings_as_errors, false, kFlag,
       "Treat warnings as errors.")
OPTION(bool, require_calls, false, kFlag,
       "Fail if no HIP call was checked. Under the launcher, a call in any process is enough.")

OPTION(bool, detect_leaks, true, kFlag,
       "Look for leaks at exit.")
OPTION(bool, host_heap, true, kFlag,
       "Track malloc and new, to check the host side of copies.")
OPTION(bool, races, true, kFlag,
       "Look for races between streams.")
OPTION(bool, deep, false, kFlag,
       "Put redzones, a quarantine and poison in device memory.")
OPTION(uint32_t, redzone, 256, between(1, 1 << 24),
       "With deep: bytes of redzone on each side of an allocation.")
OPTION(uint32_t, quarantine_size_mb, 256, between(0, 1 << 20),
       "With deep or guard_pages: MiB of freed memory to hold back from reuse.")
OPTION(bool, guard_pages, false, kFlag,
       "End each device allocation at an unmapped page.")
OPTION(uint32_t, guard_alignment, 256, power_of_two_up_to(4096),
       "With guard_pages: the alignment of allocations. A smaller one catches shorter overruns.")
OPTION(bool, serialize_launches, false, kFlag,
       "Wait for each kernel, so that a fault or an overrun is tied to its launch.")

OPTION(std::string_view, suppressions, {}, kPath,
       "A file of rule-or-kind:pattern lines that name findings to hide.")
OPTION(bool, print_suppressions, false, kFlag,
       "End with the number of findings that each suppression hid, and list the unused ones.")
OPTION(bool, gen_suppressions, false, kFlag,
       "Follow each finding with a line that would suppress it.")

OPTION(bool, show_notes, false, kFlag,
       "List notes, which are otherwise only counted.")
OPTION(uint32_t, print_limit, 100, between(0, 1 << 30),
       "Print at most this many errors, and as many warnings and notes; 0 prints all. The rest are "
       "still counted and logged.")
OPTION(uint32_t, num_callers, 32, between(1, 128),
       "Keep at most this many frames of each stack.")
OPTION(std::string_view, strip_path_prefix, {}, kText,
       "Cut source paths after this text. Without it, paths under the current folder are relative.")
OPTION(Color, color, Color::kAuto, one_of("auto|always|never"),
       "Colour the findings. With auto, on a terminal unless NO_COLOR is set.")
OPTION(uint32_t, verbosity, 0, between(0, 1),
       "With 1, say when a run begins and where its log is, and print every rank's summary.")
OPTION(bool, help, false, kFlag,
       "List the options.")

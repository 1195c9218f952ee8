// The one list of rules: RULE(Name, id, Kind, default Severity, summary). Ids are permanent.
// clang-format off

RULE(CopyPastEnd, "copy-past-end", OutOfBounds, Error,
     "A copy runs past the end of HIP memory.")
RULE(FillPastEnd, "fill-past-end", OutOfBounds, Error,
     "A fill runs past the end of HIP memory.")
RULE(RangePastEnd, "range-past-end", OutOfBounds, Error,
     "A range given to advise, prefetch, map, register or bind runs past its memory.")
RULE(HostBufferOverrun, "host-buffer-overrun", OutOfBounds, Error,
     "A copy runs past the end of a heap block, variable, stack or mapping.")
RULE(ArrayRegionPastEnd, "array-region-past-end", OutOfBounds, Error,
     "A region does not fit in its array.")
RULE(SizeOverflow, "size-overflow", OutOfBounds, Error,
     "A size, pitch or offset overflows the address space.")
RULE(UnmappedAccess, "unmapped-access", OutOfBounds, Error,
     "An access reaches reserved addresses that have no memory mapped.")

RULE(AccessAfterFree, "access-after-free", UseAfterFree, Error,
     "HIP memory is used after it was freed.")
RULE(AccessAfterReset, "access-after-reset", UseAfterFree, Error,
     "Memory is used after hipDeviceReset dropped it.")
RULE(HostAccessAfterFree, "host-access-after-free", UseAfterFree, Error,
     "A copy uses a heap block that was freed.")
RULE(FreedWhileRegistered, "freed-while-registered", UseAfterFree, Warning,
     "Host memory is freed while it is still registered.")
RULE(FreedWhileInUse, "freed-while-in-use", UseAfterFree, Warning,
     "Host memory is freed before a wait for the asynchronous copy that uses it.")
RULE(TextureBackingFreed, "texture-backing-freed", UseAfterFree, Warning,
     "Memory is freed beneath a texture or surface object that is used afterwards.")
RULE(KernelArgumentFreed, "kernel-argument-freed", UseAfterFree, Warning,
     "A kernel argument points to freed memory.")

RULE(FreedTwice, "freed-twice", DoubleFree, Error,
     "Memory or a handle is released twice.")
RULE(FreeAfterReset, "free-after-reset", DoubleFree, Warning,
     "Memory is freed after hipDeviceReset dropped it.")

RULE(FreeInterior, "free-interior", InvalidFree, Error,
     "The pointer to release is inside an allocation, not at its start.")
RULE(FreeForeign, "free-foreign", InvalidFree, Error,
     "The pointer to release did not come from HIP.")
RULE(ReleaseRangeMismatch, "release-range-mismatch", InvalidFree, Error,
     "The range to unmap or unreserve is not one that was mapped or reserved.")

RULE(FreeWrongKind, "free-wrong-kind", MismatchedFree, Warning,
     "Memory is released with the function for another kind, which this runtime tolerates.")
RULE(FreeNotOwned, "free-not-owned", MismatchedFree, Error,
     "Memory is released with a function that cannot release it.")
RULE(HostFreeOfHipMemory, "host-free-of-hip-memory", MismatchedFree, Error,
     "HIP memory is given to free, realloc or delete.")

RULE(NullPointer, "null-pointer", InvalidPointer, Error,
     "The memory to work on is null.")
RULE(WildPointer, "wild-pointer", InvalidPointer, Error,
     "A pointer leads to nothing that is allocated or mapped.")
RULE(PageableForDevice, "pageable-for-device", InvalidPointer, Error,
     "Ordinary host memory is given where HIP memory is required.")
RULE(WriteToReadOnly, "write-to-read-only", InvalidPointer, Error,
     "A copy or fill writes to read-only memory.")
RULE(AccessNotGranted, "access-not-granted", InvalidPointer, Error,
     "Mapped memory is used before hipMemSetAccess allowed it.")
RULE(UnknownSymbol, "unknown-symbol", InvalidPointer, Error,
     "The symbol is not a device variable.")
RULE(KernelArgumentPageable, "kernel-argument-pageable", InvalidPointer, Warning,
     "A kernel argument points to host memory that the device cannot reach.")
RULE(KernelArgumentNoPeer, "kernel-argument-no-peer", InvalidPointer, Warning,
     "A kernel argument points to another device's memory without peer access.")

RULE(PitchBelowWidth, "pitch-below-width", InvalidPitch, Error,
     "A pitch is smaller than the width of a row.")
RULE(RowExceedsPitch, "row-exceeds-pitch", InvalidPitch, Warning,
     "The x offset plus the width exceeds the pitch.")
RULE(SliceBelowHeight, "slice-below-height", InvalidPitch, Error,
     "A slice has fewer rows than the region needs.")

RULE(ChannelCount, "channel-count", InvalidFormat, Error,
     "A format has a channel count other than 1, 2 or 4.")
RULE(ChannelFormat, "channel-format", InvalidFormat, Error,
     "A format's kind or channel widths are not valid.")
RULE(PartialElement, "partial-element", InvalidFormat, Error,
     "A width or offset is not a whole number of array elements.")
RULE(ElementSizeMismatch, "element-size-mismatch", InvalidFormat, Error,
     "A copy joins arrays whose elements differ in size.")

RULE(ArrayShape, "array-shape", InvalidArgument, Error,
     "An array's extent or flags are not valid, or exceed the device's limits.")
RULE(NullArgument, "null-argument", InvalidArgument, Error,
     "A descriptor or result pointer is null.")
RULE(InvalidValue, "invalid-value", InvalidArgument, Error,
     "A flag, kind, size or device number is not valid.")
RULE(ContradictoryDescriptor, "contradictory-descriptor", InvalidArgument, Error,
     "A descriptor's fields contradict each other.")
RULE(Misaligned, "misaligned", InvalidArgument, Error,
     "An address, size or pitch lacks the required alignment.")
RULE(RegisterTwice, "register-twice", InvalidArgument, Warning,
     "Memory to register is already registered or was allocated by HIP.")
RULE(LaunchShape, "launch-shape", InvalidArgument, Error,
     "A launch's grid, block or shared memory is impossible on this device.")

RULE(StaleHandle, "stale-handle", InvalidHandle, Error,
     "A stream, event, array or other handle is used after it was destroyed.")
RULE(UnknownHandle, "unknown-handle", InvalidHandle, Error,
     "A handle is null, garbage or of another type.")

RULE(WrongCopyKind, "wrong-copy-kind", WrongDirection, Warning,
     "The direction of a copy contradicts where its pointers point.")

RULE(CopyOverlap, "copy-overlap", Overlap, Error,
     "The source and destination of a copy overlap.")
RULE(CopyOntoItself, "copy-onto-itself", Overlap, Warning,
     "The source and destination of a copy are the same.")

RULE(MemoryLeak, "memory-leak", Leak, Error,
     "Memory was never released and nothing points to it.")
RULE(HandleLeak, "handle-leak", Leak, Warning,
     "A texture, surface, pool or other handle was never destroyed and nothing holds it.")
RULE(StillReachable, "still-reachable", Leak, Note,
     "Memory is still referenced at exit.")
RULE(HeldByLibrary, "held-by-library", Leak, Note,
     "A ROCm library or caching allocator holds memory at exit.")
RULE(DroppedByReset, "dropped-by-reset", Leak, Note,
     "hipDeviceReset dropped memory that was never released.")

RULE(UnorderedAccess, "unordered-access", StreamRace, Error,
     "Two streams touch the same bytes, one writes, and nothing orders them.")
RULE(IncidentalWait, "incidental-wait", StreamRace, Warning,
     "Two accesses are ordered only by a wait that HIP does not promise.")
RULE(UseBeforeAsyncAlloc, "use-before-async-alloc", StreamRace, Error,
     "Stream-ordered memory is used on a stream that did not wait for its allocation.")
RULE(AsyncFreeRace, "async-free-race", StreamRace, Error,
     "Stream-ordered memory is freed on a stream that did not wait for its use.")
RULE(KernelCopyRace, "kernel-copy-race", StreamRace, Warning,
     "A kernel's argument points at bytes that an unordered copy or fill touches.")
RULE(KernelKernelRace, "kernel-kernel-race", StreamRace, Note,
     "Unordered kernels are given the same pointer.")

RULE(UninitializedRead, "uninitialized-read", UninitializedRead, Warning,
     "Device memory that was never written is read back.")

RULE(RedzoneOverwritten, "redzone-overwritten", KernelOverrun, Error,
     "A kernel wrote before the start or past the end of an allocation.")

RULE(GpuMemoryFault, "gpu-memory-fault", GpuFault, Error,
     "The GPU touched a page that it may not.")

RULE(ApiError, "api-error", ApiError, Warning,
     "A HIP call failed for a reason that no other rule explains.")
RULE(OutOfMemory, "out-of-memory", ApiError, Note,
     "An allocation failed for lack of memory.")

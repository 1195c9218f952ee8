// The one list of rules. Ids are permanent. scripts/update-docs makes docs/reference/rules.md.
// RULE(Name, id, Kind, default Severity, summary, explanation, example, fix)
// clang-format off

RULE(CopyPastEnd, "copy-past-end", OutOfBounds, Error,
     "A copy runs past the end of HIP memory.",
     "The bytes that the copy needs, counted from the pointer, do not fit in the allocation or "
     "symbol that it points into. For a 2D or 3D copy they reach from the first byte of the "
     "first row to the last byte of the last.",
     "hipMalloc(&d, n);\n"
     "hipMemcpy(d, h, n * sizeof(float), hipMemcpyHostToDevice);",
     "Derive the allocation's size and the copy's from one value, in bytes, and subtract any "
     "offset.")
RULE(FillPastEnd, "fill-past-end", OutOfBounds, Error,
     "A fill runs past the end of HIP memory.",
     "The fill does not fit in its allocation. The D16 and D32 fills count elements, not bytes, "
     "and the runtime ignores the pitch when it checks 2D and 3D fills.",
     "hipMalloc(&d, 1024);\n"
     "hipMemsetD32(d, 0, 1024);  // 4,096 bytes",
     "Give the count in the unit that the call takes, and use the pitch and height of the "
     "allocation.")
RULE(RangePastEnd, "range-past-end", OutOfBounds, Error,
     "A range given to advise, prefetch, map, register or bind runs past its memory.",
     "The call acts on a range of addresses that starts inside an allocation and ends outside "
     "it.",
     "hipMallocManaged(&m, 4096);\n"
     "hipMemPrefetchAsync(m + 1024, 4096, 0, stream);",
     "Shorten the range by the pointer's offset into the allocation.")
RULE(HostBufferOverrun, "host-buffer-overrun", OutOfBounds, Error,
     "A copy runs past the end of a heap block, variable, stack or mapping.",
     "The host side of the copy is ordinary memory that is too short. The runtime never checks "
     "this, so the copy silently reads or overwrites whatever comes next.",
     "std::vector<float> h(100);\n"
     "hipMemcpy(h.data(), d, 101 * sizeof(float), hipMemcpyDeviceToHost);",
     "Size the host buffer for the whole copy. For a vector, call resize, not reserve.")
RULE(ArrayRegionPastEnd, "array-region-past-end", OutOfBounds, Error,
     "A region does not fit in its array.",
     "The origin plus the extent exceeds the array's width, height or depth. hipMemcpy3D counts "
     "an array's width in elements; the 2D and driver calls count it in bytes.",
     "hipMallocArray(&a, &float_desc, 64, 64);\n"
     "hipMemcpy2DToArray(a, 0, 1, h, 256, 256, 64, hipMemcpyHostToDevice);",
     "Subtract the origin from the extent, and check the unit of the width.")
RULE(SizeOverflow, "size-overflow", OutOfBounds, Error,
     "A size, pitch or offset overflows the address space.",
     "The arithmetic of the call does not fit in 64 bits. Usually a negative int was converted "
     "to size_t.",
     "int bytes = rows * columns * 4;  // overflows\n"
     "hipMemset(d, 0, bytes);",
     "Compute sizes in size_t from the first factor on.")
RULE(UnmappedAccess, "unmapped-access", OutOfBounds, Error,
     "An access reaches reserved addresses that have no memory mapped.",
     "The addresses were reserved with hipMemAddressReserve, but part of the access has no "
     "mapping: none was made, or it was removed.",
     "hipMemAddressReserve(&p, 2 * size, 0, nullptr, 0);\n"
     "hipMemMap(p, size, 0, handle, 0);\n"
     "hipMemset(p, 0, 2 * size);",
     "Map the whole range first, or stay within the part that is mapped.")

RULE(AccessAfterFree, "access-after-free", UseAfterFree, Error,
     "HIP memory is used after it was freed.",
     "The pointer leads into an allocation that has been released. The runtime may take it for "
     "host memory and crash, or may already have given the memory to someone else.",
     "hipFree(d);\n"
     "hipMemcpy(h, d, n, hipMemcpyDeviceToHost);",
     "Free the memory after its last use. Look for a copied owner whose destructor ran early.")
RULE(AccessAfterReset, "access-after-reset", UseAfterFree, Error,
     "Memory is used after hipDeviceReset dropped it.",
     "hipDeviceReset releases every allocation on the device, so pointers from before it are "
     "dead.",
     "hipMalloc(&d, n);\n"
     "hipDeviceReset();\n"
     "hipMemset(d, 0, n);",
     "Allocate again after the reset, or remove the reset.")
RULE(HostAccessAfterFree, "host-access-after-free", UseAfterFree, Error,
     "A copy uses a heap block that was freed.",
     "The host side of the copy was given to free or delete, or moved by realloc or by a growing "
     "vector.",
     "float* h = values.data();\n"
     "values.resize(2 * values.size());\n"
     "hipMemcpy(d, h, n, hipMemcpyHostToDevice);",
     "Keep the buffer alive until the copy, and take its address again after resizing it.")
RULE(FreedWhileRegistered, "freed-while-registered", UseAfterFree, Warning,
     "Host memory is freed while it is still registered.",
     "The runtime still has these pages pinned and mapped. Whatever the heap puts there next is "
     "taken for registered memory.",
     "hipHostRegister(h, n, 0);\n"
     "free(h);",
     "Call hipHostUnregister before freeing the memory.")
RULE(FreedWhileInUse, "freed-while-in-use", UseAfterFree, Warning,
     "Host memory is freed before a wait for the asynchronous copy that uses it.",
     "An asynchronous copy may still be reading or writing the buffer, because the host has not "
     "waited for it.",
     "hipMemcpyAsync(h, d, n, hipMemcpyDeviceToHost, stream);\n"
     "free(h);",
     "Synchronise the stream, or an event recorded after the copy, before freeing the buffer.")
RULE(TextureBackingFreed, "texture-backing-freed", UseAfterFree, Warning,
     "Memory is freed beneath a texture or surface object that is used afterwards.",
     "A texture or surface object refers to its memory but does not keep it alive.",
     "hipCreateTextureObject(&texture, &resource, &sampling, nullptr);\n"
     "hipFreeArray(resource.res.array.array);\n"
     "sample<<<grid, block>>>(texture);",
     "Destroy the object first, and free its memory after the last kernel that uses it.")
RULE(KernelArgumentFreed, "kernel-argument-freed", UseAfterFree, Warning,
     "A kernel argument points to freed memory.",
     "The kernel is given a pointer into a released allocation. This is a warning because the "
     "kernel may never use that argument.",
     "hipFree(d);\n"
     "scale<<<grid, block>>>(d, n);",
     "Free the memory after the launch, or pass null for an argument that is not used.")

RULE(FreedTwice, "freed-twice", DoubleFree, Error,
     "Memory or a handle is released twice.",
     "The allocation or object has already been released. Had its address been reused, this call "
     "would have released someone else's.",
     "hipFree(d);\n"
     "hipFree(d);",
     "Give it one owner that cannot be copied, or set the pointer to null when it is freed.")
RULE(FreeAfterReset, "free-after-reset", DoubleFree, Warning,
     "Memory is freed after hipDeviceReset dropped it.",
     "The reset already released this memory. Some runtimes return an error and others ignore "
     "the call.",
     "hipDeviceReset();\n"
     "hipFree(d);",
     "Free before the reset. Objects whose destructors free memory must go out of scope first.")

RULE(FreeInterior, "free-interior", InvalidFree, Error,
     "The pointer to release is inside an allocation, not at its start.",
     "The pointer was advanced after it was allocated. The runtime may release the whole "
     "allocation around it.",
     "hipMalloc(&d, n);\n"
     "d += 16;\n"
     "hipFree(d);",
     "Keep the pointer that the allocator returned, and free that.")
RULE(FreeForeign, "free-foreign", InvalidFree, Error,
     "The pointer to release did not come from HIP.",
     "The pointer is uninitialised, or leads to the host's heap, stack or static data.",
     "float* h = new float[n];\n"
     "hipFree(h);",
     "Release memory with the partner of the function that allocated it, and initialise pointers "
     "to null.")
RULE(ReleaseRangeMismatch, "release-range-mismatch", InvalidFree, Error,
     "The range to unmap or unreserve is not one that was mapped or reserved.",
     "The address and size must be those of whole mappings, or of one reservation. The runtime "
     "does not match them, and can crash.",
     "hipMemMap(p, 2 * size, 0, handle, 0);\n"
     "hipMemUnmap(p, size);",
     "Pass the address and size that were given to hipMemMap or hipMemAddressReserve.")

RULE(FreeWrongKind, "free-wrong-kind", MismatchedFree, Warning,
     "Memory is released with the function for another kind, which this runtime tolerates.",
     "HIP documents an error for this, and CUDA returns one, but AMD's runtime releases the "
     "memory.",
     "hipHostMalloc(&h, n, 0);\n"
     "hipFree(h);",
     "Pair hipMalloc with hipFree, and hipHostMalloc with hipHostFree.")
RULE(FreeNotOwned, "free-not-owned", MismatchedFree, Error,
     "Memory is released with a function that cannot release it.",
     "Registered, mapped and imported memory, and device variables, each have their own way of "
     "being released, or none.",
     "hipHostRegister(h, n, 0);\n"
     "hipHostFree(h);",
     "Use the partner of the call that made the memory known, such as hipHostUnregister or "
     "hipIpcCloseMemHandle.")
RULE(HostFreeOfHipMemory, "host-free-of-hip-memory", MismatchedFree, Error,
     "HIP memory is given to free, realloc or delete.",
     "The C library did not allocate this memory, so it will crash or corrupt its heap.",
     "hipHostMalloc(&h, n, 0);\n"
     "delete[] h;",
     "Use hipHostFree or hipFree, and give smart pointers a deleter that calls it.")

RULE(NullPointer, "null-pointer", InvalidPointer, Error,
     "The memory to work on is null.",
     "A call with a size other than zero is given a null pointer. Often an allocation failed and "
     "its result went unchecked.",
     "float* d = nullptr;\n"
     "hipMemset(d, 0, n);",
     "Allocate first, and check the result of the allocation.")
RULE(WildPointer, "wild-pointer", InvalidPointer, Error,
     "A pointer leads to nothing that is allocated or mapped.",
     "Neither HIP nor the operating system knows this address. The pointer is uninitialised, "
     "corrupt, or far outside its allocation.",
     "float* d;  // never set\n"
     "hipMemcpy(d, h, n, hipMemcpyHostToDevice);",
     "Initialise the pointer, and check the arithmetic that produced it.")
RULE(PageableForDevice, "pageable-for-device", InvalidPointer, Error,
     "Ordinary host memory is given where HIP memory is required.",
     "The call works only on memory that HIP allocated or registered. A common cause is passing "
     "the address of a pointer for the pointer itself.",
     "hipMalloc(&d, n);\n"
     "hipMemset(&d, 0, n);",
     "Pass a device pointer, or use the host's own function, such as memset.")
RULE(WriteToReadOnly, "write-to-read-only", InvalidPointer, Error,
     "A copy or fill writes to read-only memory.",
     "The destination is constant data, a read-only mapping, or a range that was marked "
     "read-only.",
     "static const float table[4] = {1, 2, 3, 4};\n"
     "hipMemcpy((void*)table, d, sizeof table, hipMemcpyDeviceToHost);",
     "Check that the destination and the source are not swapped, or make the memory writable.")
RULE(AccessNotGranted, "access-not-granted", InvalidPointer, Error,
     "Mapped memory is used before hipMemSetAccess allowed it.",
     "A new mapping cannot be reached by any device until access to it is granted.",
     "hipMemMap(p, size, 0, handle, 0);\n"
     "hipMemset(p, 0, size);",
     "Call hipMemSetAccess for the range, for each device that uses it.")
RULE(UnknownSymbol, "unknown-symbol", InvalidPointer, Error,
     "The symbol is not a device variable.",
     "Symbol calls take the host's name for a __device__ or __constant__ variable. This is a "
     "string, a device pointer or an ordinary variable.",
     "hipMemcpyToSymbol(\"weights\", h, n);",
     "Pass HIP_SYMBOL(variable), or use hipMemcpy for memory from hipMalloc.")
RULE(KernelArgumentPageable, "kernel-argument-pageable", InvalidPointer, Warning,
     "A kernel argument points to host memory that the device cannot reach.",
     "The argument points to the host's heap, stack or static data, and this device cannot "
     "access pageable memory. The kernel faults if it uses it.",
     "std::vector<float> h(n);\n"
     "scale<<<grid, block>>>(h.data(), n);",
     "Copy the data to the device, or allocate it with hipHostMalloc or hipMallocManaged.")
RULE(KernelArgumentNoPeer, "kernel-argument-no-peer", InvalidPointer, Warning,
     "A kernel argument points to another device's memory without peer access.",
     "The memory is on a device other than the one that runs the kernel, and peer access between "
     "them is not enabled.",
     "hipSetDevice(0);\n"
     "hipMalloc(&d, n);\n"
     "hipSetDevice(1);\n"
     "scale<<<grid, block>>>(d, n);",
     "Launch on the device that owns the memory, or call hipDeviceEnablePeerAccess.")

RULE(PitchBelowWidth, "pitch-below-width", InvalidPitch, Error,
     "A pitch is smaller than the width of a row.",
     "Rows would overlap. A pitch is the distance between rows in bytes, not in elements.",
     "hipMemcpy2D(d, pitch, h, columns, columns * sizeof(float), rows, hipMemcpyHostToDevice);",
     "Give the pitch in bytes. For packed host data it equals the width.")
RULE(RowExceedsPitch, "row-exceeds-pitch", InvalidPitch, Warning,
     "The x offset plus the width exceeds the pitch.",
     "Each row of the region starts in one row of the buffer and ends in the next.",
     "copy.dstPitch = 512;\n"
     "copy.dstXInBytes = 128;\n"
     "copy.WidthInBytes = 512;\n"
     "hipMemcpyParam2D(&copy);",
     "Subtract the x offset from the width.")
RULE(SliceBelowHeight, "slice-below-height", InvalidPitch, Error,
     "A slice has fewer rows than the region needs.",
     "Slices would overlap. The height in a pitched pointer or descriptor is that of the whole "
     "buffer, not of the region.",
     "parms.dstPtr = make_hipPitchedPtr(d, pitch, width, 8);\n"
     "parms.extent = make_hipExtent(width, 16, 4);\n"
     "hipMemcpy3D(&parms);",
     "Set ysize, or srcHeight and dstHeight, to the number of rows in each slice of the buffer.")

RULE(ChannelCount, "channel-count", InvalidFormat, Error,
     "A format has a channel count other than 1, 2 or 4.",
     "Arrays and textures have no three-channel formats, and channels must be filled from x on.",
     "auto desc = hipCreateChannelDesc(8, 8, 8, 0, hipChannelFormatKindUnsigned);\n"
     "hipMallocArray(&a, &desc, width, height);",
     "Pad three-channel data to four channels.")
RULE(ChannelFormat, "channel-format", InvalidFormat, Error,
     "A format's kind or channel widths are not valid.",
     "Channels must all have the same width: 8, 16 or 32 bits for integers, 16 or 32 for floats. "
     "Widths are in bits, not bytes.",
     "auto desc = hipCreateChannelDesc(4, 0, 0, 0, hipChannelFormatKindFloat);\n"
     "hipMallocArray(&a, &desc, width, height);",
     "Use hipCreateChannelDesc<T>(), or give the widths in bits.")
RULE(PartialElement, "partial-element", InvalidFormat, Error,
     "A width or offset is not a whole number of array elements.",
     "The runtime rounds the value down to whole elements, so fewer bytes move, or they land "
     "elsewhere.",
     "hipMallocArray(&a, &float4_desc, 10, 10);\n"
     "hipMemcpy2DToArray(a, 0, 0, h, 160, 10, 10, hipMemcpyHostToDevice);",
     "Multiply the width and the x offset by the size of an element.")
RULE(ElementSizeMismatch, "element-size-mismatch", InvalidFormat, Error,
     "A copy joins arrays whose elements differ in size.",
     "The width of such a copy counts elements, so it would be a different number of bytes on "
     "each side.",
     "parms.srcArray = array_of_float;\n"
     "parms.dstArray = array_of_float4;\n"
     "hipMemcpy3D(&parms);",
     "Give both arrays elements of one size, or copy through linear memory.")

RULE(ArrayShape, "array-shape", InvalidArgument, Error,
     "An array's extent or flags are not valid, or exceed the device's limits.",
     "An array needs a width. Its height and depth must suit its flags, and each must be within "
     "the device's limits.",
     "hipMalloc3DArray(&a, &desc, make_hipExtent(0, 64, 64), 0);",
     "Give the extent in elements, with 0 only for the dimensions that the array does not have.")
RULE(PartialArrayCopy, "partial-array-copy", InvalidArgument, Error,
     "hipMemcpyToArray or hipMemcpyFromArray is asked for a part of an array.",
     "The runtime divides the count by the array's full height to get the width of a row. Unless "
     "the count covers the whole array, a smaller rectangle moves, or nothing does, and the call "
     "still succeeds.",
     "hipMallocArray(&a, &float_desc, 64, 64);\n"
     "hipMemcpyToArray(a, 0, 0, h, 64 * 32 * sizeof(float), hipMemcpyHostToDevice);",
     "Use hipMemcpy2DToArray or hipMemcpy2DFromArray, which take the rectangle.")
RULE(NullArgument, "null-argument", InvalidArgument, Error,
     "A descriptor or result pointer is null.",
     "The call must read or write through this argument.",
     "void** result = nullptr;\n"
     "hipMalloc(result, n);",
     "Pass the address of a variable.")
RULE(InvalidValue, "invalid-value", InvalidArgument, Error,
     "A flag, kind, size or device number is not valid.",
     "The argument is outside the values that the call accepts.",
     "hipMemcpy(d, h, n, static_cast<hipMemcpyKind>(7));",
     "Use one of the documented values, and check the order of the arguments.")
RULE(ContradictoryDescriptor, "contradictory-descriptor", InvalidArgument, Error,
     "A descriptor's fields contradict each other.",
     "For example, one side names both an array and a pointer, or neither, or its memory type "
     "selects a field that is empty.",
     "hipMemcpy3DParms parms;  // not zeroed\n"
     "parms.srcPtr = source;\n"
     "parms.dstArray = array;\n"
     "hipMemcpy3D(&parms);",
     "Zero the descriptor, then set only the fields for each side's kind of memory.")
RULE(Misaligned, "misaligned", InvalidArgument, Error,
     "An address, size or pitch lacks the required alignment.",
     "The value must be a multiple of an element's size, of the texture alignment or of the "
     "allocation granularity.",
     "hipMemCreate(&handle, 1000, &properties, 0);",
     "Round it up to the alignment that the finding gives.")
RULE(RegisterTwice, "register-twice", InvalidArgument, Warning,
     "Memory to register is already registered or was allocated by HIP.",
     "The range overlaps memory that HIP already knows. Some runtimes refuse this, and others "
     "lose track of the first registration.",
     "hipHostRegister(h, n, 0);\n"
     "hipHostRegister(h, n, 0);",
     "Register each range once. Memory from hipHostMalloc needs no registration.")
RULE(LaunchShape, "launch-shape", InvalidArgument, Error,
     "A launch's grid, block or shared memory is impossible on this device.",
     "A dimension is zero, or the launch exceeds a limit of the device. The kernel does not run, "
     "and <<<>>> returns no error to say so.",
     "scale<<<n / 256, 256>>>(d, n);  // no blocks if n < 256",
     "Round the grid up, skip empty launches, and check that grid and block are not swapped.")

RULE(StaleHandle, "stale-handle", InvalidHandle, Error,
     "A stream, event, array or other handle is used after it was destroyed.",
     "The object behind the handle is gone. The runtime often follows such a handle into freed "
     "memory.",
     "hipStreamDestroy(stream);\n"
     "hipMemsetAsync(d, 0, n, stream);",
     "Destroy the object after its last use, and give it one owner.")
RULE(UnknownHandle, "unknown-handle", InvalidHandle, Error,
     "A handle is null, garbage or of another type.",
     "No call created an object of the required type with this value.",
     "hipEvent_t event = nullptr;\n"
     "hipEventRecord(event, stream);",
     "Create the object first, and check the result of creating it.")

RULE(WrongCopyKind, "wrong-copy-kind", WrongDirection, Warning,
     "The direction of a copy contradicts where its pointers point.",
     "HIP leaves this undefined. AMD's runtime goes by the pointers for 1D copies, so the "
     "program may work until it is ported. Often the pointers are swapped.",
     "hipMemcpy(h, d, n, hipMemcpyHostToDevice);",
     "The destination comes first. Correct the pointers or the kind, or use hipMemcpyDefault.")

RULE(CopyOverlap, "copy-overlap", Overlap, Error,
     "The source and destination of a copy overlap.",
     "Like memcpy, a HIP copy moves bytes in no set order, so some may be overwritten before "
     "they are read.",
     "hipMemcpy(d, d + 1, n - 1, hipMemcpyDeviceToDevice);",
     "Copy through a second buffer.")
RULE(CopyOntoItself, "copy-onto-itself", Overlap, Warning,
     "The source and destination of a copy are the same.",
     "The copy changes nothing, so one of its pointers is probably not the one that was meant.",
     "hipMemcpy(current, current, n, hipMemcpyDeviceToDevice);",
     "Correct the pointer, or skip the copy when both are equal.")

RULE(MemoryLeak, "memory-leak", Leak, Error,
     "Memory was never released and nothing points to it.",
     "At exit the allocation is live, and no pointer to it is left in the program's memory. "
     "Leaks are grouped by the stack that allocated them.",
     "hipMalloc(&scratch, n);\n"
     "if (failed) return;\n"
     "hipFree(scratch);",
     "Release it on every path, best from a destructor.")
RULE(HandleLeak, "handle-leak", Leak, Warning,
     "A texture, surface, pool or other handle was never destroyed and nothing holds it.",
     "At exit the object is live, and no copy of its handle is left in the program's memory.",
     "for (int i = 0; i < frames; ++i) {\n"
     "  hipCreateTextureObject(&texture, &resource, &sampling, nullptr);\n"
     "}",
     "Destroy each object when it is no longer needed.")
RULE(StillReachable, "still-reachable", Leak, Note,
     "Memory is still referenced at exit.",
     "The allocation was never released, but the program still had a pointer to it, as with a "
     "cache or a singleton.",
     "static float* workspace;\n"
     "hipMalloc(&workspace, n);",
     "Nothing is needed, unless the amount grows as the program runs.")
RULE(HeldByLibrary, "held-by-library", Leak, Note,
     "A ROCm library or caching allocator holds memory at exit.",
     "Libraries such as rocBLAS, and the allocators of PyTorch, XLA and CuPy, keep memory until "
     "the process ends.",
     "rocblas_create_handle(&handle);  // never destroyed",
     "Nothing is needed. Destroying the library's handles, or emptying its cache, returns the "
     "memory sooner.")
RULE(DroppedByReset, "dropped-by-reset", Leak, Note,
     "hipDeviceReset dropped memory that was never released.",
     "The allocation was live when the device was reset. The reset releases it, and so hides "
     "whether it would have leaked.",
     "hipMalloc(&d, n);\n"
     "hipDeviceReset();",
     "Free the memory before the reset, or remove the reset to check for leaks.")

RULE(UnorderedAccess, "unordered-access", StreamRace, Error,
     "Two streams touch the same bytes, one writes, and nothing orders them.",
     "No event, synchronisation or rule of the null stream puts one operation before the other, "
     "so the result depends on timing.",
     "hipMemsetAsync(d, 0, n, first);\n"
     "hipMemcpyAsync(h, d, n, hipMemcpyDeviceToHost, second);",
     "Record an event on the first stream and make the second wait for it, or use one stream.")
RULE(IncidentalWait, "incidental-wait", StreamRace, Warning,
     "Two accesses are ordered only by a wait that HIP does not promise.",
     "A call between them happens to block on this runtime, but is not documented to, and may "
     "not in another version.",
     "hipMemsetAsync(d, 0, n, first);\n"
     "hipStreamDestroy(first);\n"
     "hipMemcpyAsync(h, d, n, hipMemcpyDeviceToHost, second);",
     "Add an explicit event or synchronisation.")
RULE(UseBeforeAsyncAlloc, "use-before-async-alloc", StreamRace, Error,
     "Stream-ordered memory is used on a stream that did not wait for its allocation.",
     "hipMallocAsync returns at once. Until its stream reaches the allocation, the memory may "
     "still be in use by its previous owner.",
     "hipMallocAsync(&d, n, first);\n"
     "hipMemsetAsync(d, 0, n, second);",
     "Make the second stream wait for an event recorded after the allocation.")
RULE(AsyncFreeRace, "async-free-race", StreamRace, Error,
     "Stream-ordered memory is freed on a stream that did not wait for its use.",
     "The pool may hand the memory out again while the other stream is still using it.",
     "hipMemsetAsync(d, 0, n, first);\n"
     "hipFreeAsync(d, second);",
     "Free on the stream that used it last, or make the freeing stream wait for that one.")
RULE(KernelCopyRace, "kernel-copy-race", StreamRace, Warning,
     "A kernel's argument points at bytes that an unordered copy or fill touches.",
     "Nothing orders the kernel and the copy or fill. This is a warning because hipcheck cannot "
     "see which bytes a kernel touches.",
     "scale<<<grid, block, 0, first>>>(d, n);\n"
     "hipMemcpyAsync(h, d, n, hipMemcpyDeviceToHost, second);",
     "Order them with an event, or put both on one stream.")
RULE(KernelKernelRace, "kernel-kernel-race", StreamRace, Note,
     "Unordered kernels are given the same pointer.",
     "This is harmless if both only read, or work on different parts, which hipcheck cannot see.",
     "produce<<<grid, block, 0, first>>>(d);\n"
     "consume<<<grid, block, 0, second>>>(d);",
     "If one writes what the other uses, order them with an event.")

RULE(UninitializedRead, "uninitialized-read", UninitializedRead, Warning,
     "Device memory that was never written is read back.",
     "With deep=1, new device memory is filled with a pattern, and a copy to the host found that "
     "pattern. Device memory is not zeroed when it is allocated.",
     "hipMalloc(&d, n);\n"
     "hipMemcpy(h, d, n, hipMemcpyDeviceToHost);",
     "Initialise the memory, or check that the kernel's grid covers all of it.")

RULE(RedzoneOverwritten, "redzone-overwritten", KernelOverrun, Error,
     "A kernel wrote before the start or past the end of an allocation.",
     "With deep=1, each device allocation has a pattern on both sides, and that pattern has "
     "changed. serialize_launches=1 ties the write to one launch.",
     "__global__ void clear(float* d) {\n"
     "  d[blockIdx.x * blockDim.x + threadIdx.x] = 0;  // no bound\n"
     "}",
     "Return from the kernel when its index is past the end.")

RULE(GpuMemoryFault, "gpu-memory-fault", GpuFault, Error,
     "The GPU touched a page that it may not.",
     "The driver reported a fault, and the finding says what lay at or near that page. With "
     "guard_pages=1 most overruns fault, and serialize_launches=1 ties a fault to one launch.",
     "hipMalloc(&d, 256);\n"
     "clear<<<100000, 256>>>(d);",
     "Check the kernel's indexing, and that its pointers are live and on this device.")

RULE(ApiError, "api-error", ApiError, Warning,
     "A HIP call failed for a reason that no other rule explains.",
     "The runtime returned an error. Queries, polls and answers that programs routinely handle "
     "are not reported.",
     "hipSetDevice(99);",
     "Look the error up in the documentation of the call. Suppress the finding if the program "
     "expects it.")
RULE(OutOfMemory, "out-of-memory", ApiError, Note,
     "An allocation failed for lack of memory.",
     "The finding lists the places that held the most memory at that moment. It is a note "
     "because many programs free a cache and try again.",
     "hipMalloc(&d, size_t{1} << 50);",
     "Check the size for overflow, and release what the listed places no longer need.")

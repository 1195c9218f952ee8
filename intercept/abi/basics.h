// HIP's ABI types, redeclared so that hipcheck builds without HIP's headers. tests/abi checks them
// against the real ones.
#pragma once
#include <cstdint>

namespace hipcheck::hip {

// Pointers and handles are passed like integers, and hipcheck never dereferences these.
using Address = uint64_t;
using Handle = uint64_t;

using Status = int;
inline constexpr Status kSuccess = 0;
inline constexpr Status kErrorInvalidValue = 1;
inline constexpr Status kErrorOutOfMemory = 2;
inline constexpr Status kErrorNotInitialized = 3;
inline constexpr Status kErrorDeinitialized = 4;
inline constexpr Status kErrorInvalidConfiguration = 9;
inline constexpr Status kErrorInvalidPitchValue = 12;
inline constexpr Status kErrorInvalidSymbol = 13;
inline constexpr Status kErrorInvalidMemcpyDirection = 21;
inline constexpr Status kErrorInsufficientDriver = 35;
inline constexpr Status kErrorNoDevice = 100;
inline constexpr Status kErrorInvalidDevice = 101;
inline constexpr Status kErrorEccNotCorrectable = 214;
inline constexpr Status kErrorUnsupportedLimit = 215;
inline constexpr Status kErrorPeerAccessUnsupported = 217;
inline constexpr Status kErrorInvalidHandle = 400;
inline constexpr Status kErrorNotFound = 500;
inline constexpr Status kErrorNotReady = 600;
inline constexpr Status kErrorIllegalAddress = 700;
inline constexpr Status kErrorLaunchTimeOut = 702;
inline constexpr Status kErrorPeerAccessAlreadyEnabled = 704;
inline constexpr Status kErrorPeerAccessNotEnabled = 705;
inline constexpr Status kErrorAssert = 710;
inline constexpr Status kErrorHostMemoryAlreadyRegistered = 712;
inline constexpr Status kErrorLaunchFailure = 719;
inline constexpr Status kErrorNotSupported = 801;
inline constexpr Status kErrorStreamCaptureUnsupported = 900;  // first capture error
inline constexpr Status kErrorStreamCaptureWrongThread = 908;  // last capture error
inline constexpr Status kErrorGraphExecUpdateFailure = 910;

inline constexpr Handle kStreamLegacy = 1;
inline constexpr Handle kStreamPerThread = 2;

}  // namespace hipcheck::hip

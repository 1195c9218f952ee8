// The one table of how HIP's versions differ. Each value is the first release with that behaviour,
// as 100 x major + minor. Ask with RuntimeQueries::has.
#pragma once

namespace hipcheck {

enum class HipChange {
  // Layouts and values.
  kAllocationPropsReordered = 503,
  kMemoryTypesRenumbered = 600,
  kDriverCopyHas64BitFields = 600,
  kDriverFillNodeTakesMemsetParams = 700,
  kLocationsMayBeOnTheHost = 700,
  kAllocationsMayBeManagedOrUncached = 700,

  // What is accepted.
  kIpcOpenNeedsLazyPeerFlag = 600,
  kStreamWaitTakesExternalFlag = 700,
  kGraphMustFreeToRunAgain = 604,
  kAddressRangeResultsAreOptional = 703,
  kGraphLaunchIsCaptured = 703,

  // What a call or a fault leaves behind.
  kReleasesLag = 506,  // a free ends only with the block's last command, and an IPC close never
  kReleasesArePromptAgain = 600,
  kGpuFaultFailsAllLaterCalls = 700,  // instead of aborting

  // What waits.
  kDeviceWorkReturnsEarly = 506,  // synchronous copies and fills within one device
  kPageableRectanglesFollowTheStream = 506,
  kReleasesWaitForOneDevice = 506,
  kStreamWaitLeavesOutTheNullStream = 600,
  kIpcCloseWaitsForAllStreams = 600,
  kSmallUploadsAreStaged = 604,
  kRectangleUploadsAreStaged = 700,
  kRectanglesGoByTheirMemory = 700,  // and not only by the copy's kind
  kAsyncFillOfPinnedMemoryReturnsEarly = 700,
  kFreeOfPoolMemoryDoesNotWait = 700,
  kUnmapWaitsOnTheCurrentDevice = 700,

  // HIP 5.2 counts free memory itself. Later ones ask the driver, which hands out whole pages.
  kFreeMemoryComesFromTheDriver = 503,
};

}  // namespace hipcheck

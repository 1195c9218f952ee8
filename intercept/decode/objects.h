// Creation and destruction, common to all objects with a handle.
#pragma once
#include "intercept/call/call.h"
#include "validators/checks/handles/handles.h"
#include "validators/submit/releases.h"
#include "validators/submit/waits.h"

namespace hipcheck {

// Forwards a call that stores a new handle. Returns its record, or nothing if the call failed.
inline Block create_object(Call& call, const Handle* result, const char* name, NewBlock object) {
  call.require_pointer(result, name);
  if (!call.forward() || !result || *result == 0) return {};
  object.base = *result;
  call.log_arguments(CallRecord::Shape::kAllocate, object.base, 0, object.size);
  return registry().add(call.thread, call.origin, object);
}

inline void destroy_object(Call& call, BlockKind kind, Handle handle, const char* name) {
  call.log_arguments(CallRecord::Shape::kRelease, handle);
  const Block object = check_destruction(call, kind, handle, name);
  const HostWait wait = wait_of_release(call, kind, object ? object->device : call.device());
  wait.complete_if(release_around(call, object, name, call.forwarder()) && handle);
}

}  // namespace hipcheck

#pragma once

namespace hipcheck {

// Tables by device have this many slots. Devices beyond it share slots.
constexpr unsigned kMaxDevices = 256;

constexpr unsigned device_slot(int device) { return static_cast<unsigned>(device) % kMaxDevices; }

}  // namespace hipcheck

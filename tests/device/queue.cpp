// AQL queues: one thread each, running packets strictly in order.
#include <thread>

#include "tests/device/fault.h"
#include "tests/device/kernel.h"
#include "tests/device/signal.h"

namespace softhsa {
namespace {

constexpr uint8_t kBarrierValueFormat = 2;

// Missing from the ROCm 5.2 headers.
struct BarrierValuePacket {
  uint16_t header;
  uint8_t format;
  uint8_t unused[5];
  hsa_signal_t signal;
  int64_t operand;
  int64_t mask;
  uint32_t test;
};

union alignas(64) Packet {
  uint16_t header;
  hsa_kernel_dispatch_packet_t dispatch;  // all kinds keep the completion signal in this place
  hsa_barrier_and_packet_t barrier;
  BarrierValuePacket barrier_value;
};
static_assert(sizeof(Packet) == 64);

using ErrorCallback = void (*)(hsa_status_t, hsa_queue_t*, void*);

class Queue : public hsa_queue_t {
 public:
  Queue(const Agent& agent, uint32_t slots, hsa_queue_type32_t kind, ErrorCallback callback,
        void* data)
      : hsa_queue_t{}, agent_(agent), ring_(slots, Packet{HSA_PACKET_TYPE_INVALID}) {
    static std::atomic<uint64_t> next_id;
    doorbell_.doorbell = true;
    doorbell_.value = -1;
    type = kind;
    features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH;
    base_address = ring_.data();
    doorbell_signal = handle_of<hsa_signal_t>(&doorbell_);
    size = slots;
    id = next_id++;
    if (callback) on_error_ = [=, this](hsa_status_t status) { callback(status, this, data); };
    std::thread([this] { run(); }).detach();
  }

  // The worker may be stuck in a barrier, so it deletes the queue itself when it gets out.
  void close() {
    closed_ = true;
    doorbell_.changed.notify();
    leave();
  }

  mutable std::atomic<uint64_t> write_index{0}, read_index{0};

 private:
  void leave() {
    if (--users_ == 0) delete this;
  }

  void run() {
    pthread_setname_np(pthread_self(), "softhsa-queue");
    for (Packet packet; fetch(packet);) {
      const uint64_t start = now_ns();
      if (!execute(packet)) break;  // a queue that has faulted never moves again
      ++read_index;
      complete(packet.dispatch.completion_signal, start);
    }
    leave();
  }

  // HIP may copy in a packet whose header is already valid, so wait for the doorbell as well.
  bool fetch(Packet& packet) {
    Packet& slot = ring_[read_index % size];
    std::atomic_ref header(slot.header);
    for (;;) {
      const uint32_t ticket = doorbell_.changed.ticket();
      if (closed_) return false;
      if (doorbell_.value >= int64_t(read_index) && (header & 0xff) != HSA_PACKET_TYPE_INVALID)
        break;
      doorbell_.changed.sleep(ticket);
    }
    packet = slot;
    header = HSA_PACKET_TYPE_INVALID;
    return true;
  }

  bool execute(const Packet& packet) {
    switch (packet.header & 0xff) {
      case HSA_PACKET_TYPE_KERNEL_DISPATCH:
        return run_kernel(agent_, packet.dispatch, on_error_);
      case HSA_PACKET_TYPE_BARRIER_AND:
        for (const Condition& condition : until_zero(packet.barrier.dep_signal)) condition.wait();
        return true;
      case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
        if (const auto& p = packet.barrier_value; p.format == kBarrierValueFormat) {
          if (p.signal.handle)
            Condition{&object_of<Signal>(p.signal), hsa_signal_condition_t(p.test), p.operand,
                      p.mask}
                .wait();
          return true;
        }
    }
    die("unsupported AQL packet, header " + std::to_string(packet.header));
  }

  const Agent& agent_;
  std::vector<Packet> ring_;
  QueueErrorHandler on_error_;
  Signal doorbell_;
  std::atomic<bool> closed_{false};
  std::atomic<int> users_{2};  // the creator and the worker
};

const Queue& queue_of(const hsa_queue_t* queue) { return *static_cast<const Queue*>(queue); }

}  // namespace
}  // namespace softhsa

using namespace softhsa;
extern "C" {

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              ErrorCallback callback, void* data, uint32_t, uint32_t,
                              hsa_queue_t** out) {
  if (size == 0 || (size & (size - 1))) return kInvalid;
  *out = new Queue(object_of<Agent>(agent), size, type, callback, data);
  return kOk;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
  static_cast<Queue*>(queue)->close();
  return kOk;
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t* q, uint64_t count) {
  return queue_of(q).write_index.fetch_add(count);
}
uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t* q) {
  return queue_of(q).write_index;
}
uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t* q) { return queue_of(q).read_index; }
uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t* q) {
  return queue_of(q).read_index;
}

hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t*, hsa_amd_queue_priority_t) { return kOk; }
hsa_status_t hsa_amd_queue_cu_set_mask(const hsa_queue_t*, uint32_t, const uint32_t*) {
  return kOk;
}

}  // extern "C"

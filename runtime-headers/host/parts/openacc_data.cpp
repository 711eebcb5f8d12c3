// The routines of openacc.h for data. Most are a directive with one item.
#include "op.h"

using namespace offramp_host;

namespace {

constexpr int now = acc_async_sync;
constexpr unsigned out = OFFRAMP_FROM, finalize = OFFRAMP_DELETE, pointer_only = OFFRAMP_ATTACH_ONLY;

Range bytes_at(const void *data, size_t bytes) { return {address_of(data), address_of(data) + bytes}; }

// Returns the device address of the data, if it was found.
void *run(const char *name, void (*directive)(offramp_op *), unsigned flags, void *data, size_t bytes, int queue) {
  const RoutineOp op(OFFRAMP_OPENACC, name);
  offramp_async(op, queue);
  if (!complete_items(*op)) return data;
  if (!data || !bytes) return present_address(*op, bytes_at(data, 0));
  offramp_item(op, flags, name, data, bytes);
  directive(op);
  const EntryRef &entry = op->pieces.front().entry;
  return entry ? pointer_to(address_of(data) + entry->allocation->offset) : nullptr;
}

void *enter(const char *name, unsigned flags, void *data, size_t bytes, int queue) {
  return run(name, offramp_enter_data, flags, data, bytes, queue);
}

void leave(const char *name, unsigned flags, void *data, size_t bytes, int queue) {
  run(name, offramp_exit_data, flags, data, bytes, queue);
}

void update(const char *name, unsigned flags, void *data, size_t bytes, int queue) {
  run(name, offramp_update, flags, data, bytes, queue);
}

void copy(const char *name, Move move, void *to, void *from, size_t bytes, int queue) {
  if (!bytes) return;
  if (!to || !from) fail(routine(name), "the %s is a null pointer", to ? "source" : "destination");
  const RoutineOp op(OFFRAMP_OPENACC, name);
  offramp_async(op, queue);
  if (offramp_offloads(op))
    op->work.add({move, name, address_of(to), address_of(from), bytes});
  else
    std::memmove(to, from, bytes);
}

void *required_address(const char *name, void *data, size_t bytes, int device) {
  const RoutineOp op(OFFRAMP_OPENACC, name, device);
  void *address = present_address(*op, bytes_at(data, bytes));
  if (!address) fail(op->site, "the %zu bytes at %p are not present on device %d", bytes, data, device);
  return address;
}

void copy_between(const char *name, void *to, void *from, size_t bytes, int to_device, int from_device, int queue) {
  if (!bytes) return;
  const RoutineOp op(OFFRAMP_OPENACC, name, from_device);
  offramp_async(op, queue);
  to = required_address(name, to, bytes, to_device);
  from = required_address(name, from, bytes, from_device);
  if (!complete_items(*op)) return void(std::memmove(to, from, bytes));
  if (to == from) return;
  Transfer transfer{to_device == from_device ? Move::OnDevice : Move::ToPeer, name, address_of(to), address_of(from),
                    bytes};
  transfer.peer = to_device;
  op->work.add(transfer);
}

} // namespace

void *acc_copyin(void *data, size_t bytes) { return enter(__func__, OFFRAMP_TO, data, bytes, now); }
void acc_copyin_async(void *data, size_t bytes, int queue) { enter(__func__, OFFRAMP_TO, data, bytes, queue); }
void *acc_create(void *data, size_t bytes) { return enter(__func__, OFFRAMP_ALLOC, data, bytes, now); }
void acc_create_async(void *data, size_t bytes, int queue) { enter(__func__, OFFRAMP_ALLOC, data, bytes, queue); }
void *acc_present_or_copyin(void *data, size_t bytes) { return acc_copyin(data, bytes); }
void *acc_pcopyin(void *data, size_t bytes) { return acc_copyin(data, bytes); }
void *acc_present_or_create(void *data, size_t bytes) { return acc_create(data, bytes); }
void *acc_pcreate(void *data, size_t bytes) { return acc_create(data, bytes); }

void acc_copyout(void *data, size_t bytes) { leave(__func__, out, data, bytes, now); }
void acc_copyout_async(void *data, size_t bytes, int queue) { leave(__func__, out, data, bytes, queue); }
void acc_copyout_finalize(void *data, size_t bytes) { leave(__func__, out | finalize, data, bytes, now); }
void acc_copyout_finalize_async(void *data, size_t bytes, int queue) {
  leave(__func__, out | finalize, data, bytes, queue);
}
void acc_delete(void *data, size_t bytes) { leave(__func__, OFFRAMP_ALLOC, data, bytes, now); }
void acc_delete_async(void *data, size_t bytes, int queue) { leave(__func__, OFFRAMP_ALLOC, data, bytes, queue); }
void acc_delete_finalize(void *data, size_t bytes) { leave(__func__, finalize, data, bytes, now); }
void acc_delete_finalize_async(void *data, size_t bytes, int queue) { leave(__func__, finalize, data, bytes, queue); }

void acc_update_device(void *data, size_t bytes) { update(__func__, OFFRAMP_TO, data, bytes, now); }
void acc_update_device_async(void *data, size_t bytes, int queue) { update(__func__, OFFRAMP_TO, data, bytes, queue); }
void acc_update_self(void *data, size_t bytes) { update(__func__, out, data, bytes, now); }
void acc_update_self_async(void *data, size_t bytes, int queue) { update(__func__, out, data, bytes, queue); }

void acc_attach(void **pointer) { enter(__func__, pointer_only, pointer, sizeof *pointer, now); }
void acc_attach_async(void **pointer, int queue) { enter(__func__, pointer_only, pointer, sizeof *pointer, queue); }
void acc_detach(void **pointer) { leave(__func__, pointer_only, pointer, sizeof *pointer, now); }
void acc_detach_async(void **pointer, int queue) { leave(__func__, pointer_only, pointer, sizeof *pointer, queue); }
void acc_detach_finalize(void **pointer) { leave(__func__, pointer_only | finalize, pointer, sizeof *pointer, now); }
void acc_detach_finalize_async(void **pointer, int queue) {
  leave(__func__, pointer_only | finalize, pointer, sizeof *pointer, queue);
}

void acc_map_data(void *data, void *device, size_t bytes) {
  const RoutineOp op(OFFRAMP_OPENACC, __func__);
  if (!complete_items(*op) || !bytes) return;
  if (!data || !device) fail(op->site, "the %s address is a null pointer", data ? "device" : "host");
  if (!associate(*op, bytes_at(data, bytes), address_of(device)))
    fail(op->site, "some of the %zu bytes at %p are already present", bytes, data);
}

void acc_unmap_data(void *data) {
  const RoutineOp op(OFFRAMP_OPENACC, __func__);
  if (complete_items(*op) && !disassociate(*op, address_of(data)))
    fail(op->site, "%p was not mapped by acc_map_data, or a data construct still uses it", data);
}

void *acc_deviceptr(void *data) { return present_address(*RoutineOp(OFFRAMP_OPENACC, __func__), bytes_at(data, 0)); }

int acc_is_present(void *data, size_t bytes) {
  return present_address(*RoutineOp(OFFRAMP_OPENACC, __func__), bytes_at(data, bytes)) != nullptr;
}

void *acc_hostptr(void *device) {
  const RoutineOp op(OFFRAMP_OPENACC, __func__);
  if (!complete_items(*op) || ManagedHeap::owns(address_of(device))) return device;
  Lock lock(op->device->table.mutex);
  for (const auto &listed : op->device->table.entries) {
    const Address host = address_of(device) - listed.second->allocation->offset;
    if (listed.second->host.contains(host)) return pointer_to(host);
  }
  return nullptr;
}

void *acc_malloc(size_t bytes) {
  const Site site = routine(__func__);
  const int number = acc_current_device(site);
  if (!bytes) return nullptr;
  return number < 0 ? std::malloc(bytes) : open_device(site, number).allocate(site, bytes);
}

// The current device may have changed since the allocation.
void acc_free(void *pointer) {
  if (!pointer) return;
  for (int number = 0; number < device_count(); number++)
    if (Device *device = opened_device(number); device && device->free(pointer)) return;
  if (acc_get_device_type() != acc_device_host)
    fail(routine(__func__), "%p is not memory that acc_malloc gave", pointer);
  std::free(pointer);
}

void acc_memcpy_to_device(void *to, void *from, size_t bytes) { copy(__func__, Move::ToDevice, to, from, bytes, now); }
void acc_memcpy_from_device(void *to, void *from, size_t bytes) { copy(__func__, Move::ToHost, to, from, bytes, now); }
void acc_memcpy_device(void *to, void *from, size_t bytes) { copy(__func__, Move::OnDevice, to, from, bytes, now); }

void acc_memcpy_to_device_async(void *to, void *from, size_t bytes, int queue) {
  copy(__func__, Move::ToDevice, to, from, bytes, queue);
}

void acc_memcpy_from_device_async(void *to, void *from, size_t bytes, int queue) {
  copy(__func__, Move::ToHost, to, from, bytes, queue);
}

void acc_memcpy_device_async(void *to, void *from, size_t bytes, int queue) {
  copy(__func__, Move::OnDevice, to, from, bytes, queue);
}

void acc_memcpy_d2d(void *to, void *from, size_t bytes, int to_device, int from_device) {
  copy_between(__func__, to, from, bytes, to_device, from_device, now);
}

void acc_memcpy_d2d_async(void *to, void *from, size_t bytes, int to_device, int from_device, int queue) {
  copy_between(__func__, to, from, bytes, to_device, from_device, queue);
}

// What offramp's runtime tells the simulator about memory and the copies to it.
#pragma once

#include <stddef.h>

namespace offramp_sim {

// Tells the simulator that a pool now uses only `bytes` from `begin` of a device allocation, for the variable `name`
// (copied; may be null). The bytes are poisoned afresh. With 0 bytes the block counts as freed. Takes effect at once,
// so queued work must no longer need the block's previous use.
void restrict_allocation(void *block, void *begin, size_t bytes, const char *name);

// The runtime carves objects out of this managed memory, and nothing else in it may be touched.
void start_pool(void *memory);
void end_pool(void *memory);
// An object starts with 0 bytes and ends with 0. It is aligned to 16 bytes, and 16 unused ones follow it.
void resize_object(void *object, size_t before, size_t bytes);

// Whether the simulator's own code has called, which the runtime API cannot serve.
bool is_calling();

// How many of the bytes at `host` can be read, or written, before the first that would crash the program.
size_t reachable_bytes(const void *host, size_t bytes, bool writes);

// Says that nothing waits for this callback's effect but through the API. It then runs as late as a copy would.
void run_only_when_awaited(const void *callback);

} // namespace offramp_sim

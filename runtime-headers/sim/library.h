// A kernel's heap and assertions.
#pragma once

#include "report.h"

#include <stddef.h>

namespace offramp_sim {

// Null if the heap is full.
void *heap_allocate(size_t bytes);
void heap_free(void *pointer, Caller caller);
[[noreturn]] void fail_assertion(const char *condition, Caller caller);

} // namespace offramp_sim

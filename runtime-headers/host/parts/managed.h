// The program's heap under `-gpu=mem:managed`.
#pragma once

#include "managed_heap.h"

namespace offramp_host {

bool heap_is_managed();
// The object of the managed heap that holds the address. Empty if there is none.
Range managed_object(Address address);

} // namespace offramp_host

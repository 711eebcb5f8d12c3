// The vendors' C++ forms of the allocators, which take the address of any pointer.
#pragma once

#ifdef __cplusplus

#pragma push_macro("API")
#undef API
#define API OFFRAMP_SIM_API

template <class T> API(Error_t) API(Malloc)(T **pointer, size_t bytes) { return API(Malloc)((void **)pointer, bytes); }

template <class T> API(Error_t) API(MallocHost)(T **pointer, size_t bytes) {
  return API(MallocHost)((void **)pointer, bytes);
}

template <class T> API(Error_t) API(MallocManaged)(T **pointer, size_t bytes, unsigned flags = API(MemAttachGlobal)) {
  return API(MallocManaged)((void **)pointer, bytes, flags);
}

#pragma pop_macro("API")

#endif

// A HIP file's constructor runs twice (see offramp_registration.h), and HIP must hear of each kernel and variable once.
#include "support.h"

#if defined(OFFRAMP_HIP) && !defined(OFFRAMP_SIM)

#include <set>

namespace offramp_host {
namespace {

struct Registered {
  std::mutex mutex;
  std::set<std::pair<void *, void *>> objects;
};

bool is_new_to_hip(void *module, void *object) {
  Registered &registered = immortal<Registered>();
  Lock lock(registered.mutex);
  return registered.objects.emplace(module, object).second;
}

} // namespace
} // namespace offramp_host

using namespace offramp_host;

extern "C" {

// As Clang calls them. HIP's headers do not declare them.
void __hipRegisterFunction(void *, void *, char *, char *, int, void *, void *, void *, void *, void *);
void __hipRegisterVar(void *, void *, char *, char *, int, size_t, int, int);
void __hipRegisterManagedVar(void *, void *, void *, char *, size_t, unsigned);
void __hipRegisterSurface(void *, void *, char *, char *, int, int);
void __hipRegisterTexture(void *, void *, char *, char *, int, int, int);

void offramp_hip_function(void *module, void *stub, char *symbol, char *name, int limit, void *thread, void *block,
                          void *threads, void *blocks, void *warp) {
  if (is_new_to_hip(module, stub))
    __hipRegisterFunction(module, stub, symbol, name, limit, thread, block, threads, blocks, warp);
}

void offramp_hip_variable(void *module, void *shadow, char *symbol, char *name, int is_extern, size_t bytes,
                          int is_constant, int is_global) {
  if (is_new_to_hip(module, shadow))
    __hipRegisterVar(module, shadow, symbol, name, is_extern, bytes, is_constant, is_global);
}

void offramp_hip_managed_variable(void *module, void *pointer, void *value, char *name, size_t bytes, unsigned align) {
  if (is_new_to_hip(module, pointer)) __hipRegisterManagedVar(module, pointer, value, name, bytes, align);
}

void offramp_hip_surface(void *module, void *shadow, char *symbol, char *name, int type, int is_extern) {
  if (is_new_to_hip(module, shadow)) __hipRegisterSurface(module, shadow, symbol, name, type, is_extern);
}

void offramp_hip_texture(void *module, void *shadow, char *symbol, char *name, int type, int is_normalised,
                         int is_extern) {
  if (is_new_to_hip(module, shadow)) __hipRegisterTexture(module, shadow, symbol, name, type, is_normalised, is_extern);
}
}

#endif

/* Clauses as translated code writes them, one a line. The compiler supplies sizes and tells pointers from arrays,
 * variable-length ones included. */
#ifndef OFFRAMP_CLAUSES_H
#define OFFRAMP_CLAUSES_H

#define OFFRAMP_DEFAULT_QUEUE (-1)

#ifdef __cplusplus

extern "C++" {
/* Only a pointer binds to the reference. */
template <class Offramp> char (&offramp_pointer_test(Offramp *const volatile __restrict__ &, int))[2];
char offramp_pointer_test(offramp_address, long);

/* map(this[0:1]). nvcc garbles `sizeof *this` in a lambda. */
template <class Offramp> void offramp_map_this(offramp_op *offramp_at, unsigned offramp_how, Offramp *offramp_object) {
  offramp_item(offramp_at, offramp_how, "*this", offramp_object, sizeof(Offramp));
}

struct offramp_ender {
  offramp_op *offramp_ended;
  ~offramp_ender() { offramp_end(offramp_ended); }
};
}

#define OFFRAMP_POINTER_TO(...) __builtin_addressof(__VA_ARGS__)
/* Only a cast takes the address of a restrict pointer. */
#define OFFRAMP_ADDRESS(...) ((offramp_address)OFFRAMP_POINTER_TO(__VA_ARGS__))
#define OFFRAMP_IS_POINTER(base) (sizeof(offramp_pointer_test(base, 0)) == 2)
#define OFFRAMP_END_WITH_BLOCK(op) const offramp_ender op##_ender = {op}

#else

static __inline__ void offramp_end_at(offramp_op *const *offramp_ended) { offramp_end(*offramp_ended); }

#define OFFRAMP_POINTER_TO(object) (&(object))
#define OFFRAMP_ADDRESS(object) ((offramp_address)OFFRAMP_POINTER_TO(object))
#define OFFRAMP_IS_POINTER(base) __builtin_types_compatible_p(__typeof__(base), __typeof__(1 ? (base) : (base)))
#define OFFRAMP_END_WITH_BLOCK(op) offramp_op *const op##_ender __attribute__((cleanup(offramp_end_at), unused)) = op

#endif

/* The number of elements of an array. */
#define OFFRAMP_LENGTH(array) ((offramp_int)(sizeof((array)[0]) ? sizeof(array) / sizeof((array)[0]) : 0))

/* ---- Data clauses ---- */

/* map(object) */
#define OFFRAMP_MAP(op, flags, name, object)                                                                           \
  offramp_item(op, flags, name, OFFRAMP_ADDRESS(object), sizeof(__typeof__(object)))

/* One more [lower:length:stride]. `base` is what it subscripts. */
#define OFFRAMP_SECTION(op, base, lower, length, stride)                                                               \
  offramp_section(op, OFFRAMP_IS_POINTER(base), sizeof((base)[0]), lower, length, stride)

/* map(base[lower:length]) */
#define OFFRAMP_MAP_SECTION(op, flags, name, base, lower, length)                                                      \
  (OFFRAMP_MAP(op, flags, name, base), OFFRAMP_SECTION(op, base, lower, length, 1))

/* ---- The section that a region's loops reach through a pointer ---- */

#ifdef __cplusplus
extern "C" {
#endif

typedef struct offramp_span {
  offramp_int first, count;
} offramp_span;

offramp_span offramp_element(offramp_int index);

/* What a span covers as it moves by `stride` times the variable of a loop. */
offramp_span offramp_sweep(offramp_span span, offramp_int stride, offramp_int first, offramp_int last,
                           offramp_int step);

offramp_span offramp_cover(offramp_span one, offramp_span other);

#ifdef __cplusplus
}
#endif

/* ---- use_device and its kin. Each declares `name`: the pointer's value on the device, or a pointer to what stands
 * for the variable there. ---- */

#define OFFRAMP_DEVICE_POINTER(name, op, pointer, required)                                                            \
  __typeof__(1 ? (pointer) : 0) name = (__typeof__(name))offramp_translate(op, pointer, required)

#define OFFRAMP_DEVICE_OBJECT(name, op, object, required)                                                              \
  __typeof__(object) *name __attribute__((unused)) =                                                                   \
      (__typeof__(name))offramp_translate(op, OFFRAMP_ADDRESS(object), required)

/* For a type that only the compiler knows. GCC's class 5 holds pointers, and in C arrays too. */
#define OFFRAMP_DEVICE_EITHER(name, op, variable, required)                                                            \
  void *name##_value = __builtin_classify_type(variable) == 5 && sizeof(variable) == sizeof(void *)                    \
                           ? offramp_translate(op, *(void *const *)OFFRAMP_ADDRESS(variable), required)                \
                           : 0;                                                                                        \
  __typeof__(variable) *name =                                                                                         \
      (__typeof__(name))(__builtin_classify_type(variable) == 5 && sizeof(variable) == sizeof(void *)                  \
                             ? &name##_value                                                                           \
                             : offramp_translate(op, OFFRAMP_ADDRESS(variable), required))

/* ---- Private copies in the host version of a region. Each hides `original` behind a variable called `name`. ---- */

#define OFFRAMP_PRIVATE(name, original)                                                                                \
  typedef __typeof__(original) offramp_type_of_##name;                                                                 \
  offramp_type_of_##name name __attribute__((unused))

#define OFFRAMP_FIRSTPRIVATE(name, original)                                                                           \
  __typeof__(original) *offramp_outer_##name = OFFRAMP_POINTER_TO(original);                                           \
  __typeof__(*offramp_outer_##name) name __attribute__((unused)) = *offramp_outer_##name

#define OFFRAMP_FIRSTPRIVATE_ARRAY(name, original)                                                                     \
  __typeof__(original) *offramp_outer_##name = &original;                                                              \
  __typeof__(*offramp_outer_##name) name;                                                                              \
  __builtin_memcpy((void *)name, *offramp_outer_##name, sizeof name)

/* For a type that only the compiler knows, which is copied only if it is a scalar. C has no references, so there the
 * copy of a structure goes back. GCC's classes 12 and 13 hold structures and unions. */
#ifdef __cplusplus
#define OFFRAMP_FIRSTPRIVATE_IF_SCALAR(name, original)                                                                 \
  auto &offramp_outer_##name = original;                                                                               \
  offramp::Implicit<decltype(offramp_outer_##name)> name __attribute__((unused)) = offramp_outer_##name
#else
#define OFFRAMP_FIRSTPRIVATE_IF_SCALAR(name, original) OFFRAMP_FIRSTPRIVATE(name, original)
#define OFFRAMP_KEEP_UNLESS_SCALAR(name)                                                                               \
  if (__builtin_classify_type(name) == 12 || __builtin_classify_type(name) == 13) *offramp_outer_##name = name
#endif

#define OFFRAMP_PRIVATE_SECTION(op, name, original, lower, length, copies)                                             \
  __typeof__(&*original) offramp_copy_of_##name =                                                                      \
      (__typeof__(&*original))offramp_host_copy(op, copies ? original + (lower) : 0, sizeof *original * (length)) -    \
      (lower);                                                                                                         \
  __typeof__(offramp_copy_of_##name) name = offramp_copy_of_##name

#endif

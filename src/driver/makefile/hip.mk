# Set these on make's command line. DEVICE_FLAGS, CFLAGS, CXXFLAGS, LDFLAGS and LDLIBS add flags.
ARCH = @ARCH@
HIPCC ?= $(firstword $(shell command -v hipcc) $(wildcard $(addsuffix /bin/hipcc,$(ROCM_PATH) $(HIP_PATH) @USUAL_ROOT@)) hipcc)

comma := ,
NAMED = $(HIPCC)
WRAPPED = $(shell HIP_PLATFORM=amd $(COMPILER) $(QUESTION) 2>&1 | sed -n 's/^Found HIP installation: \(.*\), version.*/\1/p')
DEVICE_COMPILER = HIP_PLATFORM=amd $(COMPILER) $(addprefix --offload-arch=,$(subst $(comma), ,$(ARCH)))
# hipcc's objects need Clang's OpenMP library, which also serves gcc's.
OPENMP_LIBRARY = $(or $(call library,@LIBOMP_DIRS@,libomp.so),$(filter /%,$(shell $(CXX) -print-file-name=libomp.so.5)),-lgomp)

# Clang's new offload driver links device code only along with the host's, so it gets copies that hold nothing else.
# It gives the list of kernels a name of its own, but the entries are still in the original objects.
define LINK_OFFLOADING_SECTIONS
$(foreach object,$^,objcopy --only-section @OFFLOADING_SECTION@ $(object) $(object).device.o &&) \
  $(DEVICE_COMPILER) @OFFLOADING_LINK@ $(^:=.device.o) -o $@
own=$$(nm $@ | sed -n 's/.* __start_\(.*_entries.*\)/\1/p') && common=$${own%_entries*}_entries && test -n "$$own" && \
  objcopy --redefine-sym=__start_$$own=__start_$$common --redefine-sym=__stop_$$own=__stop_$$common \
  --rename-section=$$own=$$common $@
endef
LINK_BUNDLES = $(DEVICE_COMPILER) @DEVICE_LINK@ $^ -o $@
HAS_SECTIONS = $(findstring @OFFLOADING_SECTION@,$(shell readelf -SW $^))
LINK_DEVICE_CODE = $(if $(HAS_SECTIONS),$(LINK_OFFLOADING_SECTIONS),$(LINK_BUNDLES))

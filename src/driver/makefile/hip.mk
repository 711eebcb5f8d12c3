# Set these on make's command line. DEVICE_FLAGS, CFLAGS, CXXFLAGS, LDFLAGS and LDLIBS add flags.
ARCH = @ARCH@
HIPCC ?= $(firstword $(shell command -v hipcc) $(wildcard $(addsuffix /bin/hipcc,$(ROCM_PATH) $(HIP_PATH) @USUAL_ROOT@)) hipcc)

comma := ,
NAMED = $(HIPCC)
WRAPPED = $(shell HIP_PLATFORM=amd $(COMPILER) $(QUESTION) 2>&1 | sed -n 's/^Found HIP installation: \(.*\), version.*/\1/p')
DEVICE_COMPILER = HIP_PLATFORM=amd $(COMPILER) $(addprefix --offload-arch=,$(subst $(comma), ,$(ARCH)))
# hipcc's objects need Clang's OpenMP library, which also serves gcc's.
OPENMP_LIBRARY = $(or $(call library,@LIBOMP_DIRS@,libomp.so),$(filter /%,$(shell $(CXX) -print-file-name=libomp.so.5)),-lgomp)

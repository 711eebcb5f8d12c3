# Set these on make's command line. DEVICE_FLAGS, CFLAGS, CXXFLAGS, LDFLAGS and LDLIBS add flags.
ARCH = @ARCH@
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard $(addsuffix /bin/nvcc,$(CUDA_HOME) $(CUDA_PATH) @USUAL_ROOT@)) nvcc)

comma := ,
NAMED = $(NVCC)
WRAPPED = $(addsuffix /..,$(shell $(COMPILER) $(QUESTION) 2>&1 | sed -n 's/^.. _HERE_=//p'))
CHIPS = $(foreach a,$(subst $(comma), ,$(ARCH)),'-gencode=arch=$(a:sm_%=compute_%),code=[$a,$(a:sm_%=compute_%)]')
DEVICE_COMPILER = $(COMPILER) $(HOST_COMPILER_FLAGS) $(CHIPS)
LINK_DEVICE_CODE = $(DEVICE_COMPILER) @DEVICE_LINK@ $^ -o $@
OPENMP_LIBRARY = -lgomp

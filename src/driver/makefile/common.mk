# The compiler looks for its parts beside the name that it is called by. A link to a wrapper needs that name kept.
FOUND := $(shell command -v $(NAMED))
COMPILER := $(or $(filter %/@COMPILER@,$(realpath $(FOUND))),$(FOUND),$(NAMED))
# A wrapper is asked for its toolkit. One under /usr is on the host compiler's own paths.
QUESTION = @QUESTION@
BESIDE := $(abspath $(dir $(COMPILER))..)
TOOLKIT := $(filter-out /usr,$(if $(wildcard $(BESIDE)/@LANDMARK@),,$(realpath $(WRAPPED))) $(BESIDE))
ROOTS = $(if $(TOOLKIT),$(TOOLKIT) @ROOT_VARIABLES@)
# Finds a file in the toolkit's folders.
find = $(firstword $(wildcard $(foreach root,$(ROOTS),$(foreach folder,$1,$(root)/$(folder)/$2))))
library = $(foreach file,$(call find,$1,$2),$(file) $(if $(findstring .so,$2),-Xlinker -rpath=$(dir $(file))))
TOOLKIT_INCLUDES = $(patsubst %/@HEADER@,-isystem %,$(call find,@INCLUDE_DIRS@,@HEADER@))
LIBRARY_INCLUDES = $(addprefix -idirafter,$(wildcard $(foreach root,$(ROOTS),$(addprefix $(root)/,@INCLUDE_DIRS@))))
vendor_library = $(or $(call library,@LIBRARY_DIRS@,lib$1.so*),$(filter /%,$(shell $(CXX) -print-file-name=lib$1.so)))
LIBRARIES = $(foreach name,$(VENDOR_LIBRARIES),$(call vendor_library,$(name))) \
  $(or $(call library,@LIBRARY_DIRS@,@LIBRARY@),-l:@LIBRARY@) \
  $(OPENMP_LIBRARY) @SYSTEM_LIBRARIES@

RUNTIME = @RUNTIME@
RUNTIME_LIBRARY = $(RUNTIME)/libofframp.a
RUNTIME_OBJECTS = $(patsubst %.cpp,%.o,$(wildcard $(RUNTIME)/host/*.cpp $(RUNTIME)/tasks/*.cpp))
MANAGED_OBJECTS = $(patsubst %.cpp,%.o,$(wildcard $(RUNTIME)/managed/*.cpp))
RUNTIME_HEADERS = $(wildcard $(RUNTIME)/*/*.h $(RUNTIME)/host/parts/*)
INCLUDES = -isystem $(RUNTIME)/include

# Lists the prerequisites by their full paths, and the libraries that they need, for gcc's @FILE.
QUOTED_DIR = $(subst ",\",$(subst \,\\,$(CURDIR)))
WRITE_RESPONSE_FILE = $(file >$@,$(foreach part,$^,"$(QUOTED_DIR)/$(part)") $(LIBRARIES) -Xlinker -znoexecstack)

.PHONY: all objects runtime clean
.DELETE_ON_ERROR:
.SUFFIXES:
all: program
runtime: $(RUNTIME_LIBRARY)

clean:
	rm -rf build program link.rsp $(RUNTIME_LIBRARY) $(RUNTIME_OBJECTS) $(MANAGED_OBJECTS)

build:
	mkdir -p $@

$(RUNTIME_OBJECTS) $(MANAGED_OBJECTS): %.o: %.cpp $(RUNTIME_HEADERS)
	$(CXX) @RUNTIME_FLAGS@ $(INCLUDES) $(TOOLKIT_INCLUDES) -c $< -o $@

$(RUNTIME_LIBRARY): $(RUNTIME_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^


ifeq ($(origin FC),default)
FC = gfortran
endif

build/openacc.mod: $(wildcard $(RUNTIME)/fortran/*) | build
	@version=$$($(FC) -dumpversion) && test $${version%%.*} -ge @OLDEST_GFORTRAN@ || \
	  { echo "gfortran $$version is too old; name gfortran @OLDEST_GFORTRAN@ or later in FC" >&2; exit 1; }
	$(FC) -fsyntax-only -Jbuild $(filter %.f90,$^) && touch $@

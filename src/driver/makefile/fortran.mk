
ifeq ($(origin FC),default)
FC = gfortran
endif

build/openacc.mod: $(wildcard $(RUNTIME)/fortran/*.* $(RUNTIME)/fortran/omp_lib/*) | build
	@version=$$($(FC) -dumpversion) && test $${version%%.*} -ge @OLDEST_GFORTRAN@ || \
	  { echo "gfortran $$version is too old; name gfortran @OLDEST_GFORTRAN@ or later in FC" >&2; exit 1; }
	sh $(RUNTIME)/fortran/omp_lib/complete.sh build/omp_lib $(FC)
	$(FC) -fsyntax-only -Jbuild $(wildcard $(RUNTIME)/fortran/*.f90) && touch $@

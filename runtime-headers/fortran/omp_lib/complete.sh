#!/bin/sh
# complete.sh FOLDER GFORTRAN...
# Fills FOLDER with an omp_lib.mod and an omp_lib.h that hold the additions, unless gfortran's own do.
set -e
folder=$1
shift
here=$(dirname "$0")
mkdir -p "$folder"
rm -f "$folder/omp_lib.mod" "$folder/omp_lib.h"
header=$("$@" -print-file-name=finclude/omp_lib.h)
# All the additions came with one release. A gfortran that was built without OpenMP has nothing to add to.
if test -f "$header" && ! grep -q omp_get_mapped_ptr "$header"; then
  "$@" -fsyntax-only -J"$folder" "$here/module.f90"
  mv "$folder/offramp_omp_lib.mod" "$folder/omp_lib.mod"
  cat "$header" "$here/additions.h" >"$folder/omp_lib.h"
fi

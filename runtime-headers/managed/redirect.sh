#!/bin/sh
# Makes the allocations of an object file come from managed memory. Usage: redirect.sh OBJECT
#
# Its copies of `std::string`'s functions get names of their own. Otherwise the vendors' libraries would call them in
# place of libstdc++'s.
set -eu
allocates='(m|c|re|v)alloc|reallocarray|aligned_alloc|(posix_)?memalign|strn?dup|(cuda|hip)DeviceReset'
new='_Zn[wa]m(St11align_val_t)?(RKSt9nothrow_t)?'
string='_Z(NK?St7__cxx1112basic_stringI|StplI)[cw]St11char_traitsI[cw]ESaI[cw]EE[^ ]*'
symbols=$(nm -P "$1")
printf '%s\n' "$symbols" |
  sed -nE -e "s/^($allocates|$new) U.*/\\1 offramp_managed_\\1/p" -e "s/^($string) [Wn] .*/\\1 \\1.managed/p" |
  objcopy --redefine-syms=/dev/stdin "$1"

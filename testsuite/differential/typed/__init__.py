"""Random cases of C and C++ with mixed types, aliases, calls and host code. `compose` makes one."""

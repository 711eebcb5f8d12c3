// Fortran's functions of strings. Each string is given as its first character and its length.
#pragma once

#include "offramp_dialect.h"

namespace fortran {

// The shorter string counts as padded with blanks.
OFFRAMP_HD int compare(const char *left, long left_length, const char *right, long right_length) {
  for (long at = 0; at < left_length || at < right_length; at++) {
    const unsigned char a = at < left_length ? left[at] : ' ', b = at < right_length ? right[at] : ' ';
    if (a != b) return a - b;
  }
  return 0;
}

template <class String> OFFRAMP_HD String repeated(int code) {
  String string;
  for (char &character : string.text) character = char(code);
  return string;
}

OFFRAMP_HD long len_trim(const char *text, long length) {
  while (length > 0 && text[length - 1] == ' ') length--;
  return length;
}

OFFRAMP_HD long leading_blanks(const char *text, long length) {
  long count = 0;
  while (count < length && text[count] == ' ') count++;
  return count;
}

OFFRAMP_HD long index(const char *text, long length, const char *part, long part_length, bool back) {
  for (long tried = 0, last = length - part_length; tried <= last; tried++) {
    const long at = back ? last - tried : tried;
    if (compare(text + at, part_length, part, part_length) == 0) return at + 1;
  }
  return 0;
}

OFFRAMP_HD long scan(const char *text, long length, const char *set, long set_length, bool back, bool is_in = true) {
  for (long tried = 0; tried < length; tried++) {
    const long at = back ? length - 1 - tried : tried;
    if ((index(set, set_length, text + at, 1, false) != 0) == is_in) return at + 1;
  }
  return 0;
}

OFFRAMP_HD long verify(const char *text, long length, const char *set, long set_length, bool back) {
  return scan(text, length, set, set_length, back, false);
}

} // namespace fortran

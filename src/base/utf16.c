#include "base/utf16.h"

#include "base/heap.h"

/* The C library's. Folders that use HDF5 or MPI may find GNU libiconv's header beside those, and then fail to link. */
#include <iconv.h>
#include <stdint.h>

bool utf16_decode(const char *bytes, size_t size, char **start, char **end) {
  size_t room = size / 2 * 3;
  *start = *end = heap_allocate(room + 1, 1);
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1) return false;
  char *from = (char *)bytes;
  iconv(converter, &from, &size, end, &room);
  iconv_close(converter);
  return size == 0;
}

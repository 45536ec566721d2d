/* Spreading a large file over Lustre's storage targets (OSTs). By default a file lies on one, whose speed all the ranks
 * that write it must share. */
#pragma once

#include "io/folder/directory.h"

enum { STRIPE_BYTES = 1 << 20 };

/* Not collective. directory_create_file(), for a file that will have up to `bytes`. */
spume_status striping_create_file(const directory *place, const char *name, uint64_t bytes, int *descriptor);

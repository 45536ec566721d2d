#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Makes a new UTF-8 string, from `*start` to `*end`, of UTF-16 with a byte order mark. False if it ends early, at bytes
 * that are not UTF-16. */
bool utf16_decode(const char *bytes, size_t size, char **start, char **end);

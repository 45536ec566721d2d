/* Failures travel up as a status; the one message that explains them is kept here. */
#pragma once

#include "spume/spume.h"

enum { STATUS_MESSAGE_SIZE = 4096 };

/* Keeps the message and returns `status`. The arguments may include status_message(), to add context. */
spume_status status_fail(spume_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

const char *status_message(void);

/* A status with its message, kept across calls that may set another. */
typedef struct {
  spume_status status;
  char message[STATUS_MESSAGE_SIZE];
} saved_status;

saved_status status_save(spume_status status);
spume_status status_restore(const saved_status *saved); /* leaves the message alone after a success */

/* Keeps the calling thread's messages in `into`, until it calls this with NULL. */
void status_divert(saved_status *into);

#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    const spume_status tried = (call);                                                                                 \
    if (tried != SPUME_OK) return tried;                                                                               \
  } while (0)

#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char shared_message[STATUS_MESSAGE_SIZE];
static _Thread_local char *message = shared_message;

void status_divert(saved_status *into) { message = into ? into->message : shared_message; }

spume_status status_fail(spume_status status, const char *format, ...) {
  char text[STATUS_MESSAGE_SIZE] = "";
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  memcpy(message, text, STATUS_MESSAGE_SIZE);
  return status;
}

const char *status_message(void) { return message; }

saved_status status_save(spume_status status) {
  saved_status saved = {.status = status};
  memcpy(saved.message, message, STATUS_MESSAGE_SIZE);
  return saved;
}

spume_status status_restore(const saved_status *saved) {
  return saved->status == SPUME_OK ? SPUME_OK : status_fail(saved->status, "%s", saved->message);
}

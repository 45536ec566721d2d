#include "base/interrupt.h"

static interrupt_poll *current_poll;
static const void *current_context;

void interrupt_set(interrupt_poll *poll, const void *context) {
  current_poll = poll;
  current_context = context;
}

spume_status interrupt_check(void) { return current_poll ? current_poll(current_context) : SPUME_OK; }

/* Lets the long loops of a run's set-up end early, when a signal or the wall clock stops the run. */
#pragma once

#include "base/status.h"

/* Once it has failed, it must go on failing. */
typedef spume_status interrupt_poll(const void *context);

/* NULL, as at first, lets nothing interrupt. */
void interrupt_set(interrupt_poll *poll, const void *context);

/* The poll's answer, on this rank alone. A loop that ends on a failure leaves a result that must not be used. */
spume_status interrupt_check(void);

/* The pressure of the water film under each floating body's seated faces, from the water around it. */
#pragma once

#include "kernels/standard/film.h"
#include "structures/trial.h"

/* Takes a body's FILM_SUMS, and follows its centre of mass as that moves by `shift` metres. */
void film_advance(film_state *film, const exact_sum *sums, const kernel_context *context,
                  const step_conditions *conditions, const double shift[3]);

/* The pressure of the water film under each floating body's seated faces, from the water around it. */
#pragma once

#include "solver/bodies.h"

/* Adds the films' loads to the sums of the bodies or of the shapes. For the bodies it also reads the water. */
void film_sum_loads(const body_system *bodies, const step_conditions *conditions, bool of_bodies);

/* Takes a body's FILM_SUMS, and follows its centre of mass as that moves by `shift` metres. */
void film_advance(film_state *film, const exact_sum *sums, const kernel_context *context,
                  const step_conditions *conditions, const double shift[3]);

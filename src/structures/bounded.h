/* Constraints whose impulses are bounded: contacts and joints' limits, which only push, and dry friction. They are
 * solved by projected Gauss-Seidel iteration, in which each impulse moves whole mechanisms as their joints allow. */
#pragma once

#include "structures/mechanism.h"

typedef struct {
  constraint_row row;
  double excess;       /* its rate with no bounded impulse, less the rate that it must keep or have */
  double impulse;      /* a guess, and then the solution */
  double mobility;     /* with the joints; 0 if they leave it none */
  size_t responses[2]; /* by side: its first in bounded_set.responses */
} bounded_row;

/* A row that only pushes, if it has one, and then the rows that friction holds together. Their impulse is at most
 * `strength`, and `friction` times the first's. */
typedef struct {
  size_t first_row;
  bool pushes;
  int sliding_rows;
  double strength, friction;
} bounded_constraint;

/* Start from zero. */
typedef struct {
  size_t count, capacity, row_count, row_capacity, response_count, response_capacity;
  bounded_constraint *items;
  bounded_row *rows;
  double (*responses)[FREEDOMS]; /* what a row's unit impulse gives each body of a mechanism */
  double (*changes)[FREEDOMS];   /* by slot: what the solution gives each body */
  int *changed_at;               /* by mechanism: the last sweep that moved it */
} bounded_set;

void bounded_clear(bounded_set *set);
void bounded_release(bounded_set *set);

/* Adds a constraint, whose rows must follow. Returns its number. */
size_t bounded_add(bounded_set *set, bounded_constraint added);

/* The mechanisms of its bodies must have been factored. */
void bounded_add_row(bounded_set *set, mechanism_set *mechanisms, const constraint_row *row, double excess,
                     double guess);

/* Sweeps until none changes a rate by more than `tolerance`, or a bound on the work is reached. */
void bounded_solve(bounded_set *set, const mechanism_set *mechanisms, double tolerance);

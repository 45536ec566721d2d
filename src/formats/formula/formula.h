/* Arithmetic typed as text, such as "-cos(2*pi*x) * sin(2*pi*z)". docs/case-file.md has the grammar. */
#pragma once

#include "base/status.h"

#include <stdbool.h>

enum { LONGEST_FORMULA = 1000, DEEPEST_FORMULA = 32 };

/* One block of memory: release it with free(). */
typedef struct formula formula;

/* `variables` ends in NULL, and a variable's number is its place there. A failure leaves NULL, and its message gives
 * the column; the caller adds where the text was typed. */
spume_status formula_parse(const char *text, const char *const *variables, formula **parsed);

/* NULL for NULL. */
formula *formula_copy(const formula *original);

const char *formula_text(const formula *parsed);
bool formula_uses(const formula *parsed, int variable);

/* Puts a number in the place of a variable, which is then no longer used. The text stays. */
void formula_bind(formula *parsed, int variable, double value);

/* One side less the other, of the comparison by size that has this number from 0. NULL past the last. */
formula *formula_comparison(const formula *parsed, int number);

/* Reads only the `values` of the variables in use. A comparison gives 1 or 0. NaN passes through everything except the
 * branch that `if` does not take. Safe to call from several threads. */
double formula_value(const formula *parsed, const double *values);

/* As one variable runs from its value up to `up_to`: 1 if the formula is never zero or NaN, 0 if it is always zero, and
 * -1 if it is neither, or if interval arithmetic cannot tell. */
int formula_truth_over(const formula *parsed, const double *values, int variable, double up_to);

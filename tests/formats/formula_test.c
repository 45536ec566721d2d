#include "base/heap.h"
#include "formats/formula/formula.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>

static const char *const NAMES[] = {"x", "depth", NULL};
static const double VALUES[] = {2, 0.25};

static const struct {
  const char *text;
  double value;
} SUMS[] = {{"1 + 2*3 - 4/8", 6.5},
            {"8/2/2 - 1 - 1", 0},
            {"-x^2", -4},
            {"2^3**2", 512},
            {"x^-1 * -+4", -2},
            {" (1+X)*.5e1 ", 15},
            {"cos(2*PI*depth) + sin(pi/2)", 1},
            {"cosh(x)^2 - sinh(x)^2 + sech(x)^2 + tanh(x)^2", 2},
            {"min(x, 1) + max(x, 3) + mod(-1, 3) + hypot(3, 4)", 11},
            {"x + 1 > 2", 1},
            {"(x < 2) + (x <= 2) + (x >= 3) + (x == 2) + (x != 2)", 2},
            {"1 || 0 && 0", 1},
            {"if(x > 1, 7, sqrt(-1))", 7},
            {"log(exp(x)) + log10(100) + abs(-1) + sign(-3) + floor(1.5) + ceil(1.5)", 7},
            {"atan2(1, 0) / asin(1)", 1},
            {"max(sqrt(-1), 0)", NAN},
            {"1 < log(-1)", NAN},
            {"if(0/0, 1, 1)", NAN}};

START_TEST(formulas_give_their_values) {
  formula *parsed;
  ck_assert_msg(formula_parse(SUMS[_i].text, NAMES, &parsed) == SPUME_OK, "%s", status_message());
  const double value = formula_value(parsed, VALUES);
  ck_assert_msg(isnan(SUMS[_i].value) ? isnan(value) : fabs(value - SUMS[_i].value) < 1e-12, "%g", value);
  free(parsed);
}
END_TEST

static const char *const FAULTS[][2] = {
    {"", "column 1 of the formula: expected a number, a name or (, but it ends"},
    {"2x", "column 2 of the formula: expected an operator, but found x. Write a product"},
    {"x * 0,5", "column 6 of the formula: expected an operator, but found ,. Decimals"},
    {"sin(0,5)", "sin takes 1 argument, but has 2"},
    {"(x", "expected an operator or )"},
    {"x)", "column 2"},
    {"1 + t", "column 5 of the formula: \"t\" is not known here. The names are: pi, x, depth, sin()"},
    {"sin x", "sin is a function"},
    {"0 < x < 1", "column 7 of the formula: < follows another"},
    {"x = 1", "Compare with =="},
    {"1e999", "not a finite"},
    {"0x10", "not a finite decimal"},
    {"2*\u03C0", "byte 0xCF"}};

static void expect_refusal(const char *text, const char *part) {
  formula *parsed;
  ck_assert_int_eq(formula_parse(text, NAMES, &parsed), SPUME_BAD_INPUT);
  ck_assert_msg(!parsed && strstr(status_message(), part), "%s", status_message());
}

START_TEST(mistakes_are_named) { expect_refusal(FAULTS[_i][0], FAULTS[_i][1]); }
END_TEST

START_TEST(length_and_depth_are_bounded) {
  char text[LONGEST_FORMULA + 2] = "";
  for (const char *sign = "(-"; *sign; sign++)
    expect_refusal(memset(text, *sign, LONGEST_FORMULA), "nested too deeply");
  expect_refusal(memset(text, '1', LONGEST_FORMULA + 1), "at most 1000 bytes");
}
END_TEST

START_TEST(a_bound_variable_is_no_longer_read) {
  formula *parsed;
  ck_assert_int_eq(formula_parse("depth * depth", NAMES, &parsed), SPUME_OK);
  formula *bound = formula_copy(parsed);
  formula_bind(bound, 1, 3);
  ck_assert(formula_uses(parsed, 1) && !formula_uses(parsed, 0) && !formula_uses(bound, 1));
  ck_assert_double_eq(formula_value(bound, NULL), 9);
  free(parsed), free(bound);
}
END_TEST

START_TEST(any_text_is_evaluated_or_refused) {
  static const char *const pieces[] = {"x", "1", "x", "2.5", "-",    "+", "^", "<",
                                       "(", ")", ",", "if(", "max(", " ", "&&"};
  uint64_t seed = 1;
  int accepted = 0;
  for (int trial = 0; trial < 20000; trial++) {
    char text[128] = "", *end = text;
    for (int piece = 0; piece <= trial % 12; piece++) end = stpcpy(end, pieces[random_bits(&seed) % COUNT_OF(pieces)]);
    formula *parsed;
    if (formula_parse(text, NAMES, &parsed) == SPUME_OK)
      accepted += isfinite(formula_value(parsed, VALUES));
    else
      ck_assert_ptr_nonnull(strstr(status_message(), "column "));
    free(parsed);
  }
  ck_assert_int_gt(accepted, 500);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, formulas_give_their_values, 0, COUNT_OF(SUMS));
  tcase_add_loop_test(tests, mistakes_are_named, 0, COUNT_OF(FAULTS));
  tcase_add_test(tests, length_and_depth_are_bounded);
  tcase_add_test(tests, a_bound_variable_is_no_longer_read);
  tcase_add_test(tests, any_text_is_evaluated_or_refused);
}

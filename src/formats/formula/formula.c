/* A formula is compiled to steps on a stack of numbers. */
#include "formats/formula/formula.h"

#include "base/heap.h"
#include "formats/text/span.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMULA_STACK = 4 * DEEPEST_FORMULA };

/* Where an operation has its extremes over a box of arguments: at the corners; at those of the arguments' sizes; or at
 * the corners if the base is not negative, or if the divisor is not zero. */
typedef enum { TREND_UNKNOWN, TREND_MONOTONE, TREND_EVEN, TREND_POWER, TREND_RATIO } formula_trend;

typedef struct {
  const char *name;
  int arity; /* 3 is `if` */
  double (*of_one)(double);
  double (*of_two)(double, double);
  formula_trend trend;
} formula_operation;

typedef struct {
  const formula_operation *operation; /* NULL pushes a variable or a number */
  int variable;                       /* -1 for the number */
  double number;
} formula_step;

struct formula {
  char text[LONGEST_FORMULA + 1];
  size_t count;
  formula_step steps[];
};

static double add(double a, double b) { return a + b; }
static double subtract(double a, double b) { return a - b; }
static double multiply(double a, double b) { return a * b; }
static double divide(double a, double b) { return a / b; }
static double is_less(double a, double b) { return a < b; }
static double is_at_most(double a, double b) { return a <= b; }
static double is_greater(double a, double b) { return a > b; }
static double is_at_least(double a, double b) { return a >= b; }
static double is_equal(double a, double b) { return a == b; }
static double is_unequal(double a, double b) { return a != b; }
static double both(double a, double b) { return a != 0 && b != 0; }
static double either(double a, double b) { return a != 0 || b != 0; }
static double modulo(double a, double b) { return a - b * floor(a / b); }
static double sech(double a) { return 1 / cosh(a); }
static double sign(double a) { return a > 0 ? 1 : a < 0 ? -1 : a; }

#define ONE(name, function, trend)                                                                                     \
  { name, 1, function, NULL, TREND_##trend }
#define TWO(name, function, trend)                                                                                     \
  { name, 2, NULL, function, TREND_##trend }

/* The functions and the operators, by name. The last has none. */
static const formula_operation OPERATIONS[] = {TWO("+", add, MONOTONE),
                                               TWO("-", subtract, MONOTONE),
                                               TWO("*", multiply, MONOTONE),
                                               TWO("/", divide, RATIO),
                                               TWO("^", pow, POWER),
                                               TWO("<", is_less, MONOTONE),
                                               TWO("<=", is_at_most, MONOTONE),
                                               TWO(">", is_greater, MONOTONE),
                                               TWO(">=", is_at_least, MONOTONE),
                                               TWO("==", is_equal, UNKNOWN),
                                               TWO("!=", is_unequal, UNKNOWN),
                                               TWO("&&", both, EVEN),
                                               TWO("||", either, EVEN),
                                               ONE("sin", sin, UNKNOWN),
                                               ONE("cos", cos, UNKNOWN),
                                               ONE("tan", tan, UNKNOWN),
                                               ONE("asin", asin, MONOTONE),
                                               ONE("acos", acos, MONOTONE),
                                               ONE("atan", atan, MONOTONE),
                                               TWO("atan2", atan2, UNKNOWN),
                                               ONE("sinh", sinh, MONOTONE),
                                               ONE("cosh", cosh, EVEN),
                                               ONE("tanh", tanh, MONOTONE),
                                               ONE("sech", sech, EVEN),
                                               ONE("exp", exp, MONOTONE),
                                               ONE("log", log, MONOTONE),
                                               ONE("log10", log10, MONOTONE),
                                               ONE("sqrt", sqrt, MONOTONE),
                                               ONE("abs", fabs, EVEN),
                                               ONE("sign", sign, MONOTONE),
                                               ONE("floor", floor, MONOTONE),
                                               ONE("ceil", ceil, MONOTONE),
                                               ONE("erf", erf, MONOTONE),
                                               TWO("pow", pow, POWER),
                                               TWO("hypot", hypot, EVEN),
                                               TWO("mod", modulo, UNKNOWN),
                                               TWO("min", fmin, MONOTONE),
                                               TWO("max", fmax, MONOTONE),
                                               {"if", 3, NULL, NULL, TREND_UNKNOWN},
                                               {0}};

formula *formula_copy(const formula *original) {
  if (!original) return NULL;
  const size_t size = sizeof *original + original->count * sizeof *original->steps;
  return memcpy(heap_allocate(1, size), original, size);
}

const char *formula_text(const formula *parsed) { return parsed->text; }

bool formula_uses(const formula *parsed, int variable) {
  for (size_t index = 0; index < parsed->count; index++)
    if (parsed->steps[index].variable == variable) return true;
  return false;
}

void formula_bind(formula *parsed, int variable, double value) {
  for (size_t index = 0; index < parsed->count; index++)
    if (parsed->steps[index].variable == variable)
      parsed->steps[index] = (formula_step){.variable = -1, .number = value};
}

formula *formula_comparison(const formula *parsed, int number) {
  for (size_t last = 0; last < parsed->count; last++) {
    const formula_operation *operation = parsed->steps[last].operation;
    if (!operation || !strchr("<>", *operation->name) || number-- > 0) continue;
    size_t first = last;
    for (int wanted = 2; wanted > 0; wanted--)
      if (parsed->steps[--first].operation) wanted += parsed->steps[first].operation->arity;
    formula *difference = formula_copy(parsed);
    difference->count = last + 1 - first;
    memcpy(difference->steps, parsed->steps + first, difference->count * sizeof *parsed->steps);
    difference->steps[last - first].operation = &OPERATIONS[1]; /* minus */
    return difference;
  }
  return NULL;
}

static double apply(const formula_operation *operation, const double *arguments) {
  if (isnan(arguments[0])) return NAN;
  if (operation->arity == 1) return operation->of_one(arguments[0]);
  if (operation->arity == 3) return arguments[arguments[0] != 0 ? 1 : 2];
  return isnan(arguments[1]) ? NAN : operation->of_two(arguments[0], arguments[1]);
}

double formula_value(const formula *parsed, const double *values) {
  double stack[FORMULA_STACK] = {0};
  int height = 0;
  for (const formula_step *step = parsed->steps; step < parsed->steps + parsed->count; step++, height++) {
    if (step->operation) {
      height -= step->operation->arity;
      stack[height] = apply(step->operation, &stack[height]);
    } else {
      stack[height] = step->variable < 0 ? step->number : values[step->variable];
    }
  }
  return stack[0];
}

/* Both ends are NaN if the values are not known. */
typedef struct {
  double low, high;
} value_range;

static value_range magnitude_range(value_range range) {
  const double one = fabs(range.low), other = fabs(range.high);
  return (value_range){range.low < 0 && range.high > 0 ? 0 : fmin(one, other), fmax(one, other)};
}

static value_range apply_to_ranges(const formula_operation *operation, const value_range *arguments) {
  const value_range unknown = {NAN, NAN};
  value_range a = arguments[0], b = arguments[operation->arity == 2];
  if (isnan(a.low) || isnan(b.low)) return unknown;
  if (operation->arity == 3)
    return magnitude_range(a).low > 0 ? arguments[1] : magnitude_range(a).high == 0 ? arguments[2] : unknown;
  const formula_trend trend = operation->trend;
  if (trend == TREND_EVEN || (trend == TREND_POWER && b.low == b.high && fmod(b.low, 2) == 0)) a = magnitude_range(a);
  if (trend == TREND_EVEN) b = magnitude_range(b);
  const bool varies = a.low < a.high || b.low < b.high;
  if (varies && (trend == TREND_UNKNOWN || (trend == TREND_POWER && a.low < 0) ||
                 (trend == TREND_RATIO && magnitude_range(b).low == 0)))
    return unknown;
  value_range result = {INFINITY, -INFINITY};
  for (int corner = 0; corner < (varies ? 2 * operation->arity : 1); corner++) {
    const double value = apply(operation, (double[]){corner & 1 ? a.high : a.low, corner & 2 ? b.high : b.low, 0});
    if (!isfinite(value)) return unknown;
    result = (value_range){fmin(result.low, value), fmax(result.high, value)};
  }
  return result;
}

int formula_truth_over(const formula *parsed, const double *values, int variable, double up_to) {
  value_range stack[FORMULA_STACK] = {0};
  int height = 0;
  for (const formula_step *step = parsed->steps; step < parsed->steps + parsed->count; step++, height++) {
    if (step->operation) {
      height -= step->operation->arity;
      stack[height] = apply_to_ranges(step->operation, &stack[height]);
    } else {
      const double value = step->variable < 0 ? step->number : values[step->variable];
      stack[height] = (value_range){value, step->variable == variable ? up_to : value};
    }
  }
  const value_range size = magnitude_range(stack[0]);
  return size.low > 0 ? 1 : size.high == 0 ? 0 : -1;
}

/* The parser works by recursive descent, and emits the steps in postfix order. */
typedef struct {
  formula *result;
  const char *const *variables;
  const char *at;
  int depth, height;
} formula_parser;

/* The loosest first. A sign comes before any other that it starts with. */
enum { COMPARISONS = 2, LEVELS = 5 };
static const char *const OPERATORS[LEVELS][7] = {
    {"||"}, {"&&"}, {"<=", ">=", "==", "!=", "<", ">"}, {"+", "-"}, {"*", "/"}};

#define REFUSE(where, format, ...)                                                                                     \
  status_fail(SPUME_BAD_INPUT, "column %d of the formula: " format, (int)((where)-parser->result->text) + 1,           \
              __VA_ARGS__)

static bool accept(formula_parser *parser, const char *sign) {
  parser->at += strspn(parser->at, " \t");
  if (strncmp(parser->at, sign, strlen(sign)) != 0) return false;
  parser->at += strlen(sign);
  return true;
}

static spume_status refuse_next(const formula_parser *parser, const char *wanted) {
  const unsigned char next = (unsigned char)*parser->at;
  if (!next) return REFUSE(parser->at, "expected %s, but it ends here", wanted);
  if (!isprint(next))
    return REFUSE(parser->at, "expected %s, but found the byte 0x%02X. Use plain ASCII", wanted, next);
  const char *advice = "";
  if (next == ',') advice = ". Decimals take a point (0.5)";
  if (next == '=') advice = ". Compare with ==";
  if (isalnum(next) || next == '(') advice = ". Write a product with *, and no units";
  return REFUSE(parser->at, "expected %s, but found %c%s", wanted, next, advice);
}

static const formula_operation *find_operation(text_span name) {
  for (const formula_operation *operation = OPERATIONS; operation->name; operation++)
    if (span_is(name, operation->name)) return operation;
  return NULL;
}

static spume_status refuse_depth(const formula_parser *parser) {
  return REFUSE(parser->at, "this is nested too deeply; the limit is %d levels. Simplify it", DEEPEST_FORMULA);
}

static spume_status emit(formula_parser *parser, formula_step step) {
  parser->result->steps[parser->result->count++] = step;
  parser->height += 1 - (step.operation ? step.operation->arity : 0);
  return parser->height <= FORMULA_STACK ? SPUME_OK : refuse_depth(parser);
}

static spume_status emit_number(formula_parser *parser, double number) {
  return emit(parser, (formula_step){.variable = -1, .number = number});
}

static spume_status emit_operator(formula_parser *parser, const char *sign) {
  return emit(parser, (formula_step){.operation = find_operation(span_of(sign)), .variable = -1});
}

static spume_status parse_level(formula_parser *parser, int level);

static spume_status parse_call(formula_parser *parser, const formula_operation *function, const char *start) {
  if (!accept(parser, "(")) return REFUSE(start, "%s is a function. Put its argument in parentheses", function->name);
  int count = 0;
  for (bool has_more = true; has_more; has_more = accept(parser, ","), count++) TRY(parse_level(parser, 0));
  if (!accept(parser, ")")) return refuse_next(parser, "an operator, a comma or )");
  if (count == function->arity) return emit(parser, (formula_step){.operation = function, .variable = -1});
  return REFUSE(start, "%s takes %d argument%s, but has %d%s", function->name, function->arity,
                function->arity > 1 ? "s" : "", count, count > function->arity ? ". Decimals take a point (0.5)" : "");
}

static spume_status refuse_name(const formula_parser *parser, text_span unknown) {
  char known[512] = "pi";
  for (const char *const *name = parser->variables; *name; name++)
    snprintf(known + strlen(known), sizeof known - strlen(known), ", %s", *name);
  for (const formula_operation *operation = OPERATIONS; operation->name; operation++)
    if (isalpha((unsigned char)*operation->name))
      snprintf(known + strlen(known), sizeof known - strlen(known), ", %s()", operation->name);
  return REFUSE(unknown.start, "\"%.*s\" is not known here. The names are: %s", (int)span_length(unknown),
                unknown.start, known);
}

static spume_status parse_name(formula_parser *parser) {
  const char *start = parser->at;
  while (isalnum((unsigned char)*parser->at) || *parser->at == '_') parser->at++;
  const text_span name = {start, parser->at};
  if (span_is(name, "pi")) return emit_number(parser, M_PI);
  for (int variable = 0; parser->variables[variable]; variable++)
    if (span_is(name, parser->variables[variable])) return emit(parser, (formula_step){.variable = variable});
  const formula_operation *function = find_operation(name);
  return function ? parse_call(parser, function, start) : refuse_name(parser, name);
}

static spume_status parse_operand(formula_parser *parser) {
  if (accept(parser, "(")) {
    TRY(parse_level(parser, 0));
    return accept(parser, ")") ? SPUME_OK : refuse_next(parser, "an operator or )");
  }
  const char *start = parser->at;
  if (isalpha((unsigned char)*start)) return parse_name(parser);
  if (!isdigit((unsigned char)start[*start == '.'])) return refuse_next(parser, "a number, a name or (");
  char *end;
  const double number = strtod(start, &end);
  parser->at = end;
  if (isfinite(number) && start + strspn(start, "0123456789.eE+-") >= end) return emit_number(parser, number);
  return REFUSE(start, "%.*s is not a finite decimal number", (int)(end - start), start);
}

/* As on paper, -a^b is -(a^b), and a^b^c is a^(b^c). */
static spume_status parse_factor(formula_parser *parser) {
  if (parser->depth++ > DEEPEST_FORMULA) return refuse_depth(parser);
  if (accept(parser, "-")) {
    TRY(emit_number(parser, 0));
    TRY(parse_factor(parser));
    TRY(emit_operator(parser, "-"));
  } else if (accept(parser, "+")) {
    TRY(parse_factor(parser));
  } else {
    TRY(parse_operand(parser));
    if (accept(parser, "^") || accept(parser, "**")) {
      TRY(parse_factor(parser));
      TRY(emit_operator(parser, "^"));
    }
  }
  parser->depth--;
  return SPUME_OK;
}

static const char *accept_operator(formula_parser *parser, int level) {
  const char *const *sign = OPERATORS[level];
  while (*sign && !accept(parser, *sign)) sign++;
  return *sign;
}

static spume_status parse_level(formula_parser *parser, int level) {
  if (level == LEVELS) return parse_factor(parser);
  TRY(parse_level(parser, level + 1));
  const char *sign;
  for (int count = 0; (sign = accept_operator(parser, level)); count++) {
    if (level == COMPARISONS && count > 0)
      return REFUSE(parser->at - strlen(sign), "%s follows another comparison. Write a < b && b < c", sign);
    TRY(parse_level(parser, level + 1));
    TRY(emit_operator(parser, sign));
  }
  return SPUME_OK;
}

spume_status formula_parse(const char *text, const char *const *variables, formula **parsed) {
  *parsed = NULL;
  const size_t length = strlen(text);
  if (length > LONGEST_FORMULA)
    return status_fail(SPUME_BAD_INPUT, "a formula may be at most %d bytes long, and this has %zu", LONGEST_FORMULA,
                       length);
  formula *result =
      heap_allocate(1, sizeof *result + 2 * length * sizeof *result->steps); /* a minus sign is two steps */
  memcpy(result->text, text, length + 1);
  formula_parser parser = {.result = result, .variables = variables, .at = result->text};
  spume_status status = parse_level(&parser, 0);
  if (status == SPUME_OK && *parser.at) status = refuse_next(&parser, "an operator");
  if (status == SPUME_OK) *parsed = formula_copy(result);
  free(result);
  return status;
}

#include "structures/bounded.h"

#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

/* A few constraints may take many sweeps, as a heavy body on a light one needs. The next step goes on from the result.
 */
enum { LEAST_SWEEPS = 100, MOST_VISITS = 20000 };

/* A row to which the joints leave less than this share of its mobility is theirs to hold. */
static const double LEAST_MOBILITY_SHARE = 1e-7;

void bounded_clear(bounded_set *set) { set->count = set->row_count = set->response_count = 0; }

void bounded_release(bounded_set *set) {
  free(set->items);
  free(set->rows);
  free(set->responses);
  free(set->changes);
  free(set->changed_at);
}

size_t bounded_add(bounded_set *set, bounded_constraint added) {
  added.first_row = set->row_count;
  set->items = heap_reserve(set->items, &set->capacity, set->count + 1, sizeof *set->items);
  set->items[set->count] = added;
  return set->count++;
}

/* NULL for a wall. */
static mechanism *mechanism_of(const mechanism_set *mechanisms, uint32_t body) {
  const uint32_t number = mechanisms->mechanism_numbers[body];
  return number == NO_MECHANISM ? NULL : &mechanisms->items[number];
}

/* The rate that a unit impulse along `cause` gives `row`, with the joints. */
static double coupling_of(const bounded_set *set, const mechanism_set *mechanisms, const bounded_row *cause,
                          const constraint_row *row) {
  double coupling = 0;
  EACH_SIDE(&cause->row, side) EACH_SIDE(row, moved) {
    const mechanism *linked = mechanism_of(mechanisms, cause->row.body[side]);
    if (!linked || linked != mechanism_of(mechanisms, row->body[moved])) continue;
    const size_t place = mechanisms->slots[row->body[moved]] - linked->first_slot;
    coupling += freedoms_dot(row->jacobian[moved], set->responses[cause->responses[side] + place]);
  }
  return coupling;
}

void bounded_add_row(bounded_set *set, mechanism_set *mechanisms, const constraint_row *row, double excess,
                     double guess) {
  set->rows = heap_reserve(set->rows, &set->row_capacity, set->row_count + 1, sizeof *set->rows);
  bounded_row *added = &set->rows[set->row_count++];
  *added = (bounded_row){.row = *row, .excess = excess, .impulse = guess};
  EACH_SIDE(row, side) {
    mechanism *linked = mechanism_of(mechanisms, row->body[side]);
    if (!linked) continue;
    added->responses[side] = set->response_count;
    set->response_count += linked->body_count;
    set->responses = heap_reserve(set->responses, &set->response_capacity, set->response_count, sizeof *set->responses);
    mechanism_respond(mechanisms, linked, row->body[side], row->jacobian[side],
                      set->responses + added->responses[side]);
  }
  added->mobility = coupling_of(set, mechanisms, added, row);
  if (added->mobility > LEAST_MOBILITY_SHARE * mechanisms_coupling(mechanisms, row, row)) return;
  added->mobility = added->impulse = 0;
}

typedef struct {
  bounded_set *set;
  const mechanism_set *mechanisms;
  double tolerance;
  int sweep, last_change;
} sweep_state;

static double excess_now(const sweep_state *state, const bounded_row *own) {
  double excess = own->excess;
  EACH_SIDE(&own->row, side) {
    const uint32_t body = own->row.body[side];
    if (mechanism_of(state->mechanisms, body))
      excess += freedoms_dot(own->row.jacobian[side], state->set->changes[state->mechanisms->slots[body]]);
  }
  return excess;
}

static void exert(sweep_state *state, const bounded_row *own, double impulse) {
  if (impulse == 0) return;
  bounded_set *set = state->set;
  EACH_SIDE(&own->row, side) {
    const mechanism *linked = mechanism_of(state->mechanisms, own->row.body[side]);
    if (!linked) continue;
    for (size_t k = 0; k < linked->body_count; k++)
      freedoms_add(set->changes[linked->first_slot + k], impulse, set->responses[own->responses[side] + k]);
    if (fabs(impulse) * own->mobility > state->tolerance)
      state->last_change = set->changed_at[linked - state->mechanisms->items] = state->sweep;
  }
}

static void set_impulse(sweep_state *state, bounded_row *own, double impulse) {
  exert(state, own, impulse - own->impulse);
  own->impulse = impulse;
}

static void push(sweep_state *state, bounded_row *own, double most) {
  if (own->mobility == 0) return;
  set_impulse(state, own, fmin(fmax(own->impulse - excess_now(state, own) / own->mobility, 0), most));
}

/* All rows step by the same mobility, so that the friction ends up opposite to the slip, whatever its heading. */
static void hold(sweep_state *state, bounded_row *rows, int count, double most) {
  double mobility = 0, wanted[3] = {0};
  for (int k = 0; k < count; k++) mobility += rows[k].mobility;
  if (mobility == 0) return;
  for (int k = 0; k < count; k++)
    if (rows[k].mobility > 0) wanted[k] = rows[k].impulse - excess_now(state, &rows[k]) / mobility;
  const double size = vector_length(wanted), share = size > most ? most / size : 1;
  for (int k = 0; k < count; k++) set_impulse(state, &rows[k], share * wanted[k]);
}

static bool is_settled(const sweep_state *state, const constraint_row *row) {
  EACH_SIDE(row, side) {
    const uint32_t number = state->mechanisms->mechanism_numbers[row->body[side]];
    if (number != NO_MECHANISM && state->set->changed_at[number] >= state->sweep - 1) return false;
  }
  return true;
}

static void visit(sweep_state *state, const bounded_constraint *constraint) {
  bounded_row *rows = &state->set->rows[constraint->first_row];
  if (is_settled(state, &rows->row)) return;
  if (constraint->pushes) push(state, rows, INFINITY);
  hold(state, rows + constraint->pushes, constraint->sliding_rows,
       constraint->strength + constraint->friction * rows->impulse);
}

void bounded_solve(bounded_set *set, const mechanism_set *mechanisms, double tolerance) {
  const mechanism *last = &mechanisms->items[mechanisms->count - 1];
  free(set->changes);
  free(set->changed_at);
  set->changes = heap_allocate(last->first_slot + last->body_count, sizeof *set->changes);
  set->changed_at = heap_allocate(mechanisms->count, sizeof *set->changed_at);
  sweep_state state = {set, mechanisms, tolerance, 0, 0};
  for (const bounded_row *row = set->rows; row < set->rows + set->row_count; row++) exert(&state, row, row->impulse);
  /* Guesses that are too great go first. Otherwise the far side of a slot would push back, and the body would jam. */
  for (const bounded_constraint *own = set->items; own < set->items + set->count; own++)
    if (own->pushes) push(&state, &set->rows[own->first_row], set->rows[own->first_row].impulse);
  const int sweeps = LEAST_SWEEPS + (int)(MOST_VISITS / set->count);
  for (state.sweep = 1; state.sweep <= sweeps && state.last_change >= state.sweep - 1; state.sweep++)
    for (size_t k = 0; k < set->count; k++) visit(&state, &set->items[k]);
}

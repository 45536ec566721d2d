#include "domain/handover.h"

#include "base/heap.h"
#include "domain/migration.h"
#include "domain/rebuild.h"

#include <stdlib.h>

struct line_move {
  uint32_t round; /* from 1 */
  int partner, side;
  int32_t middle, slow;
  uint32_t particles;
};

static size_t census_place(const subdomain *local, uint32_t line) {
  const grid_line *stored = &local->map.lines[line];
  return (size_t)stored->slow * (size_t)local->space.context.grid.cells[MIDDLE] + (size_t)stored->middle;
}

static spume_status read_notes(subdomain *local, bool of_lists, line_note *notes) {
  workspace *space = &local->space;
  const size_t bytes = local->map.owned_lines * sizeof *notes;
  workspace_clear(space, line_notes(&space->context), bytes);
  workspace_run(space, CALL(count_line, {of_lists}), 0,
                (subdomain_owned(local) + SLICE_PARTICLES - 1) / SLICE_PARTICLES);
  return workspace_read(space, notes, line_notes(&space->context), bytes);
}

spume_status handover_count(subdomain *local, const line_census *census) {
  const uint32_t lines = local->map.owned_lines;
  line_note *particles = heap_allocate(2 * (size_t)lines, sizeof *particles), *lists = particles + lines;
  rebuild_list_lengths(local);
  read_notes(local, false, particles);
  const spume_status status = read_notes(local, true, lists);
  rebuild_wet_spans(local);
  for (uint32_t line = 0; line < lines; line++) {
    const size_t place = census_place(local, line);
    census->fluid[place] = particles[line].counts.fluid;
    census->walls[place] = particles[line].counts.walls;
    census->work[place] = lists[line].list_entries + WORK_PER_PARTICLE * (census->fluid[place] + census->walls[place]);
  }
  free(particles);
  return status;
}

/* The particles that each rank sends and receives in each round. */
typedef struct {
  const uint64_t *limits;
  size_t ranks, rounds;
  uint64_t (*loads)[2];
} round_table;

static bool round_admits(const round_table *table, size_t round, int rank, int side, uint64_t particles) {
  const uint64_t load = table->loads[round * table->ranks + (size_t)rank][side];
  return load == 0 || load + particles <= table->limits[rank];
}

/* The first round that has room on both ranks, from 0. */
static size_t book_round(round_table *table, const int ranks[2], uint64_t particles) {
  size_t round = 0;
  while (round < table->rounds && !(round_admits(table, round, ranks[SENT], SENT, particles) &&
                                    round_admits(table, round, ranks[RECEIVED], RECEIVED, particles)))
    round++;
  if (round == table->rounds) {
    table->loads = heap_resize(table->loads, ++table->rounds * table->ranks, sizeof *table->loads);
    memset(table->loads + round * table->ranks, 0, table->ranks * sizeof *table->loads);
  }
  for (int side = SENT; side <= RECEIVED; side++)
    table->loads[round * table->ranks + (size_t)ranks[side]][side] += particles;
  return round;
}

static void plan_line(handover *plan, round_table *table, const int ranks[2], line_move move, uint64_t walls) {
  const size_t round = book_round(table, ranks, move.particles);
  if (ranks[SENT] != comm_rank() && ranks[RECEIVED] != comm_rank()) return;
  move.round = (uint32_t)round + 1;
  move.side = ranks[SENT] == comm_rank() ? SENT : RECEIVED;
  move.partner = ranks[!move.side];
  if ((plan->count & (plan->count - 1)) == 0) plan->moves = heap_resize(plan->moves, 2 * plan->count + 1, sizeof move);
  plan->moves[plan->count++] = move;
  plan->particles[move.side] += move.particles;
  plan->walls[move.side] += walls;
  plan->largest_round = MAX(plan->largest_round, table->loads[round * table->ranks + (size_t)comm_rank()][move.side]);
}

static int compare_moves(const void *left, const void *right) {
  const line_move *a = left, *b = right;
  if (a->round != b->round) return a->round < b->round ? -1 : 1;
  return (a->partner > b->partner) - (a->partner < b->partner);
}

handover handover_plan(const partition *from, const partition *to, const line_census *census,
                       const uint64_t *round_sizes) {
  handover plan = {0};
  round_table table = {.limits = round_sizes, .ranks = (size_t)to->ranks};
  const int32_t width = to->middle_lines;
  int *senders = heap_allocate(2 * (size_t)width, sizeof *senders), *receivers = senders + width;
  for (int32_t slow = 0; slow < to->slow_lines; slow++) {
    partition_owners(from, 0, slow, width, senders);
    partition_owners(to, 0, slow, width, receivers);
    for (int32_t middle = 0; middle < width; middle++) {
      const size_t place = (size_t)slow * (size_t)width + (size_t)middle;
      const uint32_t particles = (uint32_t)(census->fluid[place] + census->walls[place]);
      if (particles == 0 || senders[middle] == receivers[middle]) continue;
      plan_line(&plan, &table, (int[]){senders[middle], receivers[middle]},
                (line_move){.middle = middle, .slow = slow, .particles = particles}, census->walls[place]);
    }
  }
  if (plan.count) qsort(plan.moves, plan.count, sizeof *plan.moves, compare_moves);
  free(senders);
  free(table.loads);
  return plan;
}

void handover_release(handover *plan) { free(plan->moves); }

/* Tells the device, by the old lines' numbers, when each leaves and where in the send buffer. */
static void upload_departures(subdomain *local, const handover *plan, const line_census *census) {
  line_note *notes = heap_allocate(local->map.owned_lines, sizeof *notes);
  for (uint32_t line = 0, first = 0; line < local->map.owned_lines; line++) {
    notes[line].handover.offset = -first;
    first += (uint32_t)(census->fluid[census_place(local, line)] + census->walls[census_place(local, line)]);
  }
  uint32_t slot = 0;
  for (const line_move *move = plan->moves; move < plan->moves + plan->count; move++) {
    if (move > plan->moves && move->round != move[-1].round) slot = 0;
    if (move->side != SENT) continue;
    line_note *note = &notes[subdomain_map_find(&local->map, move->middle, move->slow)];
    note->handover.round = move->round;
    note->handover.offset += slot;
    slot += move->particles;
  }
  workspace_upload(&local->space, line_notes(&local->space.context), notes, local->map.owned_lines * sizeof *notes);
  free(notes);
}

/* Returns the first move of the next round. */
static const line_move *run_round(subdomain *local, const line_move *move, const line_move *end,
                                  uint32_t former_owned) {
  migrant_arguments format = migration_format(local);
  format.round = move->round;
  exchange_burst *bursts = heap_allocate((size_t)(end - move), sizeof *bursts);
  int count = 0;
  bool sends = false;
  for (; move < end && move->round == format.round; move++) {
    if (count == 0 || bursts[count - 1].rank != move->partner) bursts[count++].rank = move->partner;
    bursts[count - 1].bytes[move->side] += (size_t)move->particles * format.length * sizeof(message_word);
    sends |= move->side == SENT;
  }
  if (sends) workspace_run_on(&local->space, QUEUE_EDGE, CALL(pack_handover, format), 0, former_owned);
  migration_transfer(local, bursts, count);
  free(bursts);
  return move;
}

spume_status handover_run(subdomain *local, const handover *plan, const partition *to, const line_census *census,
                          const memory_extents *needs) {
  workspace *space = &local->space;
  const uint32_t former_owned = subdomain_owned(local);
  workspace_run(space, CALL_PLAIN(note_global_cell), 0, former_owned);
  upload_departures(local, plan, census);
  subdomain_adopt(local, to, comm_rank(), needs);
  workspace_order(space, QUEUE_EDGE, QUEUE_MAIN);
  for (size_t done = 0; done < plan->count;)
    done = (size_t)(run_round(local, plan->moves + done, plan->moves + plan->count, former_owned) - plan->moves);
  workspace_order(space, QUEUE_MAIN, QUEUE_EDGE);
  workspace_run(space, CALL_PLAIN(renumber_cell), 0, former_owned);
  local->walls += (uint32_t)(plan->walls[RECEIVED] - plan->walls[SENT]);
  return rebuild_after_import(local, (uint32_t)plan->particles[SENT]);
}

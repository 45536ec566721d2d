#include "case/sections/output.h"

#include "case/sections/rows.h"

#define FRAME_KEY(BIT, key, ...) key,
static const char *const FRAME_KEYS[] = {FRAME_ARRAYS(FRAME_KEY, FRAME_SKIP) NULL};

const key_spec OUTPUT_KEYS[] = {
    {"frames_every", KEY_NUMBER, SETUP(frames_every), "the time between frames, s", DERIVED, MAY_CHANGE, AN_INTERVAL},
    {"series_every", KEY_NUMBER, SETUP(series_every), "the time between rows, s", DERIVED, AN_INTERVAL},
    {"fields", KEY_FIELDS, offsetof(parsed_case, fields), "the arrays in a frame", DERIVED, MAY_CHANGE,
     .choices = FRAME_KEYS},
    {"extra_fields", KEY_FIELDS, offsetof(parsed_case, extra_fields), "arrays to add to those", .is_folded = true,
     .choices = FRAME_KEYS},
    {"walls", KEY_CHOICE, SETUP(frame_walls), "when walls are written", MAY_CHANGE,
     .choices = WORDS("always", "never", "once")},
    {"compression", KEY_INTEGER, SETUP(frame_compression), "the frames' deflate level", MAY_CHANGE, RANGE(0, 9)},
    {0}};

const key_spec ALLOW_KEYS[] = {
    {"water_loss", KEY_BOOLEAN, SETUP(allows_water_loss), .help = "whether much water may leave through no outlet"},
    {"fast_flow", KEY_BOOLEAN, SETUP(allows_fast_flow), .help = "whether the flow may stay near the sound speed"},
    {0}};

static void resolve_fields(const spume_options *options, parsed_case *parsed) {
  simulation_case *setup = &parsed->setup;
  if (parsed->fields == (unsigned)UNRESOLVED)
    parsed->fields = FRAME_DEFAULTS | (setup->model.fluid_count > 1 ? FRAME_FLUID : 0);
  parsed->fields |= parsed->extra_fields;
  setup->omitted_fields = FRAME_DEFAULTS & ~parsed->fields;
  setup->added_fields = parsed->fields & ~FRAME_DEFAULTS;
  if (options->debug & DEBUG_NEIGHBORS) setup->added_fields |= FRAME_NEIGHBORS;
  if (options->debug & DEBUG_FORCES) setup->added_fields |= FRAME_FORCES;
}

void resolve_output(parsed_case *parsed, const spume_options *options) {
  simulation_case *setup = &parsed->setup;
  const double end = parsed_end_time(parsed); /* so that a run resumed with a later --tend samples as it did before */
  setup->has_default_series_every = isnan(setup->series_every);
  if (isnan(setup->frames_every)) setup->frames_every = end / 50;
  if (isnan(setup->series_every)) setup->series_every = end / 1000;
  resolve_fields(options, parsed);
}

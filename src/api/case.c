/* The cases of spume/simulation.h. */
#include "api/handles.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/heap.h"
#include "case/load.h"
#include "case/sections/bodies.h"
#include "comm/node.h"
#include "io/checkpoint/resume_settings.h"

#include <langinfo.h>
#include <stdlib.h>

static saved_status last_load;

spume_status api_check_locale(void) {
  if (strcmp(nl_langinfo(RADIXCHAR), ".") == 0) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "this program's locale has no decimal point, which Spume's files need. Call "
                                      "setlocale(LC_NUMERIC, \"C\") first");
}

spume_status api_case_begin(const char *path, const spume_options *options, spume_case **made) {
  const double start = clock_seconds();
  *made = heap_allocate(1, sizeof **made);
  **made = (spume_case){.holders = 1, .options = options_copy(options)};
  TRY(api_check_locale());
  TRY(resume_settings_load((*made)->options, path != NULL));
  (*made)->load_seconds = clock_seconds() - start;
  return SPUME_OK;
}

static spume_status load_jointly(const char *path, spume_status so_far, spume_case *made) {
  TRY(comm_reduce_status(so_far));
  const node_link node = comm_node_link();
  return comm_reduce_status(case_load_on_node(path, made->options, &node, &made->setup));
}

spume_status api_case_finish(const char *path, bool is_collective, spume_status status, spume_case *made,
                             spume_case **loaded) {
  const double start = clock_seconds();
  if (!loaded) status = status_fail(SPUME_BAD_INPUT, "the place for the case's handle is NULL");
  if (is_collective)
    status = load_jointly(path, status, made);
  else if (status == SPUME_OK)
    status = case_load(path, made->options, &made->setup);
  made->callbacks.motions = heap_allocate(made->setup.body_count, sizeof *made->callbacks.motions);
  made->load_seconds += clock_seconds() - start;
  last_load = status_save(status);
  if (loaded) *loaded = status == SPUME_OK ? made : NULL;
  if (status != SPUME_OK) spume_case_destroy(made);
  return status;
}

spume_status spume_case_load(const char *path, const spume_options *options, spume_case **loaded) {
  spume_case *made;
  const spume_status status = api_case_begin(path, options, &made);
  return api_case_finish(path, false, status, made, loaded);
}

spume_status api_explain_missing_case(void) {
  TRY(status_restore(&last_load));
  return status_fail(SPUME_BAD_INPUT, "the case is NULL. Make one with spume_case_load()");
}

void spume_case_destroy(spume_case *loaded) {
  if (!loaded || --loaded->holders > 0) return;
  case_release(&loaded->setup);
  spume_options_destroy(loaded->options);
  free(loaded->callbacks.motions);
  free(loaded);
}

uint64_t api_case_hash(const spume_case *loaded) {
  uint64_t hash = hash_add(0, loaded->callbacks.set_state != NULL);
  for (const char *at = loaded->setup.resolved_text; *at; at++) {
    /* Nodes may keep a data file at different paths. Its checksum follows. */
    if (at[0] == '"' && at[1] == '/') at += strcspn(at + 1, "\"");
    hash = hash_add(hash, (unsigned char)*at);
  }
  return hash;
}

static spume_status check_hook(const spume_case *loaded, bool has_callback) {
  if (!loaded) return api_explain_missing_case();
  if (!has_callback) return status_fail(SPUME_BAD_INPUT, "the callback is NULL");
  if (loaded->holders == 1) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "a simulation is using this case. Set callbacks before opening it");
}

spume_status spume_case_set_initial_state(spume_case *loaded, spume_state_callback *callback, void *context) {
  TRY(check_hook(loaded, callback != NULL));
  loaded->callbacks.set_state = callback;
  loaded->callbacks.state_context = context;
  return SPUME_OK;
}

static double lever_of(const simulation_case *setup, const body_spec *body) {
  double lever = 0;
  for (size_t s = 0; s < setup->geometry.shape_count; s++)
    if (case_body_of(setup, s) == body)
      lever = fmax(lever, sweep_radius(&setup->geometry, &setup->geometry.shapes[s], body));
  return lever;
}

spume_status spume_case_set_motion(spume_case *loaded, const char *wall, spume_motion_callback *callback,
                                   void *context) {
  TRY(check_hook(loaded, callback != NULL));
  if (!wall) return status_fail(SPUME_BAD_INPUT, "the wall's name is NULL");
  const simulation_case *setup = &loaded->setup;
  for (size_t b = 0; b < setup->body_count; b++) {
    const body_spec *body = &setup->bodies[b];
    if (body->motion.kind != MOTION_CALLBACK || strcasecmp(body->name, wall) != 0) continue;
    loaded->callbacks.motions[b] = (motion_hook){callback, context, lever_of(setup, body)};
    return SPUME_OK;
  }
  return status_fail(SPUME_BAD_INPUT, "%s has no wall called \"%.200s\" with motion = { type = \"callback\"; }",
                     setup->path, wall);
}

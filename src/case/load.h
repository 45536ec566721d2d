/* Loads a case: syntax/ makes a tree of its text, schema/ overrides that and reads each key into a parsed case,
 * sections/ resolves the rest, and schema/ writes the resolved text. A run stores that text, and a resume is held to
 * it. */
#pragma once

#include "base/node_link.h"
#include "case/case.h"

/* Makes no MPI call and prints nothing. A NULL `path` stands for the case of options->earlier. On failure there is
 * nothing to release. */
spume_status case_load(const char *path, const spume_options *options, simulation_case *loaded);

/* The same, called by all ranks, so that each node holds the shapes' files once. A rank may fail alone. */
spume_status case_load_on_node(const char *path, const spume_options *options, const node_link *node,
                               simulation_case *loaded);

/* Refuses, naming the first key and both values, a case that cannot continue the run whose resolved text is `stored`.
 * Only the name, the end time and the settings of frames may differ. Opens no file. `origin` names the checkpoint in
 * the message. */
spume_status case_check_resume(const simulation_case *setup, const char *stored, const char *origin);

/* A new string: the resolved text with the time.repack_steps of `stored`, as only a run's start uses that key. */
char *case_text_for_resume(const simulation_case *setup, const char *stored);

/* Whether the text starts as a resolved one does. */
bool case_text_is_resolved(const char *text);

/* The time.end of a resolved text; 0 if it has none. */
double case_text_end_time(const char *text);

/* The text that a case was resolved to, as JSON, in a new string. Opens no file. */
spume_status case_text_to_json(const char *text, char **json);

/* Whether the text starts as such JSON does. */
bool case_json_is_resolved(const char *json);

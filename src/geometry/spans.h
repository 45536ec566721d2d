/* The spans of one column, built by laying shapes over each other. */
#pragma once

#include "geometry/scene.h"

typedef struct {
  size_t count, capacity;
  site_span *items; /* disjoint, lowest first; release with free() */
} span_list;

/* The first span that ends above site k, or the count. */
size_t span_list_first_reaching(const span_list *list, int64_t k);

/* Gives the sites of `run` to `shape`, or with ROLE_VOID to none. */
void span_list_lay(span_list *list, site_run run, uint32_t shape, shape_role role);

/* Gives each span that starts inside a span of `pools` the end of the unbroken pools there as its surface. */
void span_list_set_surfaces(span_list *list, span_list *pools);

void span_list_clip(span_list *list, site_run kept);

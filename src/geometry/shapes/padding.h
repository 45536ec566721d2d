/* The sites that make up a wall where it is too thin for the lattice. thin/thicken.h chooses them. */
#pragma once

#include "geometry/lattice/sites.h"

/* In spacings. */
typedef struct {
  int64_t site[3];
  float normal[3];  /* of the wall; zero in a rod */
  float to_face[2]; /* the distances to the thickened wall's faces, against the normal and along it */
  float depth;      /* of the true surface under the nearer of them */
  bool is_added;    /* or else the shape has it anyway */
} padded_site;

typedef enum {
  PADS_BOTH_SIDES,
  PADS_DRY_SIDE,
  PADS_INSIDE,
  PADS_FREE_SIDE,
  PADS_UNDERSIDE,
  PADS_ALL_ROUND,
  PAD_WAYS
} pad_way;

typedef struct shape_padding {
  double thinnest;          /* in spacings */
  pad_way way;              /* of most of the sites */
  size_t added, from_fluid; /* the second leaves out lakes, which may not be filled yet */
  site_box bounds;          /* of the sites */
  size_t count;
  padded_site sites[]; /* in the order of i, j and k */
} shape_padding;

static inline int site_compare(const int64_t one[3], const int64_t other[3]) {
  const int a = one[0] != other[0] ? 0 : one[1] != other[1] ? 1 : 2;
  return (one[a] > other[a]) - (one[a] < other[a]);
}

/* The number of the first site that does not come before this one. */
static inline size_t padding_first_from(const shape_padding *padding, const int64_t site[3]) {
  size_t low = 0, high = padding->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (site_compare(padding->sites[middle].site, site) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* NULL if the site is not there. `padding` may be NULL, here and below. */
static inline const padded_site *padding_find(const shape_padding *padding, const int64_t site[3]) {
  if (!padding) return NULL;
  const size_t found = padding_first_from(padding, site);
  return found < padding->count && site_compare(padding->sites[found].site, site) == 0 ? &padding->sites[found] : NULL;
}

/* Adds the added sites of a column to `runs`. */
static inline void padding_add_runs(const shape_padding *padding, int64_t i, int64_t j, run_list *runs) {
  if (!padding) return;
  for (size_t n = padding_first_from(padding, (int64_t[]){i, j, INT64_MIN}); n < padding->count; n++) {
    const padded_site *padded = &padding->sites[n];
    if (padded->site[0] != i || padded->site[1] != j) return;
    if (padded->is_added) run_list_add(runs, (site_run){padded->site[2], padded->site[2] + 1});
  }
}

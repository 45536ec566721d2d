/* The parts of resolve_motion(). Each fills in its entry's defaults and its body's motion. */
#pragma once

#include "case/document.h"

typedef struct {
  const case_document *document;
  simulation_case *setup;
  const shape_spec *shape;
  motion_entry *entry;
  body_spec *body; /* whose reference is the middle of the shape, or the pivot */
} moving_wall;

#define REFUSE_MOTION(key, ...) document_fail(wall->document, wall->entry->setting, key, __VA_ARGS__)

static const double RADIANS_PER_DEGREE = M_PI / 180;

/* A motion may begin this many deltap from where its wall is. */
static const double NEGLIGIBLE_JUMP = 0.01;

spume_status resolve_motion_table(const moving_wall *wall, const char *path);
spume_status resolve_wavemaker(const moving_wall *wall);

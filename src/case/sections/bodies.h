/* What moving walls and floating bodies share: the list of bodies, and the space that each sweeps. All need the
 * resolved geometry. */
#pragma once

#include "case/sections/parsed_case.h"

/* The count of the shapes if none has that name. */
size_t shape_called(const scene_geometry *geometry, const char *name);

/* That of the body's first shape. */
const shape_entry *entry_of_body(const parsed_case *parsed, uint32_t body);

/* A new body that is the shape alone, zeroed but for its name: the shape's, or "shape" and its index. `*body` lasts as
 * long as the case. To give it another shape, set that shape's entry in shape_bodies. */
spume_status case_add_body(parsed_case *parsed, size_t shape, body_spec **body);

/* The number of the body that the shape called `name` is part of. A refusal is about `key` in `group`. */
spume_status case_find_body(const simulation_case *setup, const config_setting_t *group, const char *key,
                            const char *name, size_t *body);

/* These three are upper bounds. The first is the shape's greatest distance from the axis that the body turns about. */
double sweep_radius(const scene_geometry *geometry, const shape_spec *shape, const body_spec *body);

/* As shape_bounds(), over the shape's whole motion if it has one. `until` ends a constant motion that has no end. */
void sweep_bounds(const simulation_case *setup, size_t shape, double until, double min[3], double max[3]);

/* The shape's greatest speed; 0 if it has no motion. */
double sweep_speed(const simulation_case *setup, size_t shape);

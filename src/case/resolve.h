/* The checks and defaults that involve more than one key, in the order in which they run. */
#pragma once

#include "case/document.h"

spume_status resolve_gravity(const case_document *document, case_draft *draft);
spume_status resolve_geometry(const case_document *document, case_draft *draft);

/* A step of resolve_geometry(), once the walls have their bounds. */
spume_status resolve_lake_bounds(const case_document *document, case_draft *draft);

/* Comes before any step that walks the lattice, so that an absurd spacing is refused at once. */
spume_status check_lattice(const case_document *document, const case_draft *draft);

/* Makes a body of each wall that has a motion. */
spume_status resolve_motion(const case_document *document, case_draft *draft);

/* Makes bodies of the floating shapes, by way of the next two. */
spume_status resolve_floating(const case_document *document, case_draft *draft);
spume_status resolve_masses(const case_document *document, case_draft *draft);
spume_status resolve_moorings(const case_document *document, case_draft *draft);

/* Gives the fluid shapes their velocities and pressures. */
spume_status resolve_initial_state(const case_document *document, case_draft *draft);

/* A copy of a shape's formula with g and dp bound; NULL for NULL. Needs the spacing and gravity. */
formula *resolve_formula(const physics_model *model, const formula *typed);

/* Fills the zones, and once the domain is known, checks their places and sets the default damping. */
spume_status resolve_zones(const case_document *document, case_draft *draft);
spume_status resolve_zone_places(const case_document *document, case_draft *draft);

/* For resolve_zones(). The entry's zone comes out whole, and owns its table even after a failure. */
spume_status resolve_inlet(const case_document *document, simulation_case *setup, zone_entry *entry);
spume_status resolve_outlet(const case_document *document, simulation_case *setup, zone_entry *entry);

/* For those two. The file that `key` names holds what the key `number` would. */
spume_status resolve_zone_table(const case_document *document, simulation_case *setup, zone_entry *entry,
                                const key_spec *number, const char *key, const char *path);

/* Fills the model's fluids, and gives each fluid shape its fluid's number. */
spume_status resolve_fluids(const case_document *document, case_draft *draft);

/* The options of the method, and the walls' slip. */
spume_status resolve_physics(const case_document *document, case_draft *draft);

/* Whether a viscosity or a turbulence model lets a wall drag the fluid. Needs the fluids. */
bool resolve_has_shear_stress(const physics_model *model);

spume_status resolve_domain(const case_document *document, case_draft *draft);
spume_status resolve_lakes(const case_document *document, case_draft *draft); /* fills those that have a point */

spume_status check_magnitudes(const case_document *document, const case_draft *draft);

/* Shortens the step for light bodies. Refuses those that do not suit a period or, by way of the next, that step. */
spume_status resolve_floating_limits(const case_document *document, case_draft *draft);
spume_status check_restraints(const case_document *document, const case_draft *draft, size_t shape);

spume_status check_motion(const case_document *document, const case_draft *draft);
spume_status resolve_sensors(const case_document *document, case_draft *draft);

/* Adds to the case's warnings. */
void find_idle_keys(const case_document *document, case_draft *draft);

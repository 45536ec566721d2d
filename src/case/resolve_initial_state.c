#include "case/resolve.h"

#include <math.h>
#include <stdlib.h>

formula *resolve_formula(const physics_model *model, const formula *typed) {
  formula *bound = formula_copy(typed);
  if (!bound) return NULL;
  formula_bind(bound, VARIABLE_G, hypot(hypot(model->gravity[0], model->gravity[1]), model->gravity[2]));
  formula_bind(bound, VARIABLE_DP, model->deltap);
  return bound;
}

/* A part that is the same everywhere becomes a number, which costs nothing per particle. */
static spume_status resolve_velocity(const case_document *document, const physics_model *model,
                                     const shape_entry *entry, shape_spec *shape) {
  for (int axis = 0; axis < 3; axis++) {
    formula *part = resolve_formula(model, entry->velocity[axis]);
    if (!part) continue;
    if (formula_uses(part, VARIABLE_X) || formula_uses(part, VARIABLE_Y) || formula_uses(part, VARIABLE_Z)) {
      shape->varying_velocity[axis] = part;
      continue;
    }
    shape->velocity[axis] = formula_value(part, NULL);
    free(part);
    if (!(fabs(shape->velocity[axis]) <= MAX_SPEED))
      return REFUSE_KEY("velocity", "the formula for %c gives %g. It must give a number within %d m/s of zero",
                        'x' + axis, shape->velocity[axis], MAX_SPEED);
  }
  return SPUME_OK;
}

spume_status resolve_initial_state(const case_document *document, case_draft *draft) {
  const shape_entry *entries = draft->shapes.entries;
  for (size_t index = 0; index < draft->shapes.count; index++) {
    shape_spec *shape = &draft->setup.geometry.shapes[index];
    shape->pressure = resolve_formula(&draft->setup.model, entries[index].pressure);
    TRY(resolve_velocity(document, &draft->setup.model, &entries[index], shape));
  }
  return SPUME_OK;
}

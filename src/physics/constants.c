#include "physics/constants.h"

#include "physics/kernel.h"
#include "physics/lattice.h"

#include <math.h>

/* A dummy wall's guard acts on fluid nearer than this many deltap to a wall particle, with this stiffness in c0^2. */
static const double GUARD_DISTANCE = 0.9, GUARD_STIFFNESS = 8;

/* The depth of a Lennard-Jones wall's potential in c0^2: five times g H at the default sound speed. */
static const double REPULSION_DEPTH = 1.0 / 40;

/* Added to a squared distance that divides, in h^2. */
static const double SOFTENING = 0.01;

static unsigned kernel_term(const physics_model *model) {
  return (const unsigned[]){0, TERM_CUBIC_SPLINE, TERM_QUADRATIC, TERM_GAUSSIAN}[model->kernel];
}

static float falloff_at(const physics_model *model, double distance) {
  return (float)(1 - distance * model->deltap / model_support(model));
}

static double shape_at(const physics_model *model, double distance) {
  return kernel_shape(kernel_term(model), falloff_at(model, distance));
}

static double second_moment_at(const physics_model *model, double distance) {
  return distance * distance * kernel_gradient_shape(kernel_term(model), falloff_at(model, distance));
}

static double softened_moment_at(const physics_model *model, double distance) {
  return second_moment_at(model, distance) / (1 + SOFTENING * pow(model->h_over_dp / distance, 2));
}

static unsigned fluid_terms(const physics_model *model) {
  unsigned terms = model->fluid_count > 1 ? TERM_FLUIDS : 0;
  if (terms && model->has_moving_walls && model->walls == WALLS_DUMMY) terms |= TERM_WALL_INERTIA;
  for (int fluid = 0; fluid < model->fluid_count; fluid++) {
    if (model_viscosity_bound(model, fluid) > 0) terms |= TERM_LAMINAR;
    if (model->fluids[fluid].is_non_newtonian) terms |= TERM_RHEOLOGY;
  }
  return terms;
}

unsigned constants_terms(const physics_model *model) {
  const unsigned walls[] = {TERM_DUMMY_WALLS, 0, TERM_LENNARD_JONES};
  const unsigned diffusions[] = {0, TERM_COLAGROSSI, TERM_FOURTAKAS, TERM_FERRARI, TERM_BREZZI, TERM_ANTUONO};
  return kernel_term(model) | fluid_terms(model) | walls[model->walls] |
         (model->density_diffusion_coefficient > 0 ? diffusions[model->density_diffusion] : 0) |
         (model->periodic[0] || model->periodic[1] || model->periodic[2] ? TERM_STRETCH : 0) |
         (model->has_no_slip_walls ? TERM_NO_SLIP : 0) | (model->has_free_slip_walls ? TERM_FREE_SLIP : 0) |
         (model->turbulence == TURBULENCE_SPS ? TERM_SPS : 0) | (model->corrects_gradient ? TERM_CORRECTION : 0) |
         (model->xsph > 0 ? TERM_XSPH : 0) | (model->shifting > 0 ? TERM_SHIFTING : 0);
}

unsigned constants_notes(unsigned terms) {
  return (terms & FLOW_NOTE_TERMS ? 1U << NOTES_FLOW : 0) | (terms & TERM_SPS ? 1U << NOTES_STRESS : 0) |
         (terms & TERM_CORRECTION ? 1U << NOTES_CORRECTION : 0);
}

static void add_fluid(physics_constants *constants, const physics_model *model, int fluid) {
  const fluid_properties *law = &model->fluids[fluid], *reference = &model->fluids[constants->wall_fluid];
  double coefficient = law->sound_speed * law->sound_speed;
  for (int power = 1; power <= STATE_SERIES_TERMS; power++) {
    constants->state_series[power - 1][fluid] = (float)coefficient;
    coefficient *= (law->gamma - power) / (power + 1);
  }
  constants->relative_density[fluid] = (float)(law->density / reference->density);
  constants->relative_sound_speed[fluid] = (float)(law->sound_speed / reference->sound_speed);
  constants->consistency[fluid] = constants->most_viscosity[fluid] = (float)model_viscosity_bound(model, fluid);
  constants->regularization[fluid] = 1;
  if (!law->is_non_newtonian) return;
  constants->consistency[fluid] = (float)(law->consistency / law->density);
  constants->thickening[fluid] = (float)(law->flow_index - 1);
  constants->yield_stress[fluid] = (float)(law->yield_stress / law->density);
  constants->regularization[fluid] = (float)law->regularization;
}

physics_constants constants_make(const physics_model *model, double unit, const double stretch[3]) {
  const int wall_fluid = model_wall_fluid(model);
  const double dp = model->deltap, h = model->h_over_dp * dp, c0 = model->fluids[wall_fluid].sound_speed;
  const double radius = model_support(model) / dp;
  /* The kernel and its derivatives are normalised on the lattice, where the integrals' constants would be 1-2% off. */
  const double volume_sum = shape_at(model, 0) + lattice_sum(model, radius, shape_at);
  const double moments = lattice_sum(model, radius, second_moment_at);
  const double gradient_scale = unit * model->dimensions / (moments * dp * dp);
  const double laminar_scale = -4 / unit * moments / lattice_sum(model, radius, softened_moment_at);
  physics_constants constants = {
      .terms = constants_terms(model),
      .is_verlet = model->integrator == INTEGRATOR_VERLET,
      .is_2d = model->dimensions == 2,
      .filters_by_mls = model->filter == FILTER_MLS,
      .minus_inverse_support = (float)(-unit / model_support(model)),
      .kernel_scale = (float)(1 / volume_sum),
      .gradient_scale = (float)gradient_scale,
      .moment_scale = (float)(gradient_scale * unit),
      .softening = (float)(SOFTENING * h * h / (unit * unit)),
      .artificial_viscosity = (float)(-2 * model->artificial_viscosity * c0 * h / unit),
      .laminar_viscosity = (float)(laminar_scale * model->fluids[wall_fluid].kinematic_viscosity),
      .diffusion = (float)(4 * model->density_diffusion_coefficient * c0 * h / unit),
      .guard_falloff = falloff_at(model, GUARD_DISTANCE),
      .guard_stiffness = (float)(GUARD_STIFFNESS * c0 * c0 * radius * radius),
      .sound_speed_squared = (float)(c0 * c0),
      .wall_fluid = (uint32_t)wall_fluid,
      .laminar_scale = (float)laminar_scale,
      .ferrari_scale = (float)(model_support(model) / (2 * h)),
      .repulsion_range_squared = (float)(dp * dp / (unit * unit)),
      .repulsion = (float)(REPULSION_DEPTH * c0 * c0 * unit / (gradient_scale * dp * dp)),
      .eddy_length_squared = (float)pow(model->smagorinsky * dp, 2),
      .isotropic_length_squared = (float)(model->sps_isotropic * dp * dp),
      .xsph = (float)(model->xsph / volume_sum),
      .interface_repulsion = (float)model->interface_repulsion,
      .shifting = (float)model->shifting,
      .shifting_gain = (float)(pow(radius, 3) / 2 * model_support(model) * gradient_scale),
      .inverse_spacing_shape = (float)(1 / shape_at(model, 1)),
  };
  for (int axis = 0; axis < 3; axis++) {
    constants.stretch[axis] = (float)stretch[axis];
    constants.units_per_metre[axis] = (float)(1 / (unit * stretch[axis]));
  }
  for (int fluid = 0; fluid < model->fluid_count; fluid++) add_fluid(&constants, model, fluid);
  constants_set_gravity(&constants, model, unit, model->gravity);
  constants_set_step(&constants, model, model->cfl * h / model_sound_speed(model));
  return constants;
}

void constants_set_gravity(physics_constants *constants, const physics_model *model, double unit,
                           const double gravity[3]) {
  const double c0 = model->fluids[constants->wall_fluid].sound_speed;
  for (int axis = 0; axis < 3; axis++) {
    const double balanced = model->periodic[axis] ? 0 : gravity[axis];
    constants->gravity[axis] = (float)gravity[axis];
    constants->head_per_unit[axis] = (float)(balanced * unit);
    constants->density_deviation_per_unit[axis] = (float)(balanced * unit / (c0 * c0));
  }
}

void constants_set_step(physics_constants *constants, const physics_model *model, double dt) {
  const double c0 = model->fluids[constants->wall_fluid].sound_speed;
  constants->brezzi_scale = (float)(dt / (model->h_over_dp * model->deltap * c0));
}

#include "backend/options.h"

/* Walls take after the brine, which is not the first fluid. It is just under 3 times as dense as the spirit. */
static const fluid_properties BRINE = {.density = 1300, .sound_speed = 18, .gamma = 7, .kinematic_viscosity = 0.004};
static const fluid_properties SPIRIT = {.density = 440, .sound_speed = 26, .gamma = 5};
static const fluid_properties AIR = {.density = 1.2, .sound_speed = 60, .gamma = 1.4, .kinematic_viscosity = 0.002};

static void add_fluids(physics_model *model, fluid_properties second, fluid_properties third) {
  model->fluid_count = 3;
  model->fluids[1] = second;
  model->fluids[2] = third;
  model->interface_repulsion = 0.05;
}

static void fill_with_fluids(physics_model *model) {
  model->fluid_count = MAX_FLUIDS;
  for (int k = 1; k < MAX_FLUIDS; k++)
    model->fluids[k] = (fluid_properties){
        .density = 1100 - 107 * k, .sound_speed = 20 + k, .gamma = 1 + k % 7, .kinematic_viscosity = 0.002 * k};
}

static void set_rheology(fluid_properties *fluid, double consistency, double flow_index, double yield_stress,
                         double regularization, double max_viscosity) {
  fluid->is_non_newtonian = true;
  fluid->consistency = consistency;
  fluid->flow_index = flow_index;
  fluid->yield_stress = yield_stress;
  fluid->regularization = regularization;
  fluid->max_viscosity = max_viscosity;
}

static void apply(option choice, physics_model *model) {
  fluid_properties *first = &model->fluids[0];
  switch (choice) {
  case WITH_CUBIC_SPLINE: model->kernel = KERNEL_CUBIC_SPLINE; break;
  case WITH_QUADRATIC: model->kernel = KERNEL_QUADRATIC; break;
  case WITH_GAUSSIAN: model->kernel = KERNEL_GAUSSIAN; break;
  case WITH_WIDE_KERNEL: model->h_over_dp = model->kernel == KERNEL_GAUSSIAN ? 1.1 : 1.7; break;
  case WITH_DYNAMIC_WALLS: model->walls = WALLS_DYNAMIC; break;
  case WITH_LENNARD_JONES: model->walls = WALLS_LENNARD_JONES; break;
  case WITH_NO_SLIP: materials_add(&model->materials, (material){.is_wall = true, .condition = WALL_NO_SLIP}); break;
  case WITH_FREE_SLIP:
    materials_add(&model->materials, (material){.is_wall = true, .condition = WALL_FREE_SLIP});
    break;
  case WITH_MOVING_WALLS: materials_add(&model->materials, (material){.is_wall = true, .moves = true}); break;
  case WITH_NO_DIFFUSION: model->density_diffusion = DIFFUSION_NONE; break;
  case WITH_COLAGROSSI: model->density_diffusion = DIFFUSION_COLAGROSSI; break;
  case WITH_FERRARI: model->density_diffusion = DIFFUSION_FERRARI; break;
  case WITH_BREZZI: model->density_diffusion = DIFFUSION_BREZZI; break;
  case WITH_DELTA_SPH: model->density_diffusion = DIFFUSION_ANTUONO; break;
  case WITH_NO_ARTIFICIAL_VISCOSITY: model->artificial_viscosity = 0; break;
  case WITH_NO_LAMINAR_VISCOSITY: first->kinematic_viscosity = 0; break;
  case WITH_LOW_GAMMA: first->gamma = 1.4; break;
  case WITH_EIGHT_FLUIDS: fill_with_fluids(model); break;
  case WITH_LIQUIDS: add_fluids(model, SPIRIT, BRINE); break;
  case WITH_AIR: add_fluids(model, AIR, BRINE); break;
  /* The shear rates of a random cloud lie either side of 1 / regularization, and of where the viscosity is capped. */
  case WITH_THINNING: set_rheology(first, 30, 0.6, 100, 0.05, 0); break;
  case WITH_THICKENING: set_rheology(first, 2, 1.5, 20, 0.1, 0); break;
  case WITH_BINGHAM: set_rheology(first, 5, 1, 300, 2, 20); break;
  case WITH_SPS:
    model->turbulence = TURBULENCE_SPS;
    model->smagorinsky = 1.5;
    model->sps_isotropic = 0.8;
    break;
  case WITH_CORRECTION: model->corrects_gradient = true; break;
  case WITH_XSPH: model->xsph = 0.4; break;
  case WITH_SHIFTING: model->shifting = 0.8; break;
  case WITH_PERIODIC_X: model->periodic[0] = true; break;
  case WITH_PERIODIC_Y: model->periodic[1] = model->dimensions == 3; break;
  case WITH_PERIODIC_Z: model->periodic[2] = true; break;
  case WITH_SHEPARD: model->filter = FILTER_SHEPARD; break;
  case WITH_MLS: model->filter = FILTER_MLS; break;
  case WITH_VERLET: model->integrator = INTEGRATOR_VERLET; break;
  default: break;
  }
}

void options_apply(option_set options, physics_model *model) {
  for (option choice = 0; choice < OPTION_COUNT; choice++)
    if (options & OPTION(choice)) apply(choice, model);
}

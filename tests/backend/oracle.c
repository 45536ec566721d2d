#include "backend/oracle.h"

#include "support/suite.h"

/* ---- Kernel ---- */

static double kernel_w(kernel_kind kind, double q) {
  switch (kind) {
  case KERNEL_WENDLAND: return square(square(1 - q / 2)) * (1 + 2 * q);
  case KERNEL_CUBIC_SPLINE: return cube(2 - q) - 4 * cube(fmax(1 - q, 0));
  case KERNEL_QUADRATIC: return square(1 - q / 2);
  default: return exp(-q * q) - exp(-9);
  }
}

/* -(dW/dq) / q. That of the quadratic has a pole at 0, so there the divisor is at least a hundredth of the radius. */
static double kernel_f(kernel_kind kind, double q) {
  switch (kind) {
  case KERNEL_WENDLAND: return (2 * cube(1 - q / 2) * (1 + 2 * q) - 2 * square(square(1 - q / 2))) / q;
  case KERNEL_CUBIC_SPLINE: return (3 * square(2 - q) - 12 * square(fmax(1 - q, 0))) / q;
  case KERNEL_QUADRATIC: return (1 - q / 2) / fmax(q, 0.02);
  default: return 2 * exp(-q * q);
  }
}

/* A distance is rounded in proportion to the radius, which matters where the kernel is small and steep. */
static scalar_sum kernel_at(const oracle *world, double (*shape)(kernel_kind, double), double distance) {
  const double nudge = 1e-6, value = shape(world->model->kernel, distance / world->h);
  const double nearby = shape(world->model->kernel, (distance + nudge * world->radius) / world->h);
  return (scalar_sum){value, fabs(value) + fabs(nearby - value) / nudge};
}

static double softened(const oracle *world, double distance) { return square(distance) + 0.01 * square(world->h); }

static void normalize_on_lattice(oracle *world) {
  const physics_model *model = world->model;
  const int span = (int)ceil(world->radius / model->deltap), span_y = model->dimensions == 3 ? span : 0;
  double volume = 0, moment = 0, softened_moment = 0;
  for (int x = -span; x <= span; x++)
    for (int y = -span_y; y <= span_y; y++)
      for (int z = -span; z <= span; z++) {
        const double r = model->deltap * sqrt(x * x + y * y + z * z);
        if (r >= world->radius) continue;
        volume += kernel_w(model->kernel, r / world->h);
        if (r == 0) continue;
        const double term = kernel_f(model->kernel, r / world->h) * square(x * model->deltap);
        moment += term;
        softened_moment += term * r * r / softened(world, r);
      }
  world->w_constant = 1 / volume;
  world->f_constant = 1 / moment;
  world->kappa = moment / softened_moment;
}

oracle oracle_make(const physics_model *model, const double size[3], plain_body body, double dt) {
  oracle world = {.model = model, .body = body, .dt = dt, .h = model->h_over_dp * model->deltap};
  world.radius = (model->kernel == KERNEL_GAUSSIAN ? 3 : 2) * world.h;
  world.volume = pow(model->deltap, model->dimensions);
  for (int axis = 0; axis < 3; axis++) {
    world.period.x[axis] = model->periodic[axis] ? size[axis] : 0;
    world.hydrostatic_gravity.x[axis] = model->periodic[axis] ? 0 : model->gravity[axis];
  }
  normalize_on_lattice(&world);
  return world;
}

/* ---- Pairs ---- */

static const fluid_properties *fluid_of(const oracle *world, const plain_particle *item) {
  return &world->model->fluids[item->fluid];
}

static bool is_same_fluid(const oracle_pair *pair) { return !pair->j->is_wall && pair->i->fluid == pair->j->fluid; }

static bool slips_freely(const oracle_pair *pair) { return pair->j->is_wall && pair->j->slip == PLAIN_FREE_SLIP; }

static bool is_wall_of_kind(const oracle *world, const plain_particle *item, wall_kind kind) {
  return item->is_wall && world->model->walls == kind;
}

vec oracle_offset(const oracle *world, vec a, vec b) {
  vec offset = minus(a, b);
  for (int axis = 0; axis < 3; axis++) {
    const double period = world->period.x[axis];
    if (period > 0 && fabs(offset.x[axis]) > period / 2) offset.x[axis] -= period * rint(offset.x[axis] / period);
  }
  return offset;
}

/* g - a, which sets the hydrostatic gradient beside a wall. */
static vec apparent_gravity(const oracle *world, const plain_particle *wall) {
  if (!wall->moves) return world->hydrostatic_gravity;
  const plain_body *body = &world->body;
  const vec arm = oracle_offset(world, wall->position, body->centre);
  const vec turning = plus(cross(body->spin_rate, arm), cross(body->spin, cross(body->spin, arm)));
  return minus(world->hydrostatic_gravity, plus(body->acceleration, turning));
}

static oracle_pair pair_of(const oracle *world, const plain_particle *i, const plain_particle *j) {
  const vec r = oracle_offset(world, i->position, j->position);
  const double rest_i = fluid_of(world, i)->density, rest_j = fluid_of(world, j)->density;
  oracle_pair pair = {.i = i,
                      .j = j,
                      .r = r,
                      .v = minus(i->velocity, j->velocity),
                      .distance = norm(r),
                      .w = scaled(world->w_constant, kernel_at(world, kernel_w, norm(r))),
                      .f = scaled(world->f_constant, kernel_at(world, kernel_f, norm(r))),
                      .rho_j = j->density * rest_i / rest_j,
                      .p_j = j->pressure * rest_i / rest_j,
                      .share = 2 * rest_j / (rest_i + rest_j)};
  /* Among several fluids, a wall with no density of its own continues that of the particle. */
  if (world->model->fluid_count > 1 && j->is_wall && world->model->walls != WALLS_DYNAMIC) {
    pair.rho_j = i->density;
    pair.p_j = i->pressure - i->density * dot(apparent_gravity(world, j), r);
    pair.share = 1;
  }
  pair.s = 1 / ((i->density + pair.rho_j) / 2 * softened(world, pair.distance));
  return pair;
}

void oracle_find_support(const oracle *world, const plain_particle *all, size_t count, const plain_particle *self,
                         oracle_support *support) {
  support->world = world;
  support->self = self;
  support->count = 0;
  support->is_marginal = false;
  for (const plain_particle *other = all; other < all + count; other++) {
    if (other == self || (other->is_wall && self->is_wall)) continue;
    const vec r = oracle_offset(world, self->position, other->position);
    const double inside = square(world->radius) - dot(r, r);
    support->is_marginal |= fabs(inside) < 1e-6 * square(world->radius);
    if (inside <= 0) continue;
    ck_assert_uint_lt(support->count, ORACLE_MAX_PAIRS);
    support->pairs[support->count++] = pair_of(world, self, other);
  }
}

static bool exceeds(oracle_support *support, double value, double threshold) {
  support->is_marginal |= fabs(value - threshold) < 1e-5;
  return value > threshold;
}

/* m F */
static scalar_sum mass_f(const oracle *world, const oracle_pair *pair) {
  return scaled(fluid_of(world, pair->i)->density, pair->f);
}

/* The difference of velocity that the laminar term and the velocity gradient see. */
static vec shearing_velocity(const oracle_pair *pair) {
  if (slips_freely(pair)) return (vec){{0}};
  const bool mirrors = pair->j->is_wall && pair->j->slip == PLAIN_NO_SLIP;
  return mirrors ? minus(pair->i->velocity, pair->j->mirrored_velocity) : pair->v;
}

/* rho_i - rho_j in i's fluid at rest. */
static scalar_sum hydrostatic_step(const oracle *world, const oracle_pair *pair) {
  const fluid_properties *fluid = fluid_of(world, pair->i);
  return scaled(fluid->density / square(fluid->sound_speed), along(world->hydrostatic_gravity, pair->r));
}

static scalar_sum hydrostatic_psi(const oracle *world, const oracle_pair *pair) {
  return sum(scalar(pair->rho_j - pair->i->density), hydrostatic_step(world, pair));
}

/* ---- Equation of state, and what walls take from the fluid ---- */

scalar_sum oracle_pressure(const oracle *world, const plain_particle *item) {
  const fluid_properties *fluid = fluid_of(world, item);
  return scalar(fluid->density * square(fluid->sound_speed) / fluid->gamma *
                expm1(fluid->gamma * log(item->density / fluid->density)));
}

/* 1 over the sum of V W, or 0 for a dry wall. */
static scalar_sum per_weight(const oracle_support *support) {
  scalar_sum weight = {0};
  EACH_PAIR(pair, support) add(&weight, pair->w);
  return support->count ? reciprocal(weight) : weight;
}

scalar_sum oracle_wall_pressure(const oracle_support *support) {
  const vec gravity = apparent_gravity(support->world, support->self);
  scalar_sum total = {0};
  EACH_PAIR(pair, support) {
    const scalar_sum carried = sum(scalar(pair->j->pressure), scaled(pair->j->density, along(gravity, pair->r)));
    add(&total, product(pair->w, carried));
  }
  const scalar_sum mean = product(total, per_weight(support));
  return (scalar_sum){fmax(mean.value, 0), mean.scale};
}

vector_sum oracle_mirrored_velocity(const oracle_support *support) {
  vector_sum total = {0}, mirrored = vector(times(2, support->self->velocity));
  EACH_PAIR(pair, support) add_vector(&total, 1, weighted(pair->w, vector(pair->j->velocity)));
  add_vector(&mirrored, -1, weighted(per_weight(support), total));
  return mirrored;
}

/* ---- Gradients ---- */

/* In 2D, fills the row and column of y as in the identity. */
static matrix_sum completed(const oracle *world, matrix_sum matrix) {
  if (world->model->dimensions == 2) matrix.value.row[1].x[1] = 1;
  return matrix;
}

static matrix_sum moment_matrix(const oracle_support *support) {
  matrix_sum moment = {0};
  EACH_PAIR(pair, support) add_outer(&moment, pair->f, pair->r, pair->r);
  return completed(support->world, moment);
}

/* n, or the walls' share of it. */
static vector_sum outward_normal(const oracle_support *support, bool walls_only) {
  vector_sum normal = {0};
  EACH_PAIR(pair, support) {
    if (!walls_only || pair->j->is_wall) add_vector(&normal, 1, weighted(pair->f, vector(pair->r)));
  }
  return normal;
}

static vector_sum unit_vector(vector_sum a) {
  return a.scale == 0 ? a : (vector_sum){times(1 / norm(a.value), a.value), a.scale / norm(a.value)};
}

static vector_sum density_gradient(const oracle_support *support, matrix_sum correction) {
  vector_sum total = {0};
  EACH_PAIR(pair, support) {
    const scalar_sum step =
        is_same_fluid(pair) ? scalar(pair->i->density - pair->rho_j) : hydrostatic_step(support->world, pair);
    add_vector(&total, 1, weighted(product(pair->f, step), vector(pair->r)));
  }
  return apply_sum(correction, total);
}

/* Each row is the gradient of one component. */
static matrix_sum velocity_gradient(const oracle_support *support, matrix_sum correction) {
  matrix_sum total = {0}, gradient = {0};
  EACH_PAIR(pair, support) add_outer(&total, pair->f, shearing_velocity(pair), pair->r);
  for (int row = 0; row < 3; row++) gradient.value.row[row] = apply(correction.value, total.value.row[row]);
  gradient.scale = correction.scale * mat_norm(total.value) + mat_norm(correction.value) * total.scale;
  return gradient;
}

static vector_sum curl(matrix_sum gradient) {
  const vec *row = gradient.value.row;
  return (vector_sum){{{row[2].x[1] - row[1].x[2], row[0].x[2] - row[2].x[0], row[1].x[0] - row[0].x[1]}},
                      gradient.scale};
}

static double max_viscosity(const oracle *world, const fluid_properties *fluid) {
  if (fluid->max_viscosity > 0) return fluid->max_viscosity;
  const double rate =
      fluid->flow_index > 1 ? fluid->sound_speed / (10 * world->model->deltap) : 1 / fluid->regularization;
  return fluid->consistency * pow(rate, fluid->flow_index - 1) + fluid->yield_stress * fluid->regularization;
}

scalar_sum oracle_apparent_viscosity(const oracle *world, const fluid_properties *fluid, scalar_sum rate) {
  const double delay = fluid->regularization, power_rate = fmax(rate.value, 1 / delay);
  const double power = fluid->consistency * pow(power_rate, fluid->flow_index - 1);
  const double plastic_rate = fmax(rate.value, 1e-3 / delay); /* keeps 0 / 0 away */
  const double plastic = fluid->yield_stress * -expm1(-delay * plastic_rate) / plastic_rate;
  return (scalar_sum){fmin(power + plastic, max_viscosity(world, fluid)),
                      (power + plastic) * (1 + rate.scale / power_rate) + fluid->yield_stress / plastic_rate};
}

static matrix_sum sub_particle_stress(const oracle *world, double density, mat strain, scalar_sum rate) {
  const physics_model *model = world->model;
  const double eddy = 2 * square(model->smagorinsky * model->deltap);
  const double isotropic = 2.0 / 3 * model->sps_isotropic * square(model->deltap);
  const mat deviator = mat_plus(strain, mat_times(-trace(strain) / model->dimensions, IDENTITY));
  const mat stress =
      mat_plus(mat_times(eddy * rate.value, deviator), mat_times(-isotropic * square(rate.value), IDENTITY));
  return (matrix_sum){mat_times(density, stress), density * (eddy + isotropic) * product(rate, rate).scale};
}

oracle_gradients oracle_gradients_of(oracle_support *support) {
  const oracle *world = support->world;
  const matrix_sum moment = moment_matrix(support);
  oracle_gradients found = {.correction = {IDENTITY, 1}};
  if (exceeds(support, determinant(moment.value), 0.15)) found.correction = inverse_sum(moment);
  found.is_surface = !exceeds(support, least_eigenvalue(moment.value), 0.7);
  if (found.is_surface) found.normal = unit_vector(outward_normal(support, false));
  found.density_gradient = density_gradient(support, found.correction);

  const matrix_sum gradient = velocity_gradient(support, found.correction);
  const mat strain = mat_times(0.5, mat_plus(gradient.value, transpose(gradient.value)));
  const scalar_sum shear_rate = {sqrt(2) * mat_norm(strain), gradient.scale};
  const fluid_properties *fluid = fluid_of(world, support->self);
  found.vorticity = curl(gradient);
  found.stress = sub_particle_stress(world, support->self->density, strain, shear_rate);
  if (fluid->is_non_newtonian) found.viscosity = oracle_apparent_viscosity(world, fluid, shear_rate);
  return found;
}

/* ---- Density filters ---- */

/* The weighted least-squares slope of psi along r_ij, about the weighted means, or 0 if the neighbours fix no plane. */
static vector_sum fitted_slope(oracle_support *support, scalar_sum own_weight, vec mean_r, scalar_sum mean_psi) {
  const oracle *world = support->world;
  matrix_sum spread = {0};
  vector_sum covariance = weighted(product(own_weight, mean_psi), vector(mean_r));
  add_outer(&spread, own_weight, mean_r, mean_r);
  EACH_PAIR(pair, support) {
    if (!is_same_fluid(pair)) continue;
    const vec r = minus(pair->r, mean_r);
    const scalar_sum psi = sum(hydrostatic_psi(world, pair), scaled(-1, mean_psi));
    add_outer(&spread, pair->w, r, r);
    add_vector(&covariance, 1, weighted(product(pair->w, psi), vector(r)));
  }
  if (trace(spread.value) == 0) return (vector_sum){0};
  const double per_size = world->model->dimensions / trace(spread.value);
  const matrix_sum shape = completed(world, (matrix_sum){mat_times(per_size, spread.value), per_size * spread.scale});
  if (!exceeds(support, determinant(shape.value), 0.2)) return (vector_sum){0};
  return apply_sum(inverse_sum(shape), weighted(scalar(per_size), covariance));
}

/* A density is stored, and so rounded, as its deviation from that at rest. */
static scalar_sum stored_density(const oracle *world, const plain_particle *item) {
  return (scalar_sum){item->density, fabs(item->density - fluid_of(world, item)->density)};
}

scalar_sum oracle_filtered_density(oracle_support *support) {
  const oracle *world = support->world;
  const scalar_sum own_weight = scalar(world->w_constant * kernel_w(world->model->kernel, 0));
  scalar_sum weight = own_weight, total = {0};
  vector_sum moment = {0};
  EACH_PAIR(pair, support) {
    if (!is_same_fluid(pair)) continue;
    add(&weight, pair->w);
    add(&total, product(pair->w, hydrostatic_psi(world, pair)));
    add_vector(&moment, 1, weighted(pair->w, vector(pair->r)));
  }
  scalar_sum fit = product(total, reciprocal(weight));
  if (world->model->filter == FILTER_MLS) {
    const vector_sum mean_r = weighted(reciprocal(weight), moment);
    add(&fit, scaled(-1, inner(fitted_slope(support, own_weight, mean_r.value, fit), mean_r)));
  }
  return sum(stored_density(world, support->self), fit);
}

/* ---- Momentum: each term is the acceleration that j gives to the fluid particle i ---- */

/* L r, with the matrix of `item`. A wall takes the fluid's. */
static vector_sum corrected_offset(const oracle *world, const oracle_pair *pair, const plain_particle *item) {
  if (!world->model->corrects_gradient) return vector(pair->r);
  const mat matrix = item->is_wall ? pair->i->correction : item->correction;
  return (vector_sum){apply(matrix, pair->r), mat_norm(matrix) * pair->distance};
}

static vector_sum mean_corrected_offset(const oracle *world, const oracle_pair *pair) {
  vector_sum mean = {0};
  add_vector(&mean, 0.5, corrected_offset(world, pair, pair->i));
  add_vector(&mean, 0.5, corrected_offset(world, pair, pair->j));
  return mean;
}

static scalar_sum own_pressure_term(const oracle_pair *pair) {
  return scalar(pair->i->pressure / square(pair->i->density));
}

static scalar_sum other_pressure_term(const oracle_pair *pair) { return scalar(pair->p_j / square(pair->rho_j)); }

static vector_sum pressure_force(const oracle *world, const oracle_pair *pair) {
  if (is_wall_of_kind(world, pair->j, WALLS_LENNARD_JONES)) return (vector_sum){0};
  vector_sum push = {0};
  const scalar_sum mine = own_pressure_term(pair), theirs = other_pressure_term(pair);
  if (is_wall_of_kind(world, pair->j, WALLS_DUMMY)) {
    const scalar_sum never_pulls = {fmax(mine.value + theirs.value, 0), mine.scale + theirs.scale};
    push = weighted(never_pulls, corrected_offset(world, pair, pair->i));
  } else {
    add_vector(&push, 1, weighted(mine, corrected_offset(world, pair, pair->i)));
    add_vector(&push, 1, weighted(theirs, corrected_offset(world, pair, pair->j)));
  }
  return weighted(scaled(pair->share, mass_f(world, pair)), push);
}

static vector_sum wall_penalty(const oracle *world, const oracle_pair *pair) {
  const double spacing = world->model->deltap;
  if (!is_wall_of_kind(world, pair->j, WALLS_DUMMY) || pair->distance > 0.9 * spacing) return (vector_sum){0};
  const scalar_sum intrusion = {0.9 - pair->distance / spacing, world->radius / spacing};
  const double stiffness = 8 * square(fluid_of(world, pair->j)->sound_speed) / fluid_of(world, pair->i)->density;
  const scalar_sum penalty = scaled(stiffness, product(intrusion, intrusion));
  return weighted(product(mass_f(world, pair), penalty), corrected_offset(world, pair, pair->i));
}

static vector_sum lennard_jones_force(const oracle *world, const oracle_pair *pair) {
  const double spacing = world->model->deltap;
  if (!is_wall_of_kind(world, pair->j, WALLS_LENNARD_JONES) || pair->distance > spacing) return (vector_sum){0};
  const double r = fmax(pair->distance, spacing / 2), sixth = pow(spacing / r, 6);
  const scalar_sum law = {sixth * sixth - sixth, 14 * sixth * sixth + 8 * sixth}; /* a power multiplies an error */
  return weighted(scaled(square(fluid_of(world, pair->j)->sound_speed) / 40 / (r * r), law), vector(pair->r));
}

static vector_sum interface_repulsion(const oracle *world, const oracle_pair *pair) {
  if (pair->j->is_wall || is_same_fluid(pair)) return (vector_sum){0};
  const double pressures = fabs(own_pressure_term(pair).value) + fabs(other_pressure_term(pair).value);
  return weighted(scaled(world->model->interface_repulsion * pressures * pair->share, mass_f(world, pair)),
                  mean_corrected_offset(world, pair));
}

static vector_sum artificial_viscosity(const oracle *world, const oracle_pair *pair) {
  if (slips_freely(pair)) return (vector_sum){0};
  const double c = fmin(fluid_of(world, pair->i)->sound_speed, fluid_of(world, pair->j)->sound_speed);
  scalar_sum approach = along(pair->v, pair->r);
  approach.value = fmin(approach.value, 0);
  const double factor = -world->model->artificial_viscosity * c * world->h * pair->s * pair->share;
  return weighted(product(mass_f(world, pair), scaled(factor, approach)), vector(pair->r));
}

static double dynamic_viscosity(const oracle *world, const plain_particle *item) {
  const fluid_properties *fluid = fluid_of(world, item);
  return fluid->is_non_newtonian ? item->viscosity : fluid->density * fluid->kinematic_viscosity;
}

static vector_sum laminar_viscosity(const oracle *world, const oracle_pair *pair) {
  const double mine = dynamic_viscosity(world, pair->i);
  const double theirs = pair->j->is_wall ? mine : dynamic_viscosity(world, pair->j);
  if (mine == 0 || theirs == 0) return (vector_sum){0};
  const double nu = 2 / (1 / mine + 1 / theirs) / fluid_of(world, pair->i)->density;
  return weighted(scaled(-2 * world->kappa * nu * square(pair->distance) * pair->s, mass_f(world, pair)),
                  vector(shearing_velocity(pair)));
}

static vector_sum turbulent_force(const oracle *world, const oracle_pair *pair) {
  if (world->model->turbulence != TURBULENCE_SPS || slips_freely(pair)) return (vector_sum){0};
  const mat mine = mat_times(1 / square(pair->i->density), pair->i->stress);
  const mat theirs = pair->j->is_wall ? mine : mat_times(1 / (pair->j->density * pair->rho_j), pair->j->stress);
  const matrix_sum both = {mat_plus(mine, theirs), mat_norm(mine) + mat_norm(theirs)};
  return weighted(scaled(-pair->share, mass_f(world, pair)), apply_sum(both, mean_corrected_offset(world, pair)));
}

static vector_sum pair_acceleration(const oracle *world, const oracle_pair *pair) {
  vector_sum total = pressure_force(world, pair);
  add_vector(&total, 1, wall_penalty(world, pair));
  add_vector(&total, 1, lennard_jones_force(world, pair));
  add_vector(&total, 1, interface_repulsion(world, pair));
  add_vector(&total, 1, artificial_viscosity(world, pair));
  add_vector(&total, 1, laminar_viscosity(world, pair));
  add_vector(&total, 1, turbulent_force(world, pair));
  return total;
}

vector_sum oracle_wall_load(const oracle_support *support) {
  const oracle *world = support->world;
  vector_sum load = {0};
  EACH_PAIR(pair, support) {
    const oracle_pair reverse = pair_of(world, pair->j, pair->i);
    add_vector(&load, -fluid_of(world, pair->j)->density * world->volume, pair_acceleration(world, &reverse));
  }
  return load;
}

/* ---- Continuity: each term is the rate of i's density ---- */

static scalar_sum compression(const oracle *world, const oracle_pair *pair) {
  if (is_wall_of_kind(world, pair->j, WALLS_LENNARD_JONES)) return (scalar_sum){0};
  return product(scaled(-pair->share, mass_f(world, pair)), along(pair->v, pair->r));
}

static scalar_sum brezzi_psi(const oracle *world, const oracle_pair *pair) {
  const scalar_sum weight = scaled((pair->i->density + pair->rho_j) / 2, along(world->hydrostatic_gravity, pair->r));
  const scalar_sum imbalance = sum(sum(scalar(pair->p_j), scalar(-pair->i->pressure)), weight);
  return scaled(world->dt / (world->h * fluid_of(world, pair->i)->sound_speed), imbalance);
}

static scalar_sum antuono_psi(const oracle_pair *pair) {
  const scalar_sum slopes = sum(along(pair->i->density_gradient, pair->r), along(pair->j->density_gradient, pair->r));
  return sum(scalar(pair->rho_j - pair->i->density), scaled(0.5, slopes));
}

static scalar_sum interface_psi(const oracle *world, const oracle_pair *pair) {
  const fluid_properties *a = fluid_of(world, pair->i), *b = fluid_of(world, pair->j);
  const scalar_sum rise = along(world->hydrostatic_gravity, pair->r);
  const double all_a = a->density * rise.value, all_b = b->density * rise.value;
  const double step = pair->i->pressure - pair->j->pressure;
  const scalar_sum unexplained = {fmin(fmax(step, fmin(all_a, all_b)), fmax(all_a, all_b)) - step,
                                  fabs(pair->i->pressure) + fabs(pair->j->pressure) +
                                      fmax(a->density, b->density) * rise.scale};
  const double impedances = a->density * a->sound_speed + b->density * b->sound_speed;
  return scaled(2 / impedances * a->density / a->sound_speed, unexplained);
}

static scalar_sum psi(const oracle *world, const oracle_pair *pair) {
  if (world->model->density_diffusion == DIFFUSION_NONE || pair->j->is_wall) return (scalar_sum){0};
  if (!is_same_fluid(pair)) return interface_psi(world, pair);
  switch (world->model->density_diffusion) {
  case DIFFUSION_COLAGROSSI: return scalar(pair->rho_j - pair->i->density);
  case DIFFUSION_FOURTAKAS: return hydrostatic_psi(world, pair);
  case DIFFUSION_FERRARI: return scaled(pair->distance / (2 * world->h), hydrostatic_psi(world, pair));
  case DIFFUSION_BREZZI: return brezzi_psi(world, pair);
  default: return antuono_psi(pair);
  }
}

static scalar_sum density_diffusion(const oracle_support *support) {
  const oracle *world = support->world;
  scalar_sum total = {0};
  EACH_PAIR(pair, support) {
    if (pair->j->is_wall && world->model->density_diffusion == DIFFUSION_COLAGROSSI) return (scalar_sum){0};
    add(&total, product(scaled(square(pair->distance) * pair->s, mass_f(world, pair)), psi(world, pair)));
  }
  const double c = fluid_of(world, support->self)->sound_speed;
  return scaled(2 * world->model->density_diffusion_coefficient * world->h * c, total);
}

/* ---- XSPH and shifting ---- */

static vector_sum xsph_velocity(const oracle_support *support) {
  vector_sum total = {0};
  EACH_PAIR(pair, support) {
    if (pair->j->is_wall) continue;
    add_vector(&total, -support->world->model->xsph * pair->share, weighted(pair->w, vector(pair->v)));
  }
  return total;
}

/* s, along the free surface if that is near. */
static vector_sum shifting_direction(const oracle_support *support) {
  const oracle *world = support->world;
  const double spacing = world->model->deltap;
  const double w_at_spacing = world->w_constant * kernel_w(world->model->kernel, spacing / world->h);
  bool is_near_surface = support->self->stops_shifting;
  vector_sum direction = {0};
  EACH_PAIR(pair, support) {
    const scalar_sum closeness = scaled(1 / w_at_spacing, pair->w), squared = product(closeness, closeness);
    const scalar_sum weight = product(pair->f, sum(scalar(1), scaled(0.2, product(squared, squared))));
    add_vector(&direction, world->radius / 2 * cube(world->radius / spacing), weighted(weight, vector(pair->r)));
    is_near_surface |= pair->j->stops_shifting;
  }
  if (is_near_surface) {
    const vector_sum normal = unit_vector(outward_normal(support, false));
    add_vector(&direction, -1, weighted(inner(direction, normal), normal));
  }
  return direction;
}

static vector_sum shifting_velocity(const oracle_support *support) {
  const oracle *world = support->world;
  double speed = 0, scale = 0;
  EACH_PAIR(pair, support) {
    const double ratio = fluid_of(world, pair->j)->density / fluid_of(world, pair->i)->density;
    /* "A factor of 3", with room for fluids of just that ratio. */
    if (!pair->j->is_wall && fmax(ratio, 1 / ratio) > 1.51 / 0.49) return (vector_sum){0};
    speed = fmax(speed, fabs(dot(pair->v, pair->r)) / sqrt(softened(world, pair->distance)));
    scale = fmax(scale, norm(pair->v));
  }
  const vector_sum direction = shifting_direction(support);
  return weighted(scaled(world->model->shifting / fmax(norm(direction.value), 1), (scalar_sum){speed, scale}),
                  direction);
}

static scalar_sum shifting_density_rate(const oracle_support *support, vector_sum shift) {
  if (support->self->density <= fluid_of(support->world, support->self)->density) return (scalar_sum){0};
  vector_sum normal = {0};
  add_vector(&normal, 2, outward_normal(support, false));
  add_vector(&normal, -1, outward_normal(support, true));
  return scaled(-fluid_of(support->world, support->self)->density, inner(shift, normal));
}

oracle_rates oracle_rates_of(const oracle_support *support) {
  const oracle *world = support->world;
  const physics_model *model = world->model;
  oracle_rates rates = {0};
  if (support->self->is_wall && model->walls != WALLS_DYNAMIC) return rates;
  EACH_PAIR(pair, support) add(&rates.density_rate, compression(world, pair));
  if (support->self->is_wall) return rates;

  add(&rates.density_rate, density_diffusion(support));
  rates.acceleration = vector((vec){{model->gravity[0], model->gravity[1], model->gravity[2]}});
  EACH_PAIR(pair, support) add_vector(&rates.acceleration, 1, pair_acceleration(world, pair));
  rates.transport = xsph_velocity(support);
  if (model->shifting > 0) {
    const vector_sum shift = shifting_velocity(support);
    add_vector(&rates.transport, 1, shift);
    add(&rates.density_rate, shifting_density_rate(support, shift));
  }
  return rates;
}

/* ---- Time integration ---- */

static oracle_motion at_start(const oracle *world, const plain_particle *start) {
  return (oracle_motion){.velocity = vector(start->velocity), .density = stored_density(world, start)};
}

/* u += dt f */
static void kick(oracle_motion *motion, double dt, const oracle_rates *rates) {
  add_vector(&motion->velocity, dt, rates->acceleration);
  add(&motion->density, scaled(dt, rates->density_rate));
}

/* These passes leave a wall in its place, whatever its velocity, and its density never falls below that at rest. */
static oracle_motion constrained(const oracle *world, const plain_particle *start, oracle_motion motion) {
  if (!start->is_wall) return motion;
  motion.displacement = (vector_sum){0};
  motion.density.value = fmax(motion.density.value, fluid_of(world, start)->density);
  return motion;
}

oracle_motion oracle_predict(const oracle *world, const plain_particle *start, const oracle_rates *rates) {
  oracle_motion motion = at_start(world, start);
  add_vector(&motion.displacement, world->dt / 2, motion.velocity);
  kick(&motion, world->dt / 2, rates);
  return constrained(world, start, motion);
}

oracle_motion oracle_correct(const oracle *world, const plain_particle *start, const oracle_rates *rates) {
  oracle_motion motion = at_start(world, start);
  add_vector(&motion.displacement, world->dt / 2, motion.velocity);
  kick(&motion, world->dt, rates);
  add_vector(&motion.displacement, world->dt / 2, motion.velocity);
  add_vector(&motion.displacement, world->dt, rates->transport);
  return constrained(world, start, motion);
}

oracle_motion oracle_verlet(const oracle *world, const plain_particle *start, const oracle_rates *rates,
                            const oracle_rates *last_rates, double last_dt) {
  oracle_motion motion = at_start(world, start);
  kick(&motion, last_dt / 2, rates);
  kick(&motion, -last_dt / 2, last_rates);
  add_vector(&motion.displacement, world->dt, motion.velocity);
  add_vector(&motion.displacement, square(world->dt) / 2, rates->acceleration);
  add_vector(&motion.displacement, world->dt, rates->transport);
  kick(&motion, world->dt, rates);
  return constrained(world, start, motion);
}

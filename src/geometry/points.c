#include "geometry/points.h"

#include "geometry/field.h"
#include "geometry/stack.h"

#include <stdlib.h>

enum { CROWDING_COLUMNS = 2 }; /* beyond the reach of cloud_crowds() */

typedef struct {
  const scene_sites *scene;
  const shape_sites *shape;
  int64_t i, j;            /* the column last asked about */
  run_list lost;           /* in it */
  shape_list later_clouds; /* near it */
  column_stack stack;
} point_sieve;

static void find_lost_sites(point_sieve *sieve, int64_t i, int64_t j) {
  const scene_sites *scene = sieve->scene;
  const int64_t ground = stack_ground(scene, i, j);
  const bool is_fluid = sieve->shape->role == ROLE_FLUID;
  sieve->i = i, sieve->j = j, sieve->lost.count = 0;
  if (is_fluid) run_list_add(&sieve->lost, (site_run){-FAR_SITE, ground});
  const site_box around = site_box_around_column(i, j, CROWDING_COLUMNS);
  scene_shapes_in(scene, &around, &sieve->stack.over);
  sieve->later_clouds.count = 0;
  for (size_t n = 0; n < sieve->stack.over.count; n++) {
    const shape_sites *later = &scene->shapes[sieve->stack.over.numbers[n]];
    if (later <= sieve->shape) continue;
    if (later->spec->cloud) shape_list_add(&sieve->later_clouds, sieve->stack.over.numbers[n]);
    if (later->spec->cloud || !site_box_holds_column(&later->bounds, i, j)) continue;
    if (later->kind == SHAPE_LAKE && (!is_fluid || (!later->spec->lake && ground == -FAR_SITE))) continue;
    shape_column_find_space(&sieve->stack.column, later, i, j);
    if (later->role == ROLE_FLUID) run_list_clip(&sieve->stack.column.taken, (site_run){ground, FAR_SITE});
    run_list_add_all(&sieve->lost, &sieve->stack.column.taken);
  }
}

static bool keeps_place(point_sieve *sieve, const cloud_point *point) {
  const scene_sites *scene = sieve->scene;
  int64_t site[3];
  for (int a = 0; a < 3; a++) {
    site[a] = cloud_nearest_site(point->at[a]);
    if (site[a] < scene->window.first[a] || site[a] >= scene->window.end[a]) return false;
  }
  if (site[0] != sieve->i || site[1] != sieve->j) find_lost_sites(sieve, site[0], site[1]);
  if (run_list_holds(&sieve->lost, site[2]) || !field_allows(sieve->shape, point->at)) return false;
  for (size_t n = 0; n < sieve->later_clouds.count; n++) {
    const shape_sites *later = &scene->shapes[sieve->later_clouds.numbers[n]];
    if (field_allows(later, point->at) && cloud_crowds(later->spec->cloud, point->at)) return false;
  }
  return true;
}

void scene_points_visit_shape(const scene_sites *scene, uint32_t shape, const point_visitor *visitor) {
  const lattice_cloud *cloud = scene->shapes[shape].spec->cloud;
  if (!cloud || scene->shapes[shape].role == ROLE_VOID) return;
  point_sieve sieve = {.scene = scene, .shape = &scene->shapes[shape], .i = FAR_SITE, .stack.scene = scene};
  for (const cloud_point *point = cloud->points; point < cloud->points + cloud->count; point++)
    if ((!visitor->wants || visitor->wants(visitor->context, point)) && keeps_place(&sieve, point))
      visitor->visit(visitor->context, shape, point);
  free(sieve.lost.items);
  free(sieve.later_clouds.numbers);
  stack_release(&sieve.stack);
}

void scene_points_visit(const scene_sites *scene, const point_visitor *visitor) {
  for (uint32_t shape = 0; shape < scene->shape_count; shape++) scene_points_visit_shape(scene, shape, visitor);
}

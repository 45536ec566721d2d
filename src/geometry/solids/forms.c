#include "geometry/solids/forms.h"

#include "base/heap.h"

solid_face *face_list_add(face_list *list, const solid_form *form, face_kind kind, int sign) {
  list->items = heap_reserve(list->items, &list->capacity, list->count + 1, sizeof *list->items);
  solid_face *face = &list->items[list->count++];
  *face = (solid_face){.kind = kind, .sign = sign * form->sign, .form = form};
  return face;
}

static bool add_plane(face_list *list, const solid_form *form, const zone *area, vec normal, double offset, int sign) {
  if (list->only_curved || fabs(vec_dot(normal, area->center) - offset) > zone_reach(area, normal)) return false;
  solid_face *face = face_list_add(list, form, FACE_PLANE, sign);
  face->normal = normal, face->offset = offset, face->middle = form->center;
  return true;
}

void face_list_add_either_way(face_list *list, const solid_form *form, const zone *area, vec normal, double offset) {
  for (int sign = -1; sign <= 1; sign += 2)
    if (add_plane(list, form, area, normal, offset, sign)) list->items[list->count - 1].is_loose = true;
}

double round_distance(const solid_form *form, vec at, vec *normal) {
  const vec axis = form->axes[0];
  vec offset = vec_minus(at, form->center);
  if (form->kind != FORM_BALL) {
    const vec aside = vec_across(offset, axis);
    const double from_axis = vec_length(aside);
    const vec outward = from_axis > TIE ? vec_scaled(aside, 1 / from_axis) : vec_perpendicular(axis);
    if (form->kind == FORM_CONE) {
      const double cosine = 1 / sqrt(1 + form->taper * form->taper);
      *normal = vec_scaled(vec_step(outward, -form->taper, axis), cosine);
      return (from_axis - form->radius - form->taper * vec_dot(offset, axis)) * cosine;
    }
    offset = vec_step(offset, -form->radius, outward);
  }
  const double length = vec_length(offset);
  *normal = length > 0 ? vec_scaled(offset, 1 / length) : vec_axis(2);
  return length - (form->kind == FORM_BALL ? form->radius : form->tube);
}

/* An analytic form lies between two planes along this many of its axes. */
static int slab_count(const solid_form *form) {
  return form->kind == FORM_BOX ? 3 : form->kind == FORM_CONE || form->kind == FORM_HALF_SPACE;
}

static bool is_round(const solid_form *form) { return form->kind >= FORM_BALL; }

zone_side analytic_side(const solid_form *form, const zone *area) {
  const vec offset = vec_minus(area->center, form->center);
  zone_side side = INSIDE;
  for (int a = 0; a < slab_count(form); a++) {
    const double along = vec_dot(offset, form->axes[a]), reach = zone_reach(area, form->axes[a]);
    if (along - reach > form->high[a] || along + reach < form->low[a]) return OUTSIDE;
    if (along + reach >= form->high[a] || along - reach <= form->low[a]) side = ACROSS;
  }
  if (!is_round(form)) return side;
  vec normal;
  const double distance = round_distance(form, area->center, &normal);
  /* A convex form lies behind its tangent plane. */
  if (distance > (form->kind == FORM_TORUS ? area->radius : zone_reach(area, normal))) return OUTSIDE;
  return distance < -area->radius ? side : ACROSS;
}

void analytic_add_faces(const solid_form *form, const zone *area, face_list *list) {
  if ((list->only_curved && !is_round(form)) || analytic_side(form, area) != ACROSS) return;
  for (int a = 0; a < slab_count(form); a++) {
    const double middle = vec_dot(form->center, form->axes[a]);
    add_plane(list, form, area, form->axes[a], middle + form->low[a], -1);
    add_plane(list, form, area, form->axes[a], middle + form->high[a], 1);
  }
  vec normal;
  for (int side = 0; side < 16 && form->kind == FORM_CONE && form->is_2d; side += 8) {
    const vec beside = vec_plus(form->center, vec_around(form->axes[0], side));
    const double distance = round_distance(form, beside, &normal);
    add_plane(list, form, area, normal, vec_dot(normal, beside) - distance, 1);
  }
  if (form->kind == FORM_CONE && form->is_2d) return;
  if (is_round(form) && round_distance(form, area->center, &normal) >= -area->radius)
    face_list_add(list, form,
                  form->kind == FORM_BALL   ? FACE_BALL
                  : form->kind == FORM_CONE ? FACE_CONE
                                            : FACE_TORUS,
                  1);
}

/* The simple solids that every shape is an intersection of, and their smooth faces. */
#pragma once

#include "geometry/shapes/shape.h"
#include "geometry/solids/space.h"

#include <stdint.h>

typedef enum {
  FORM_BOX,
  FORM_HALF_SPACE,
  FORM_BALL,
  FORM_CONE,
  FORM_TORUS,
  FORM_MESH,
  FORM_SHEET,
  FORM_GROUND,
  FORM_CUBES,
  FORM_WHERE
} form_kind;

/* A comparison in a `where`, whose surface is where its two sides are equal. */
typedef struct {
  formula *difference; /* NULL if that surface is the plane below */
  vec normal;
  double offset;
  double steepest; /* the greatest gradient of the difference; infinite if that is not known */
} where_border;

typedef struct {
  form_kind kind;
  int sign;        /* -1 if it stands for the space around it */
  bool is_2d;      /* y is 0, and normals have no part along it */
  bool is_unedged; /* it only bounds another form, so its own edges are not wanted */
  const scene_geometry *geometry;
  const shape_spec *spec;
  vec center, axes[3];    /* a cone's base and axis, a torus's axis and a half-space's normal come first */
  double low[3], high[3]; /* along the axes, from the centre */
  double radius;          /* a cone's at its centre; half the thickness of a sheet or a cube */
  double taper, tube;
  size_t border_count;
  where_border *borders;
} solid_form;

typedef enum {
  FACE_PLANE,
  FACE_FACET,   /* a plane that ends at the edges of a triangle */
  FACE_ROUNDED, /* all around a facet of a sheet */
  FACE_BALL,
  FACE_CONE,
  FACE_TORUS,
  FACE_GROUND, /* between four nodes of a terrain */
  FACE_WHERE
} face_kind;

/* A face goes on past the edges of its form. Whether a point of it is on the solid is for an inside test to tell. */
typedef struct {
  face_kind kind;
  int sign;      /* turns the form's own normal out of the solid */
  bool is_loose; /* where it meets other faces of its form has to be found, as for a cut */
  const solid_form *form;
  const placement *place; /* NULL in the solid's own coordinates */
  vec normal;
  double offset; /* a plane is where normal . point = offset */
  union {
    vec middle; /* of the box whose side it is */
    const double *corners[3];
    int64_t cell[2];
    const formula *difference;
  };
} solid_face;

/* Start from zero, and release `items` with free(). */
typedef struct {
  size_t count, capacity;
  solid_face *items;
  size_t limit;     /* a search may stop once it has more than this; 0 for none */
  bool only_curved; /* flat faces may be left out */
} face_list;

static inline bool face_list_is_full(const face_list *list) { return list->limit && list->count > list->limit; }

solid_face *face_list_add(face_list *list, const solid_form *form, face_kind kind, int sign);

/* Adds a plane once for each way that it may face, if it passes through the zone. */
void face_list_add_either_way(face_list *list, const solid_form *form, const zone *area, vec normal, double offset);

/* For the forms from a box to a torus. Each other kind has a file with the same two functions. The side is that of the
 * form itself, whatever its sign, and the faces are those that may pass through the zone. */
zone_side analytic_side(const solid_form *form, const zone *area);
void analytic_add_faces(const solid_form *form, const zone *area, face_list *list);

/* For a ball, a torus or the side of a cone, whatever the form's sign. */
double round_distance(const solid_form *form, vec at, vec *normal);

/* Contacts in a step: rigid, with Coulomb's friction and Newton's restitution. A contact enters before it closes, and
 * lets the solids approach by its gap, so they meet without overlapping. */
#pragma once

#include "geometry/solids/contacts.h"
#include "structures/bounded.h"
#include "structures/trial.h"

/* A contact that bore a load, which is the next step's first guess. A checkpoint stores it as a row of doubles. */
typedef struct {
  double body, other;
  double arm[3]; /* in the body's own axes */
  double force[3];
} loaded_contact;

typedef struct {
  size_t count, capacity;
  loaded_contact *items; /* in the order of a contact_list */
} loaded_contacts;

typedef struct {
  const scene_geometry *geometry; /* these are borrowed */
  const joint_spec *joints;
  body_trial *trial;
  mechanism_set *mechanisms;
  loaded_contacts *loads;
  solid_scene *solids; /* and these owned */
  solid_pose *poses;
  double *radii; /* by body: its farthest point from its reference */
  contact_list found;
  size_t first_bounded; /* in a step: the first contact's constraint */
} contact_system;

/* Completes a system whose borrowed members and solids are set. */
void contact_system_start(contact_system *contacts, const uint32_t *shape_bodies, size_t body_count);
void contact_system_release(contact_system *contacts);

/* Sets `found`, from a trial with no contact. */
void contacts_detect(contact_system *contacts, size_t body_count);

void contacts_add_bounded(contact_system *contacts, bounded_set *bounded);

/* Keeps the solution's loads, once the bodies have been advanced with them. */
void contacts_finish(contact_system *contacts, const bounded_set *bounded);

/* Moves bodies a little out of what they overlap, and gives them no speed by that. It overwrites the solution. Returns
 * the deepest contact, or NULL if none overlaps. */
const solid_contact *contacts_separate(contact_system *contacts, bounded_set *bounded);

/* The linear system of one Newton step for a line's nodes, which is block tridiagonal. */
#pragma once

typedef struct {
  double force[3];        /* on the node. The solution, its displacement, replaces it */
  double stiffness[3][3]; /* that holds the node alone */
  double coupling[3][3];  /* of the segment that ends at it */
} node_equation;

/* Adds `across` in every direction normal to the unit vector, and `along` along it. */
void stiffness_add(double matrix[3][3], const double direction[3], double across, double along);

/* Sets the coupling of the segment that ends at `end`, and adds its tension to the forces on both its nodes. */
void equations_add_segment(node_equation *end, const double direction[3], double tension, double across, double along);

/* For the nodes from 1 to `last_free`, out of `segments` + 1. The others stay where they are. Spoils the stiffnesses.
 */
void equations_solve(node_equation *nodes, int segments, int last_free);

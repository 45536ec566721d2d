/* Every empirical constant of the standard scheme. docs/method.md says what each buys. None is a case key, because the
 * validation holds for these values alone. */
#pragma once

/* Density diffusion, in c h. */
#define DENSITY_DIFFUSION 0.3F

/* The rate, in c / h, at which a submerged particle's density returns to its kernel sum. While the water is repacked
 * nothing needs to be accurate in time, and it is far higher. */
#define VOLUME_RELAXATION 0.0005F
#define REPACKING_RELAXATION 0.03F

/* The bulk viscosity that damps sound, in c h. */
#define BULK_VISCOSITY 0.8F

/* The numerical viscosity is h min(LEAST c + GAIN residual speed, MOST c). */
#define VISCOSITY_LEAST 0.005F
#define VISCOSITY_GAIN 0.5F
#define VISCOSITY_MOST 0.1F

/* Near a free surface, the gradient correction is halved where the residual speed is this share of c. */
#define ROUGH_FLOW 0.002F

/* The correction fades out between these determinants of the moment matrix. A right-angled corner of water has 0.2. */
#define DETERMINANT_NONE 0.15F
#define DETERMINANT_FULL 0.25F

/* Keeps the velocity gradient finite where the neighbours lie in a plane or on a line. */
#define FIT_REGULARIZATION 0.001F

/* A particle is at the free surface if the sum of F over its neighbours on that surface is this much, in 1 / dp^2. */
#define SURFACE_REACH 0.05F

/* Shifting moves a particle at h |D| min(GAIN h |N|, MOST), for a strain rate D and a kernel sum's gradient N. */
#define SHIFTING_GAIN 10.0F
#define SHIFTING_MOST 0.25F

/* Damps motion normal to a wall near the free surface, in c |Nw|. */
#define WALL_DAMPING 0.3F

/* A particle nearer than this many spacings to a wall's face is pushed out, with this stiffness in c^2 / dp. */
#define WALL_CLEARANCE 0.25F
#define WALL_STIFFNESS 0.5F
#define X_C0 0.5F
#define X_C1 0.9F
#define X_C2 0.5F
#define X_C3 0.25F
#define X_FIT 0.0F
#define X_KAP 1.0F
#define X_TURN 1.0F
#define X_WL 1.0F
#define X_WG 1.0F
#define X_MA 1.0F
#define X_LEV 2.0F
#define X_L0 2.0F
#define X_L1 4.0F
#define X_BG 0.04F
#define X_TE 0.0F
#define X_TQ 0.0F
#define X_TD 1.0F
#define X_RD 1.0F

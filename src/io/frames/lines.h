/* The mooring lines of one frame, as VTK's XML PolyData. ParaView 5.11 reads no PolyData from VTKHDF. */
#pragma once

#include "case/case.h"

/* A new string. `states` is as in structures/mooring.h, and `poses` has each body's. */
char *lines_text(const simulation_case *setup, const double *states, const rigid_state *poses, double time);

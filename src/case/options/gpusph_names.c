#include "case/options/gpusph_names.h"

#include "case/syntax/words.h"

typedef struct {
  const char *const *names; /* NULL ends a table */
  const char *advice;
} foreign_names;

static const foreign_names FLAGS[] = {
    {WORDS("display", "display-every", "display-script"),
     "There is no in-situ view. Open particles.hdf.series in ParaView while the run goes on, and choose the interval "
     "with --set output.frames_every=T"},
    {WORDS("add-writer"), "Frames have one format. Choose the intervals with --set output.frames_every=T and --set "
                          "output.series_every=T, and get GPUSPH's files from spume-export --gpusph RUN"},
    {WORDS("ccsph-min-det"), "The threshold is fixed. Remove it; --use-ccsph 1 turns the correction on"},
    {WORDS("clip-ranges", "no-clip-ranges"), "There are no ranges to clip. Remove it"},
    {WORDS("pin-fea-buffers", "no-pin-fea-buffers"), "There are no finite elements, as bodies are rigid. Remove it"},

    /* Those that its stock problems read. */
    {WORDS("use-planes", "bottom-plane", "use-geometries"),
     "Every wall is made of particles. Remove it; for a flat one, add shape = \"plane\" to the case's geometry"},
    {WORDS("wet"), "Add a shallow box with role = \"fluid\" to the case's geometry"},
    {WORDS("num-obstacles", "cylinder"), "Give each obstacle a shape with role = \"wall\" in the case's geometry"},
    {WORDS("rotate-obstacle"), "Use --set geometry.NAME.rotate=0,0,DEGREES and --set geometry.NAME.pivot=X,Y,Z"},
    {WORDS("num-testpoints", "testpoints"), "List the points in the case: probes = ( { name; position; } )"},
    {WORDS("gages"), "List the gauges in the case: gauges = ( { name; position; } )"},
    {WORDS("sidewalls"), "List the faces with no wall, as in --set geometry.NAME.open=y-,y+,z+, and wrap their axis "
                         "with --set domain.periodic=y"},
    {WORDS("periodic"), "Name the axes, as in --set domain.periodic=x,y"},
    {WORDS("density", "rho-ratio"), "Use --set fluids.NAME.density=F for each fluid"},
    {WORDS("c0-ratio"), "Use --set fluids.NAME.sound_speed=F for each fluid"},
    {WORDS("kinvisc", "Re"), "Use --set fluids.NAME.kinematic_viscosity=F"},
    {WORDS("compvisc", "viscavg", "viscmodel"),
     "There is one laminar viscous term. Remove it, and use --set fluids.NAME.kinematic_viscosity=F"},
    {WORDS("driving-force"), "Gravity along a periodic axis drives the flow. Use --set gravity=X,Y,Z"},
    {WORDS("steady-init"), "Give the profile as a formula, as in --set 'geometry.NAME.velocity=\"4*z*(1-z)\",0'"},
    {WORDS("dim"), "Set dimensions = 2 or 3 in the case, and give its vectors that many numbers"},
    {WORDS("ppm"), "Use --deltap F, with 1 over the particles per metre"},
    {WORDS("water-depth"), "Move the top of the water with --set geometry.NAME.max=X,Y,Z"},
    {WORDS("lid-velocity"), "Use --set geometry.NAME.velocity=X,Y,Z on the lid"},
    {WORDS("gate-start", "gate-end"),
     "Use --set geometry.NAME.motion.start=T and --set geometry.NAME.motion.end=T on the gate"},
    {WORDS("gate-velocity", "gate-accel"), "Use --set geometry.NAME.motion.velocity=X,Y,Z on the gate, and --set "
                                           "geometry.NAME.motion.ramp=T for the time that it takes to reach that"},
    {WORDS("wedge-mass"), "Use --set geometry.NAME.mass=F on a floating shape"},
    {WORDS("wedge-location"), "Use --set geometry.NAME.translate=X,Y,Z"},
    {WORDS("boundary-layers"), "Walls are always as thick as the kernel's radius. Remove it"},
    {WORDS("floater"), "Add a shape with role = \"floating\" to the case's geometry"},
    {0}};

static const foreign_names DEBUG_NAMES[] = {
    {WORDS("print-step", "sync-kernels"), "Use --debug timing, which waits for each stage and times it"},
    {WORDS("numerical-density"), "Frames hold Density; divide it by the density at rest and subtract 1. Remove it"},
    {WORDS("inspect-preforce", "cspm"), "Use --debug forces, which adds the rates to the frames"},
    {WORDS("inspect-pregamma"), "There are no semi-analytical walls. Remove it"},
    {WORDS("inspect-buffer-access", "inspect-buffer-lists"), "Use --debug buffer-alloc, which lists the buffers"},
    {WORDS("check-buffer-update", "clobber-invalid-buffers"), "Use --debug nans, which fills new buffers with NaN"},
    {WORDS("check-buffer-consistency"),
     "Any rank count gives the same bits. Compare state_hash in the summary.json of two runs"},
    {WORDS("validate-init-positions"), "A start outside the domain is always refused. Remove it, or use spume preview"},
    {WORDS("check-cell-overflow"), "An overflow is always detected, and no neighbour is dropped. Remove it"},
    {WORDS("validate-roll-call", "flag-oob-positions"),
     "Particles that leave the domain are always counted and logged. Remove it, and read particles.lost in "
     "summary.json"},
    {WORDS("buildneibs-by-particle"), "Use --debug neibs, which adds each particle's neighbour count to the frames"},
    {WORDS("planes"), "Every wall is made of particles. Use spume preview to see them"},
    {WORDS("clip-ranges"), "There are no ranges to clip. Remove it"},
    {0}};

static const char *find_advice(const foreign_names *table, const char *name) {
  while (table->names && word_find(table->names, name) < 0) table++;
  return table->advice;
}

const char *gpusph_flag_advice(const char *name) { return find_advice(FLAGS, name); }
const char *gpusph_debug_advice(const char *name) { return find_advice(DEBUG_NAMES, name); }

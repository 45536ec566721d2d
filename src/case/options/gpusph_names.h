/* GPUSPH's flags and debug names that Spume does not take, each with what to do instead. */
#pragma once

/* NULL for any other name. */
const char *gpusph_flag_advice(const char *name);
const char *gpusph_debug_advice(const char *name);

/* The sort, the halo and the lists: what subdomain_index() and subdomain_rebuild() both end with. */
#pragma once

#include "domain/subdomain.h"

/* Before particles are located or imported. */
void indexing_begin(workspace *space);

/* Drops the `leavers` that stage_locate() marked. `has_drifted`: the anchors cannot be told from the records. */
spume_status indexing_run(subdomain *local, uint32_t leavers, bool has_drifted);

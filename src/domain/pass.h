/* A pass: a stage that reads the neighbour lists of the owned particles in part->space.data.records. */
#pragma once

#include "domain/subdomain.h"

/* For a stage whose result no other rank needs. No pass may be unfinished. */
void pass_run_alone(subdomain *local, stage_id stage);
void pass_run_range(subdomain *local, stage_id stage, uint32_t first, uint32_t end);

/* Every rank takes part. The edge goes before the interior, so that what the stage wrote there travels meanwhile.
 * It may still be on its way on return: the next pass_start() begins with up to half of its interior, which reads no
 * halo, and anything else that touches the halo needs pass_finish() first. A failure of the device shows at the next
 * wait. */
void pass_start(subdomain *local, stage_id stage, record *written);
void pass_send_too(subdomain *local, record *written); /* a further array that the same stage wrote */
void pass_finish(subdomain *local);

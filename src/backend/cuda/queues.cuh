/* The backend's calls on CUDA streams, and what their failures tell a user. */
#pragma once

#include "backend/cuda/kernels.cuh"

/* The backend for the current device. */
spume_status queues_open(backend **opened);

/* Sets the message: what was being done, CUDA's name for the error, and what a user can do about it. */
spume_status cuda_explain(cudaError_t error, const char *doing);

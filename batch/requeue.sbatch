#!/bin/bash
# A job that requeues itself until the run has finished. Usage: sbatch batch/requeue.sbatch CASE [options]
# SPUME names the program. The job keeps its id, and so its folder. scancel ends it for good.
#SBATCH --job-name=spume
# One task per GPU. Ask for GPUs per node: with --gpus-per-task, mpirun puts several ranks on one GPU.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
# Add --mem if the site's default is under the host memory that `spume plan` gives, times a node's tasks.
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append
#SBATCH --requeue

# Load your site's modules here.

errors=$(mktemp)
trap 'rm -f "$errors"' EXIT

# A shell runs its traps only while it waits, so the launcher goes in the background.
mpirun "${SPUME:-build/spume}" run --backend cuda --dir "runs/job_$SLURM_JOB_ID" --resume auto "$@" \
  2> >(tee "$errors" >&2) &
launcher=$!
trap 'kill -USR1 $launcher' USR1
trap 'kill -USR2 $launcher' USR2

# Each signal interrupts a wait. The last one gives the launcher's status.
while kill -0 $launcher 2>/dev/null; do wait $launcher; done
wait $launcher
status=$?

# 75 means stopped. Any other failure would only happen again, as would a set-up that outlasts the job.
((status == 75)) || exit $status
! grep -q 'during the set-up' "$errors" || exit $status

# One task of an array has the array's own id, which would requeue them all.
job=$SLURM_JOB_ID
[[ -z ${SLURM_ARRAY_JOB_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
scontrol requeue "$job"

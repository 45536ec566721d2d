#include "comm/launcher.h"

#include "base/heap.h"

#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

static const char *first_set(const char *const *names) {
  while (*names && !getenv(*names)) names++;
  return *names;
}

static long number_in(const char *name) {
  const char *text = name ? getenv(name) : NULL;
  return text ? strtol(text, NULL, 10) : 0;
}

const char *launcher_rank(void) {
  const char *name = first_set((const char *const[]){"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", NULL});
  return name ? getenv(name) : NULL;
}

/* Slurm's comes last: under mpirun it is that of the daemon. */
int launcher_node_rank(void) {
  const char *name =
      first_set((const char *const[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                                      "PALS_LOCAL_RANKID", "SLURM_LOCALID", NULL});
  return !name && launcher_rank() ? -1 : (int)number_in(name);
}

#ifdef OPEN_MPI
void launcher_start_mpi(void (*start)(void)) {
  if (launcher_rank() && number_in("PMI_SIZE") != 1) {
    start();
    return;
  }
  /* A lone process needs no daemon, ssh or network. */
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
  /* Lone processes would share one folder, which one that ends removes under one that starts. */
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  /* Open MPI 4 aborts in a step of Slurm that has no PMIx, even in a step of one task. */
  char *step = getenv("SLURM_STEP_ID") ? heap_copy_text(getenv("SLURM_STEP_ID")) : NULL;
  unsetenv("SLURM_STEP_ID");
  start();
  if (step) setenv("SLURM_STEP_ID", step, 1);
  free(step);
}
#else
void launcher_start_mpi(void (*start)(void)) { start(); }
#endif

/* A step's variables also reach a command typed into `srun --pty bash`, and a job that one of its tasks submits. */
static bool is_task_of_step(void) {
  if (getenv("SLURM_PTY_PORT") && number_in("SLURM_TASK_PID") != getpid()) return false;
  return !getenv("SLURM_NTASKS") || number_in("SLURM_NTASKS") >= number_in("SLURM_STEP_NUM_TASKS");
}

spume_status launcher_check_alone(const char *mpi_library) {
  /* mpirun's own count comes first: in a job it starts its daemons as a step, whose variables the ranks inherit. */
  const char *by_mpirun = first_set((const char *const[]){"OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS", NULL});
  const long by_pmi = number_in("PMI_SIZE"), by_srun = is_task_of_step() ? number_in("SLURM_STEP_NUM_TASKS") : 0;
  const long count = by_pmi ? by_pmi : by_mpirun ? number_in(by_mpirun) : by_srun;
  if (count <= 1) return SPUME_OK;

  if (by_mpirun || !by_srun)
    status_fail(SPUME_BAD_INPUT,
                "mpirun started %ld processes, but they did not join one MPI job, so each would run the whole case. "
                "Use the mpirun that belongs to this build's MPI, which is %s.",
                count, mpi_library);
  else
    status_fail(SPUME_BAD_INPUT,
                "srun started %ld tasks, but they did not join one MPI job, so each would run the whole case. Give "
                "srun the --mpi that this build's %s needs (most often --mpi=pmix for Open MPI and --mpi=pmi2 for "
                "MPICH), or use mpirun. For separate runs, use a job array or srun -n 1.",
                count, mpi_library);

  return SPUME_BAD_INPUT;
}

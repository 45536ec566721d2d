#include "solver/stopping.h"

#include "base/clock.h"
#include "base/heap.h"
#include "base/log.h"
#include "base/text.h"
#include "comm/comm.h"
#include "spume/simulation.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double DEFAULT_CHECKPOINT_SECONDS = 3600;

/* A set-up this short is finished whatever is asked, as the checkpoint after one step is worth the wait. */
static const double BRIEF_SETUP_SECONDS = 1;

static const int SIGNALS[] = {SIGUSR1, SIGUSR2, SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGPIPE};
static struct sigaction former_actions[COUNT_OF(SIGNALS)];
static volatile sig_atomic_t stop_signalled, checkpoint_signalled;
static int catchers; /* spume_run() may be called by a program that has asked too */

static void note_signal(int number) {
  if (number == SIGUSR2)
    checkpoint_signalled = 1;
  else
    stop_signalled = 1;
}

/* [[days-]hours:]minutes:seconds, or 0 for a word such as UNLIMITED. Slurm calls a negative time INVALID. */
static double parse_time_left(const char *text) {
  if (strcmp(text, "INVALID") == 0) return 1;
  double days = 0, seconds = 0;
  for (char *end;; text = end + 1) {
    const double number = (double)strtoul(text, &end, 10);
    if (end == text) return 0;
    if (*end == '-')
      days = number;
    else
      seconds = 60 * seconds + number;
    if (*end != '-' && *end != ':') return fmax(86400 * days + seconds, 1);
  }
}

/* 0 if there is no limit, and negative if squeue does not tell. SLURM_JOB_END_TIME would do, but it came with Slurm
 * 23.02 and goes stale when a limit is changed. */
static double slurm_seconds_left(void) {
  const char *text = getenv("SLURM_JOB_ID");
  if (!text || !comm_is_first_process()) return 0;
  const unsigned long long job = strtoull(text, NULL, 10);
  char *command = heap_format("timeout 20 squeue -h -t running -j %llu -o '%%A %%L' 2>/dev/null", job);
  FILE *answer = popen(command, "r"); // NOLINT(cert-env33-c): the command holds only a number from outside
  free(command);
  if (!answer) return -1;
  /* One task of an array has the array's own id, for which squeue lists them all. */
  double seconds = -1;
  for (char id[32], left[32]; fscanf(answer, "%31s %31s", id, left) == 2;)
    if (strtoull(id, NULL, 10) == job) seconds = parse_time_left(left);
  pclose(answer);
  return seconds;
}

void spume_catch_signals(void) {
  if (catchers++ > 0) return;
  stop_signalled = checkpoint_signalled = 0;
  signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is a status and not a crash */
  for (size_t k = 0; k < COUNT_OF(SIGNALS); k++) {
    /* A second Ctrl-C ends the process at once. */
    const struct sigaction action = {.sa_handler = note_signal,
                                     .sa_flags = SA_RESTART | (SIGNALS[k] == SIGINT ? SA_RESETHAND : 0)};
    sigaction(SIGNALS[k], NULL, &former_actions[k]);
    /* As under nohup, whose run is to outlive its terminal. */
    const bool is_ignored = (SIGNALS[k] == SIGHUP || SIGNALS[k] == SIGPIPE) && former_actions[k].sa_handler == SIG_IGN;
    if (!is_ignored) sigaction(SIGNALS[k], &action, NULL);
  }
}

stop_watch stopping_start(const spume_options *options, double spent) {
  const double now = clock_seconds(), started = now - spent;
  stop_watch watch = {.started = started, .last_checkpoint = now, .deadline = started + options->max_walltime};
  if (options->max_walltime == 0) {
    const double left = slurm_seconds_left();
    watch.deadline = left > 0 ? now + left : 0;
    watch.asked_slurm_in_vain = left < 0;
  }
  if (options->checkpoint_clock == CHECKPOINT_DEFAULT) watch.checkpoint_every = DEFAULT_CHECKPOINT_SECONDS;
  if (options->checkpoint_clock == CHECKPOINT_WALL_CLOCK) watch.checkpoint_every = options->checkpoint_every;
  return watch;
}

void stopping_log(const stop_watch *watch) {
  if (watch->deadline > 0)
    log_info("Wall-time limit: %s; the run stops with a checkpoint before then",
             text_duration(watch->deadline - watch->started).text);
  if (watch->asked_slurm_in_vain)
    log_warning("unknown_time_limit",
                "squeue did not tell when this Slurm job ends. Give --max-walltime, or the run may be killed at the "
                "limit and lose the work since its last checkpoint.");
}

void spume_release_signals(void) {
  if (catchers == 0 || --catchers > 0) return;
  for (size_t k = 0; k < COUNT_OF(SIGNALS); k++) {
    /* A scheduler's warning may come while the process is ending, and would replace its exit status. */
    const bool is_warning = SIGNALS[k] == SIGUSR1 || SIGNALS[k] == SIGUSR2;
    if (is_warning && former_actions[k].sa_handler == SIG_DFL) continue;
    sigaction(SIGNALS[k], &former_actions[k], NULL);
  }
}

void stopping_enter_setup(stop_watch *watch, double spent) {
  watch->deaf_until = clock_seconds() - spent + BRIEF_SETUP_SECONDS;
}

void stopping_leave_setup(stop_watch *watch) { watch->deaf_until = watch->last_asked = 0; }

/* `work` is the time that the run still needs after its answer. */
static stop_request ask_to_stop(const stop_watch *watch, double now, double work) {
  if (now < watch->deaf_until) return REQUEST_NONE;
  if (catchers && stop_signalled) return REQUEST_STOP_FOR_SIGNAL;
  const double allowed = watch->deadline - watch->started;
  const double for_launcher = fmin(0.1 * allowed + 0.5, 60); /* which is slow to start and to end */
  const bool is_late = watch->deadline > 0 && now + for_launcher + fmin(work, allowed / 2) >= watch->deadline;
  return is_late ? REQUEST_STOP_FOR_TIME : REQUEST_NONE;
}

spume_status stopping_check_setup(const stop_watch *watch) {
  const stop_request request = ask_to_stop(watch, clock_seconds(), 0);
  return request == REQUEST_NONE ? SPUME_OK
                                 : status_fail(SPUME_STOPPED, "stopped %s during the set-up", stopping_cause(request));
}

stop_request stopping_ask(stop_watch *watch) {
  const double now = clock_seconds();
  if (watch->last_asked > 0) watch->longest_gap = fmax(watch->longest_gap, now - watch->last_asked);
  watch->last_asked = now;
  /* Room for another step, a frame and the checkpoint. */
  const stop_request request =
      ask_to_stop(watch, now, 2 * (watch->longest_gap + watch->longest_frame + watch->checkpoint_seconds));
  if (request != REQUEST_NONE || now < watch->deaf_until) return request;
  const bool is_due = watch->checkpoint_every > 0 && now - watch->last_checkpoint >= watch->checkpoint_every;
  return is_due || (catchers && checkpoint_signalled) ? REQUEST_CHECKPOINT : REQUEST_NONE;
}

void stopping_note_checkpoint(stop_watch *watch, double start) {
  checkpoint_signalled = 0;
  watch->last_checkpoint = clock_seconds();
  watch->checkpoint_seconds = watch->last_checkpoint - start;
}

#include "base/log.h"

#include "base/heap.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_silent;
static FILE *attached;
static char live_line[256];

/* The lines that were logged before there was a file. */
static struct {
  char *text;
  size_t length, capacity;
} backlog;

static struct {
  logged_warning *items;
  size_t count, capacity;
} warnings;

void log_set_enabled(bool is_enabled) { is_silent = !is_enabled; }

void log_attach(FILE *file) {
  attached = file;
  if (file && backlog.text) fputs(backlog.text, file);
  free(backlog.text);
  memset(&backlog, 0, sizeof backlog);
}

void log_reset(void) {
  log_attach(NULL);
  while (warnings.count > 0) free(warnings.items[--warnings.count].message);
}

const logged_warning *log_warning_at(size_t index) { return index < warnings.count ? &warnings.items[index] : NULL; }

static void draw_live_line(const char *text) {
  printf("\r\033[K%s", text);
  fflush(stdout);
}

/* `kind` is NULL unless it is a warning. */
static void write_line(FILE *screen, const char *kind, const char *format, va_list arguments) {
  char *text = NULL;
  if (is_silent || vasprintf(&text, format, arguments) < 0) return;
  const char *prefix = kind ? "warning: " : "";
  if (screen) {
    if (*live_line) draw_live_line("");
    fprintf(screen, "%s%s\n", prefix, text);
    fflush(screen);
    if (*live_line) draw_live_line(live_line);
  }
  if (attached) {
    fprintf(attached, "%s%s\n", prefix, text);
    fflush(attached);
  } else {
    const size_t room = strlen(prefix) + strlen(text) + sizeof "\n";
    backlog.text = heap_reserve(backlog.text, &backlog.capacity, backlog.length + room, 1);
    backlog.length += (size_t)snprintf(backlog.text + backlog.length, room, "%s%s\n", prefix, text);
  }
  if (kind) {
    warnings.items = heap_reserve(warnings.items, &warnings.capacity, warnings.count + 1, sizeof *warnings.items);
    warnings.items[warnings.count++] = (logged_warning){kind, text};
  } else {
    free(text);
  }
}

#define WRITE_LINE(screen, kind)                                                                                       \
  va_list arguments;                                                                                                   \
  va_start(arguments, format);                                                                                         \
  write_line(screen, kind, format, arguments);                                                                         \
  va_end(arguments)

void log_info(const char *format, ...) { WRITE_LINE(stdout, NULL); }
void log_to_file(const char *format, ...) { WRITE_LINE(NULL, NULL); }
void log_warning(const char *kind, const char *format, ...) { WRITE_LINE(stderr, kind); }
void log_quiet_warning(const char *kind, const char *format, ...) { WRITE_LINE(NULL, kind); }

/* mpirun gives each rank a terminal of its own, wherever its output goes. */
static bool launcher_has_terminal(void) {
  char link[48], target[16] = "";
  snprintf(link, sizeof link, "/proc/%d/fd/1", (int)getppid());
  return readlink(link, target, sizeof target - 1) > 0 && strstr(target, "/dev/pts/");
}

bool log_has_terminal(void) {
  return !is_silent && isatty(STDOUT_FILENO) && (!getenv("OMPI_COMM_WORLD_RANK") || launcher_has_terminal());
}

void log_live_line(const char *text) {
  if (!log_has_terminal()) return;
  snprintf(live_line, sizeof live_line, "%s", text);
  draw_live_line(live_line);
}

/* The run's log: the terminal, and log.txt once there is one. Only the first rank logs, so lines never interleave. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

void log_set_enabled(bool is_enabled);

/* Also writes to `file` from now on, starting with what was logged before. NULL detaches; the caller closes it. */
void log_attach(FILE *file);

/* Forgets the warnings, and the lines that found no file, of an earlier run in this process. */
void log_reset(void);

/* One line or several; the last newline is added. Information goes to stdout too. */
typedef void log_function(const char *format, ...) __attribute__((format(printf, 1, 2)));
log_function log_info, log_to_file;

/* A warning goes to stderr, unless it is quiet, and is kept for summary.json. `kind` is a literal, and is listed in
 * docs/output.md. */
void log_warning(const char *kind, const char *format, ...) __attribute__((format(printf, 2, 3)));
void log_quiet_warning(const char *kind, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef struct {
  const char *kind;
  char *message;
} logged_warning;

/* In order; NULL past the last. */
const logged_warning *log_warning_at(size_t index);

bool log_has_terminal(void);

/* Redraws the terminal's last line. Other lines scroll above it. An empty text removes it. */
void log_live_line(const char *text);

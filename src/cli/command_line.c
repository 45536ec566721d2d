#include "cli/command_line.h"

#include "cli/stock.h"
#include "spume/simulation.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
  const char *name, *words, *help;
  spume_status (*call)(const char *case_path, const spume_options *options);
  bool needs_case;
  const char *const *unused_flags;
  enum { NOT_OF_STOCK, LISTS_STOCK, COPIES_STOCK } stock; /* these have no `call`, and use no flag */
} command;

static spume_status list_devices(const char *case_path, const spume_options *options) {
  (void)case_path;
  return spume_devices(options);
}

#define CHECKPOINT_FLAGS "resume", "checkpoint-every", "checkpoints", "max-walltime"

/* plan takes every flag, so that it can stand in for run in a job script. */
static const command COMMANDS[] = {
    {"run", "CASE", "simulate; `spume CASE` means the same", spume_run, true,
     .unused_flags = FLAGS("ranks", "json", "assume")},
    {"plan", "CASE", "predict memory, split, steps and disk, with no GPU and no mpirun", spume_plan, true,
     .unused_flags = FLAGS(NULL)},
    {"preview", "CASE", "check the case, write frame 0 and stop", spume_preview, true,
     .unused_flags = FLAGS("ranks", "json", "assume", "maxiter", CHECKPOINT_FLAGS)},
    {"devices", "", "list hosts, ranks and GPUs as a run would bind them", list_devices, false,
     .unused_flags = FLAGS("deltap", "ppH", "tend", "maxiter", "dt", "set", "dir", "overwrite", "nosave",
                           "safety-margin", "max-device-particles", "linearization", "split", "ranks", "json", "assume",
                           "neighbor-lists", "nobalance", CHECKPOINT_FLAGS)},
    {"list", "", "list the stock problems, whose names serve as a CASE", .unused_flags = FLAGS(NULL),
     .stock = LISTS_STOCK},
    {"new", "NAME [PATH]", "copy a stock problem and its data files, as a start", .needs_case = true,
     .unused_flags = FLAGS(NULL), .stock = COPIES_STOCK},
    {0}};

typedef struct {
  void (*print)(void); /* what was asked for in place of a command; NULL if nothing was */
  const command *chosen;
  const char *case_path, *copy_path;
  spume_options *options;
  size_t flag_count;
  const spume_option_info *flags[64]; /* those given, each once */
  char message[STOCK_MESSAGE_SIZE];   /* empty when the failure is the library's */
} request;

__attribute__((format(printf, 2, 3))) static spume_status refuse(request *asked, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(asked->message, sizeof asked->message, format, arguments);
  va_end(arguments);
  return SPUME_BAD_INPUT;
}

static void print_option(const spume_option_info *option) {
  enum { HELP_COLUMN = 28 };
  int column = printf("  --%s %s", option->name, option->value_name ? option->value_name : "");
  for (const char *line = option->help; *line; column = 0) {
    const int length = (int)strcspn(line, "\n");
    printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
    line += length + (line[length] == '\n');
  }
}

static void print_help(void) {
  puts("Spume simulates free-surface flows with SPH, on GPUs or CPUs.\n\n"
       "Usage: [mpirun -np N] spume COMMAND [CASE] [options]\n\nCommands:");
  for (const command *each = COMMANDS; each->name; each++)
    printf("  %-8s%-13s%s\n", each->name, each->words, each->help);
  puts("\nOptions:");
  for (size_t index = 0; spume_option_at(index); index++) print_option(spume_option_at(index));
  puts("  --help, --version\n\n"
       "SIZE is 11GB, 10.75GiB, 512MiB or plain bytes. N may be written 30000000, 3e7 or 30M.\n"
       "T is 90s, 30min, 2h, 1d, H:MM:SS or D-HH:MM:SS. A plain --max-walltime is seconds.\n"
       "Exit status: 0 finished, 2 bad command line or case, 3 does not fit in memory, 4 unstable or\n"
       "spoiled, 5 input/output failure, 6 device failure, 75 stopped, to be resumed.");
}

static void print_version(void) { printf("spume %s\n%s\n", spume_version(), spume_build_description()); }

static void print_debug_help(void) {
  const spume_option_info *debug;
  if (spume_option_find("debug", &debug) == SPUME_OK) print_option(debug);
}

static unsigned letters_of(const char *word) {
  unsigned letters = 0;
  for (; *word; word++)
    if (isalpha((unsigned char)*word)) letters |= 1U << (tolower((unsigned char)*word) - 'a');
  return letters;
}

/* The commands are so unlike that the letters in a word tell which was meant. NULL if none is near. */
static const char *nearest_command(const char *word) {
  const char *nearest = NULL;
  int fewest = 3; /* letters that only one of the two has */
  for (const command *each = COMMANDS; each->name; each++) {
    const int differing = __builtin_popcount(letters_of(word) ^ letters_of(each->name));
    if (differing < fewest) nearest = each->name, fewest = differing;
  }
  return nearest;
}

static spume_status take_word(request *asked, const char *word) {
  if (!asked->chosen) {
    for (const command *each = COMMANDS; each->name; each++)
      if (strcasecmp(word, each->name) == 0) asked->chosen = each;
    if (strcasecmp(word, "help") == 0) asked->print = print_help;
    if (asked->chosen || asked->print) return SPUME_OK;
    const bool is_case = strpbrk(word, "./") || access(word, F_OK) == 0 || stock_find(word).text[0];
    if (!is_case && (strcmp(word, "report") == 0 || strcmp(word, "export") == 0))
      return refuse(asked, "that is a program of its own. Write spume-%s", word);
    if (!is_case && !nearest_command(word))
      return refuse(asked, "\"%.200s\" is neither a command, a case file nor in spume list. See spume --help", word);
    if (!is_case)
      return refuse(asked, "\"%.200s\" is neither a command, a case file nor in spume list. Did you mean \"spume %s\"?",
                    word, nearest_command(word));
    asked->chosen = &COMMANDS[0];
  }
  if (asked->chosen->stock == COPIES_STOCK && asked->case_path && !asked->copy_path) {
    asked->copy_path = word;
    return SPUME_OK;
  }
  if (asked->case_path || !asked->chosen->needs_case)
    return refuse(asked, "unexpected argument \"%.200s\": spume %s takes %s case file, and options start with --", word,
                  asked->chosen->name, asked->chosen->needs_case ? "one" : "no");
  asked->case_path = word;
  return SPUME_OK;
}

static bool has_flag(const request *asked, const char *name) {
  for (size_t index = 0; index < asked->flag_count; index++)
    if (strcmp(asked->flags[index]->name, name) == 0) return true;
  return false;
}

/* `next` is the following argument, or NULL. */
static spume_status take_flag(request *asked, const char *flag, const char *next, bool *took_next) {
  if (strcasecmp(flag, "--help") == 0 || strcmp(flag, "-h") == 0) asked->print = print_help;
  if (strcasecmp(flag, "--version") == 0) asked->print = print_version;
  if (asked->print) return SPUME_OK;
  if (flag[1] != '-')
    return refuse(
        asked,
        "unknown option %.200s. Options start with two dashes, and mpirun's go before \"spume\". See spume --help",
        flag);
  char name[64];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(flag + 2, "="), flag + 2);
  const spume_option_info *info;
  if (spume_option_find(name, &info) != SPUME_OK) return SPUME_BAD_INPUT;
  const char *equals = strchr(flag, '=');
  *took_next = !equals && info->value_name && next && strncmp(next, "--", 2) != 0;
  const char *value = equals ? equals + 1 : *took_next ? next : NULL;
  if (!has_flag(asked, info->name)) asked->flags[asked->flag_count++] = info;
  if (strcmp(info->name, "debug") != 0 || !value || strcasecmp(value, "help") != 0)
    return spume_options_set(asked->options, name, value);
  asked->print = print_debug_help;
  return SPUME_OK;
}

static spume_status parse(request *asked, int count, char **arguments) {
  bool has_flags = true;
  for (int index = 1; index < count && !asked->print; index++) {
    const char *argument = arguments[index];
    bool took_next = false;
    spume_status status = SPUME_OK;
    if (!has_flags || argument[0] != '-')
      status = take_word(asked, argument);
    else if (strcmp(argument, "--") == 0)
      has_flags = false;
    else
      status = take_flag(asked, argument, index + 1 < count ? arguments[index + 1] : NULL, &took_next);
    if (status != SPUME_OK) return status;
    index += took_next;
  }
  return SPUME_OK;
}

static spume_status call_stock_command(request *asked) {
  const command *chosen = asked->chosen;
  if (asked->flag_count > 0)
    return refuse(asked, "spume %s does not use --%s. Remove it", chosen->name, asked->flags[0]->name);
  if (chosen->needs_case && !asked->case_path)
    return refuse(asked, "no problem was named. Write spume new NAME, with a name from spume list");
  if (!spume_is_first_process()) return SPUME_OK;
  return chosen->needs_case ? stock_copy(asked->case_path, asked->copy_path, asked->message)
                            : stock_list(asked->message);
}

/* A folder of the same name, which may well hold the problem's output, does not hide a stock problem. */
static spume_status call_on_case(request *asked) {
  const char *typed = asked->case_path;
  struct stat about;
  const bool exists = stat(typed, &about) == 0;
  const stock_path stock = stock_find(typed);
  if (*stock.text && (!exists || S_ISDIR(about.st_mode))) return asked->chosen->call(stock.text, asked->options);
  if (exists || strpbrk(typed, "./")) return asked->chosen->call(typed, asked->options);
  return refuse(asked, "\"%.200s\" is neither a file nor a stock problem. See spume list", typed);
}

static spume_status call_command(request *asked) {
  const command *chosen = asked->chosen;
  if (!chosen) return refuse(asked, "no command or case file was given. Try spume run CASE, or spume --help");
  if (chosen->stock) return call_stock_command(asked);
  if (chosen->needs_case && !asked->case_path && !has_flag(asked, "resume") && !has_flag(asked, "from-repack"))
    return refuse(asked, "no case file was given. Write spume %s CASE", chosen->name);
  for (size_t index = 0; index < asked->flag_count; index++)
    for (const char *const *unused = chosen->unused_flags; *unused; unused++)
      if (strcmp(asked->flags[index]->name, *unused) == 0)
        return refuse(asked, "spume %s does not use --%s. Remove it%s", chosen->name, *unused,
                      strcmp(*unused, "ranks") == 0 ? "; only plan does, and mpirun -np N sets a run's ranks" : "");
  /* Never released, so that a second signal or a closed pipe cannot replace the exit status. */
  if (chosen->call == spume_run || chosen->call == spume_preview) spume_catch_signals();
  return asked->case_path ? call_on_case(asked) : chosen->call(NULL, asked->options);
}

/* A file that took the number of a closed standard stream would get the log's lines. */
static void fill_closed_streams(void) {
  int descriptor = 0;
  while (descriptor >= 0 && descriptor <= STDERR_FILENO) descriptor = open("/dev/null", O_RDWR);
  close(descriptor);
}

int command_line_run(int count, char **arguments) {
  fill_closed_streams();
  request asked = {.options = spume_options_create()};
  spume_status status = parse(&asked, count, arguments);
  if (asked.print) asked.print();
  if (status == SPUME_OK && !asked.print) status = call_command(&asked);
  if (status != SPUME_OK && spume_is_first_process())
    fprintf(stderr, "spume: %s%s\n",
            status == SPUME_STOPPED ? "" : "error: ", *asked.message ? asked.message : spume_message());
  spume_options_destroy(asked.options);
  spume_finish();
  return (int)status;
}

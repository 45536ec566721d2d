#include "cli/stock.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static stock_path existing_path(const char *folder, const char *name, const char *suffix) {
  stock_path path, real;
  const bool fits = snprintf(path.text, sizeof path.text, "%s/%s%s", folder, name, suffix) < (int)sizeof path.text;
  if (!*folder || !fits || !realpath(path.text, real.text)) *real.text = '\0';
  return real;
}

/* A build tree has a link beside the program. */
static stock_path stock_folder(void) {
  stock_path program = existing_path("/proc/self", "exe", "");
  if (*program.text) *strrchr(program.text, '/') = '\0';
  const stock_path built = existing_path(program.text, "stock-problems", "");
  return *built.text ? built : existing_path(program.text, SPUME_PROBLEMS_FROM_PROGRAM, "");
}

static bool names_case_file(const char *name) { return fnmatch("*.cfg", name, 0) == 0; }

stock_path stock_find(const char *name) {
  if (strchr(name, '/')) return (stock_path){""};
  return existing_path(stock_folder().text, name, names_case_file(name) ? "" : ".cfg");
}

/* A line that ends within a sentence loses that sentence, unless it is the only one. */
static void print_summary(const char *path) {
  char line[256] = "";
  FILE *file = fopen(path, "r");
  if (!file || !fgets(line, sizeof line, file) || *line != '#') *line = '\0';
  if (file) fclose(file);
  const char *text = line + strspn(line, "# ");
  const int length = (int)strcspn(text, "\r\n");
  int whole = length;
  while (whole > 0 && !(text[whole - 1] == '.' && (whole == length || text[whole] == ' '))) whole--;
  printf("%.*s%s\n", whole ? whole : length, text, whole || !length ? "" : " ...");
}

static int is_case_entry(const struct dirent *entry) { return names_case_file(entry->d_name); }

spume_status stock_list(char *message) {
  const stock_path folder = stock_folder();
  struct dirent **entries;
  const int count = scandir(folder.text, &entries, is_case_entry, alphasort);
  if (count < 0) {
    snprintf(message, STOCK_MESSAGE_SIZE,
             "the stock problems are not in %s, as seen from the program's folder. Move an installation as a whole",
             SPUME_PROBLEMS_FROM_PROGRAM);
    return SPUME_IO_FAILURE;
  }
  for (int k = 0; k < count; k++) {
    const char *name = entries[k]->d_name;
    printf("%-19.*s ", (int)(strrchr(name, '.') - name), name);
    print_summary(existing_path(folder.text, name, "").text);
    free(entries[k]);
  }
  free(entries);
  return SPUME_OK;
}

/* ---- spume new ---- */

enum { MAX_COPIES = 16 };

typedef struct {
  char *bytes; /* followed by a zero; NULL if the file cannot be read */
  size_t size;
} file_contents;

typedef struct {
  size_t count;
  stock_path written[MAX_COPIES];
  char *message;
} copy_job;

static file_contents read_whole(const char *path) {
  file_contents contents = {0};
  struct stat about;
  FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rb") : NULL;
  if (!file) return contents;
  contents.bytes = calloc((size_t)about.st_size + 1, 1);
  if (contents.bytes) contents.size = fread(contents.bytes, 1, (size_t)about.st_size, file);
  fclose(file);
  return contents;
}

static bool holds(const char *path, const file_contents *wanted) {
  const file_contents found = read_whole(path);
  const bool is_same = found.bytes && found.size == wanted->size && memcmp(found.bytes, wanted->bytes, found.size) == 0;
  free(found.bytes);
  return is_same;
}

/* Empty, and so the name of nothing, if it would be too long. */
static stock_path path_beside(const char *path, const char *name, int length) {
  stock_path joined;
  if (snprintf(joined.text, PATH_MAX, "%.*s%.*s", (int)(basename(path) - path), path, length, name) >= PATH_MAX)
    *joined.text = '\0';
  return joined;
}

static void make_folders(stock_path path) {
  for (char *slash = strchr(path.text, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path.text, 0777); /* a failure shows when the file is made */
    *slash = '/';
  }
}

static spume_status write_new(copy_job *job, const stock_path *path, const file_contents *contents) {
  make_folders(*path);
  errno = *path->text ? EMFILE : ENAMETOOLONG;
  FILE *file = *path->text && job->count < MAX_COPIES ? fopen(path->text, "wbx") : NULL;
  if (file) {
    job->written[job->count++] = *path;
    const bool is_whole = fwrite(contents->bytes, 1, contents->size, file) == contents->size;
    if (fclose(file) == 0 && is_whole) return SPUME_OK;
  }
  const bool exists = errno == EEXIST;
  snprintf(job->message, STOCK_MESSAGE_SIZE, "cannot write %.800s: %s", *path->text ? path->text : "the copy",
           exists ? "it exists, and spume new replaces nothing. Give another PATH" : strerror(errno));
  return exists ? SPUME_BAD_INPUT : SPUME_IO_FAILURE;
}

/* Any string in a stock problem that is the path of a file beside it names a data file. */
static spume_status copy_data(copy_job *job, const char *text, const char *source, const char *target) {
  spume_status status = SPUME_OK;
  for (const char *at = text; *(at += strcspn(at, "#\"")) && status == SPUME_OK;) {
    const bool is_string = *at++ == '"';
    const int length = (int)strcspn(at, is_string ? "\"" : "\n");
    const file_contents data = is_string ? read_whole(path_beside(source, at, length).text) : (file_contents){0};
    const stock_path copy = path_beside(target, at, length);
    if (data.bytes && !holds(copy.text, &data)) status = write_new(job, &copy, &data);
    free(data.bytes);
    at += length + (at[length] != '\0');
  }
  return status;
}

static stock_path target_of(const char *source, const char *path) {
  stock_path target;
  const bool is_folder = !names_case_file(path), needs_slash = is_folder && *basename(path);
  if (snprintf(target.text, PATH_MAX, "%s%s%s", path, needs_slash ? "/" : "", is_folder ? basename(source) : "") >=
      PATH_MAX)
    *target.text = '\0';
  return target;
}

spume_status stock_copy(const char *name, const char *path, char *message) {
  const stock_path source = stock_find(name), target = target_of(source.text, path ? path : "");
  const file_contents contents = read_whole(source.text);
  if (!contents.bytes) {
    snprintf(message, STOCK_MESSAGE_SIZE, "\"%.200s\" is not a stock problem. See spume list", name);
    return SPUME_BAD_INPUT;
  }
  copy_job job = {.message = message};
  spume_status status = write_new(&job, &target, &contents);
  if (status == SPUME_OK) status = copy_data(&job, contents.bytes, source.text, target.text);
  free(contents.bytes);
  for (size_t k = 0; k < job.count; k++)
    if (status == SPUME_OK)
      printf("Wrote %s\n", job.written[k].text);
    else
      unlink(job.written[k].text);
  return status;
}

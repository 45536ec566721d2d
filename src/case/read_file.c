/* A file is typed as "PATH", and resolved to ("/ABSOLUTE/PATH", "CHECKSUM"). */
#include "base/heap.h"
#include "case/moved_file.h"
#include "case/reader.h"
#include "formats/input_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { CHECKSUM_DIGITS = 16 };

static bool is_checksum(const char *text) {
  return text && strlen(text) == CHECKSUM_DIGITS && strspn(text, "0123456789abcdef") == CHECKSUM_DIGITS;
}

/* Links in the folder are followed, but the file keeps the name that was typed, whose extension may tell its format. */
static spume_status find_file(const char *path, const key_spec *key, case_file *file) {
  input_preview head;
  TRY(input_file_peek(path, (uint64_t)key->most, &head));
  const char *name = basename(path);
  char *typed_folder = heap_format("%.*s.", (int)(name - path), path), *folder = realpath(typed_folder, NULL);
  const int error = errno;
  if (folder) file->path = heap_format("%s/%s", folder, name);
  free(typed_folder);
  free(folder);
  return file->path
             ? SPUME_OK
             : status_fail(SPUME_BAD_INPUT, "%.1000s: cannot find this file's folder: %s", path, strerror(error));
}

/* After find_file() has failed, or found other contents. */
static spume_status find_moved_file(checksum_cache *cache, const char *stored, const char *beside, uint64_t checksum,
                                    const key_spec *key, case_file *file) {
  char *fault = file->path ? heap_format("%.1000s has changed since this case was resolved. Restore it, or give its "
                                         "path alone to use it as it is",
                                         file->path)
                           : heap_format("%s. If it has moved, start from a folder that holds it, or give the case "
                                         "file that names it",
                                         status_message());
  char *path = moved_file_find(cache, stored, beside, (uint64_t)key->most, checksum);
  free(file->path);
  file->path = NULL;
  const spume_status status = path ? find_file(path, key, file) : status_fail(SPUME_BAD_INPUT, "%s", fault);
  free(path);
  free(fault);
  return status;
}

spume_status read_file(const case_reader *reader, const key_spec *key, const config_setting_t *setting,
                       case_file *file) {
  const size_t count = item_count(setting);
  const char *typed = count > 0 ? config_setting_get_string(item_at(setting, 0)) : NULL;
  const char *stated = count == 2 ? config_setting_get_string(item_at(setting, 1)) : NULL;
  if (!typed || !*typed || (count > 1 && !is_checksum(stated)))
    return read_refuse_type(reader, setting, "a file's path in quotes");
  const uint64_t checksum = stated ? strtoull(stated, NULL, 16) : 0;
  if (reader->document->is_resolved) {
    *file = (case_file){heap_copy_text(typed), checksum};
    return SPUME_OK;
  }
  const char *beside = document_file_of(reader->document, setting);
  char *path = input_file_locate(beside, typed);
  spume_status status = find_file(path, key, file);
  free(path);
  checksum_cache *cache = reader->document->checksums;
  if (stated && status == SPUME_OK) status = input_file_checksum(cache, file->path, UINT64_MAX, &file->checksum);
  if (stated && (status != SPUME_OK || checksum != file->checksum))
    status = find_moved_file(cache, typed, beside, checksum, key, file);
  return status == SPUME_OK ? status : REFUSE(setting, "%s", status_message());
}

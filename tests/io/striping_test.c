/* This program's fgetxattr() and fsetxattr() stand in for Lustre's. */
#include "fixture.h"

#include "base/heap.h"
#include "io/folder/striping.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MIB (UINT64_C(1) << 20)

/* A plain layout, as 32-bit words. The count shares the last with the first target, which is -1 for any. */
enum { MAGIC, PATTERN, STRIPE_SIZE = 6, COUNT_AND_FIRST, WORDS };
#define ANY_FIRST 0xffff0000U

typedef struct {
  bool is_lustre;
  int folder_error; /* ERANGE for a progressive layout or a pool */
  uint16_t folder_count;
  bool refuses;
} file_system;

static file_system disk;
static uint32_t given[WORDS];

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
ssize_t fgetxattr(int descriptor, const char *name, void *value, size_t bytes) {
  if (!disk.is_lustre) return syscall(SYS_fgetxattr, descriptor, name, value, bytes);
  ck_assert_str_eq(name, "lustre.lov");
  ck_assert_uint_eq(bytes, sizeof given);
  errno = disk.folder_error;
  if (errno) return -1;
  memcpy(value, (uint32_t[WORDS]){0x0BD10BD0, 1, [STRIPE_SIZE] = 4 * MIB, ANY_FIRST | disk.folder_count}, bytes);
  return (ssize_t)bytes;
}

/* A file that was opened in the usual way has its layout already, and Lustre silently keeps that. */
int fsetxattr(int descriptor, const char *name, const void *value, size_t bytes, int flags) {
  ck_assert(disk.is_lustre && flags == 0 && bytes == sizeof given);
  ck_assert_str_eq(name, "lustre.lov");
  errno = EINVAL;
  if (disk.refuses) return -1;
  if (fcntl(descriptor, F_GETFL) & O_ASYNC) memcpy(given, value, bytes);
  return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static directory enter_disk(file_system kind) {
  disk = kind;
  memset(given, 0, sizeof given);
  directory place;
  EXPECT(SPUME_OK, directory_open(".", &place));
  return place;
}

static const struct {
  file_system disk;
  uint64_t mebibytes;
  uint32_t count; /* 0 if the folder's layout stands */
} files[] = {
    {{true, .folder_count = 1}, 255, 0},
    {{true, .folder_count = 1}, 256, 2},
    {{true, .folder_count = 0}, 8192, 64},
    {{true, .folder_error = ENODATA}, 1 << 23, 256},
    {{true, .folder_count = 4}, 8192, 0},
    {{true, .folder_count = UINT16_MAX}, 8192, 0},
    {{true, .folder_error = ERANGE}, 8192, 0},
    {{true, .folder_count = 1, .refuses = true}, 8192, 0},
    {{false}, 8192, 0},
};

START_TEST(a_large_file_is_striped_unless_the_folder_has_a_layout_of_its_own) {
  directory place = enter_disk(files[_i].disk);
  int descriptor, second;
  EXPECT(SPUME_OK, striping_create_file(&place, "file", files[_i].mebibytes * MIB, &descriptor));
  const uint32_t striped[WORDS] = {0x0BD10BD0, 1, [STRIPE_SIZE] = MIB, ANY_FIRST | files[_i].count}, none[WORDS] = {0};
  ck_assert_mem_eq(given, files[_i].count ? striped : none, sizeof given);
  ck_assert_int_eq(fcntl(descriptor, F_GETFL) & O_ASYNC, 0);
  ck_assert_int_eq(file_write_at(descriptor, 0, "data", 4), 0);
  close(descriptor);
  EXPECT(SPUME_IO_FAILURE, striping_create_file(&place, "file", files[_i].mebibytes * MIB, &second));
  ck_assert_str_eq(file_text("file"), "data");
  directory_close(&place);
}

/* Only each dataset's last byte is written. */
START_TEST(large_datasets_start_on_stripes_and_stay_within_the_reservation) {
  static const struct {
    const char *name;
    uint64_t bytes;
  } datasets[] = {{"a", 16 * MIB + 1}, {"small", 1000}, {"b", 16 * MIB + 1}, {"c", 224 * MIB}};
  directory place = enter_disk((file_system){true, .folder_count = 1});
  shared_file file;
  EXPECT(SPUME_OK, shared_file_create(&place, "large.h5", 256 * MIB + 1002 + SHARED_FILE_OVERHEAD, &file));
  for (size_t k = 0; k < COUNT_OF(datasets); k++) {
    const hid_t dataset = shared_file_add_dataset(&file, datasets[k].name, H5T_NATIVE_UINT8, datasets[k].bytes, 1);
    shared_file_write_rows(&file, dataset, datasets[k].bytes - 1, 1, &(uint8_t){(uint8_t)(k + 1)});
  }
  EXPECT(SPUME_OK, shared_file_finish(&file));
  ck_assert_uint_eq(given[COUNT_AND_FIRST], ANY_FIRST | 2);
  ck_assert_uint_le(file.laid_out_bytes, file.max_bytes);
  const hid_t written = H5Fopen("large.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
  for (size_t k = 0; k < COUNT_OF(datasets); k++) {
    const hid_t dataset = H5Dopen2(written, datasets[k].name, H5P_DEFAULT);
    ck_assert((H5Dget_offset(dataset) % MIB == 0) == (datasets[k].bytes > MIB));
    const row_selection last = dataset_select_rows(dataset, datasets[k].bytes - 1, 1);
    uint8_t value = 0;
    H5Dread(dataset, H5T_NATIVE_UINT8, last.in_memory, last.in_file, H5P_DEFAULT, &value);
    ck_assert_uint_eq(value, k + 1);
    H5Sclose(last.in_memory);
    H5Sclose(last.in_file);
    H5Dclose(dataset);
  }
  H5Fclose(written);
  directory_close(&place);
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, scratch_enter, scratch_leave);
  tcase_add_loop_test(tests, a_large_file_is_striped_unless_the_folder_has_a_layout_of_its_own, 0, COUNT_OF(files));
  tcase_add_test(tests, large_datasets_start_on_stripes_and_stay_within_the_reservation);
}

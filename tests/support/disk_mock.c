/* Preloaded into a run, this makes its disk behave like a cluster's.
 *
 *   DISK_MOCK_NO_FALLOCATE=1   the system call is not supported, as on NFS 3 and on some Lustre
 *   DISK_MOCK_SPARE_FILES=N    once MPI has started, only N more files can be open
 *   DISK_MOCK_FILE=TEXT        the settings below act on files whose path contains TEXT
 *   DISK_MOCK_CALLS=N          the quota is reached after N calls that reserve, write, sync or close
 *   DISK_MOCK_NFS=1            they lie on NFS, and a write outside a locked range fails
 *   DISK_MOCK_GATE=PATH        a write or a sync waits until PATH exists
 *   DISK_MOCK_RATE=N           they take N bytes a second */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/magic.h>
#include <linux/seccomp.h>
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#pragma GCC visibility push(default)

/* In the kernel, so that glibc's posix_fallocate() meets it too. */
__attribute__((constructor)) static void withdraw_fallocate(void) {
  if (!getenv("DISK_MOCK_NO_FALLOCATE")) return;
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fallocate, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) abort();
}

static bool is_mocked(int descriptor, const char *setting) {
  const char *text = getenv("DISK_MOCK_FILE");
  if (!text || !getenv(setting)) return false;
  char link[32], path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && strstr(path, text);
}

static bool is_over_quota(int descriptor) {
  static _Atomic long calls;
  const char *allowed = getenv("DISK_MOCK_CALLS");
  return allowed && is_mocked(descriptor, "DISK_MOCK_CALLS") && calls++ >= strtol(allowed, NULL, 10);
}

static void be_slow(int descriptor, size_t bytes) {
  const char *gate = getenv("DISK_MOCK_GATE"), *rate = getenv("DISK_MOCK_RATE");
  if (gate && is_mocked(descriptor, "DISK_MOCK_GATE"))
    while (access(gate, F_OK) != 0) usleep(2000);
  if (rate && is_mocked(descriptor, "DISK_MOCK_RATE")) usleep((useconds_t)(1e6 * (double)bytes / strtod(rate, NULL)));
}

static int fail_with(int error) {
  errno = error;
  return -1;
}

/* Asked as the open file, which the locks of its own process stand in the way of. */
static bool is_locked(int descriptor, off_t offset, size_t bytes) {
  struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = (off_t)bytes};
  return fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type == F_WRLCK && range.l_start == offset &&
         range.l_len == (off_t)bytes;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
int MPI_Init_thread(int *count, char ***arguments, int required, int *provided) {
  const int result = PMPI_Init_thread(count, arguments, required, provided);
  const char *text = getenv("DISK_MOCK_SPARE_FILES");
  if (!text) return result;
  int limit = 0;
  for (long spare = strtol(text, NULL, 10); spare > 0; limit++) spare -= fcntl(limit, F_GETFD) < 0;
  while (fcntl(limit, F_GETFD) >= 0) limit++;
  if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, limit}) != 0) abort();
  return result;
}

ssize_t pwrite(int descriptor, const void *data, size_t bytes, off_t offset) {
  be_slow(descriptor, bytes);
  if (is_mocked(descriptor, "DISK_MOCK_NFS") && !is_locked(descriptor, offset, bytes)) return fail_with(EIO);
  return is_over_quota(descriptor) ? fail_with(EDQUOT) : syscall(SYS_pwrite64, descriptor, data, bytes, offset);
}

int fallocate(int descriptor, int mode, off_t offset, off_t bytes) {
  if (!getenv("DISK_MOCK_NO_FALLOCATE") && is_over_quota(descriptor)) return fail_with(EDQUOT);
  return (int)syscall(SYS_fallocate, descriptor, mode, offset, bytes);
}

int ftruncate(int descriptor, off_t bytes) {
  struct stat about;
  const bool grows = fstat(descriptor, &about) == 0 && bytes > about.st_size;
  return grows && is_over_quota(descriptor) ? fail_with(EDQUOT) : (int)syscall(SYS_ftruncate, descriptor, bytes);
}

int fdatasync(int descriptor) {
  be_slow(descriptor, 0);
  return is_over_quota(descriptor) ? fail_with(EDQUOT) : (int)syscall(SYS_fdatasync, descriptor);
}

int close(int descriptor) {
  const bool fails = is_over_quota(descriptor);
  const int result = (int)syscall(SYS_close, descriptor);
  return fails ? fail_with(EDQUOT) : result;
}

int fstatfs(int descriptor, struct statfs *system) {
  const int result = (int)syscall(SYS_fstatfs, descriptor, system);
  if (result == 0 && is_mocked(descriptor, "DISK_MOCK_NFS")) system->f_type = NFS_SUPER_MAGIC;
  return result;
}

/* HDF5 2 has its users compiled for these names. */
ssize_t pwrite64(int descriptor, const void *data, size_t bytes, off64_t offset) __attribute__((alias("pwrite")));
int fallocate64(int descriptor, int mode, off64_t offset, off64_t bytes) __attribute__((alias("fallocate")));
int ftruncate64(int descriptor, off64_t bytes) __attribute__((alias("ftruncate")));
int fstatfs64(int descriptor, struct statfs64 *system) { return fstatfs(descriptor, (struct statfs *)system); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

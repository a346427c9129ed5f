/* Gives a process the sync latency of a real disk, where a virtual one answers in microseconds.
 *
 *   gcc -O2 -shared -fPIC -o slow-sync.so slow-sync.c -ldl
 *   SYNC_MICROS=1000 LD_PRELOAD=$PWD/slow-sync.so java ...
 *
 * fsync, fdatasync and msync(MS_SYNC) each take SYNC_MICROS longer. Files opened with
 * O_DSYNC or O_DIRECT are not slowed, so check with strace that a broker uses neither.
 * If SYNC_COUNTER names a file, each sync adds one byte to it.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static int (*real_fsync)(int), (*real_fdatasync)(int), (*real_msync)(void *, size_t, int);
static long micros = 1000;
static int counter = -1;

__attribute__((constructor)) static void set_up(void) {
  real_fsync = dlsym(RTLD_NEXT, "fsync");
  real_fdatasync = dlsym(RTLD_NEXT, "fdatasync");
  real_msync = dlsym(RTLD_NEXT, "msync");
  const char *setting = getenv("SYNC_MICROS");
  if (setting) micros = atol(setting);
  const char *file = getenv("SYNC_COUNTER");
  if (file) counter = open(file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

static void wait_for_disk(void) {
  if (counter >= 0 && write(counter, ".", 1) != 1) abort();
  struct timespec left = {micros / 1000000, micros % 1000000 * 1000};
  while (nanosleep(&left, &left) && errno == EINTR) {}
}

int fsync(int fd) { wait_for_disk(); return real_fsync(fd); }
int fdatasync(int fd) { wait_for_disk(); return real_fdatasync(fd); }
int msync(void *at, size_t length, int flags) {
  if (flags & MS_SYNC) wait_for_disk();
  return real_msync(at, length, flags);
}

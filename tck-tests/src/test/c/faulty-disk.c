/* Takes away a process's syncs, or kills it at a chosen change to its files.
 *
 *   gcc -O2 -shared -fPIC -o faulty-disk.so faulty-disk.c -ldl
 *   SKIP_SYNCS=1 LD_PRELOAD=$PWD/faulty-disk.so java ...
 *
 * With SKIP_SYNCS, fsync, fdatasync and msync do nothing and report success. With KILL_AT=n, the process gets
 * SIGKILL in place of its nth sync, deletion, renaming or truncation.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int skip;
static long steps_left;

__attribute__((constructor)) static void set_up(void) {
  skip = getenv("SKIP_SYNCS") != NULL;
  const char *setting = getenv("KILL_AT");
  if (setting) steps_left = atol(setting);
}

static void step(void) {
  if (__atomic_sub_fetch(&steps_left, 1, __ATOMIC_SEQ_CST) == 0) raise(SIGKILL);
}

#define REAL(name) (step(), (__typeof__(name) *)dlsym(RTLD_NEXT, #name))

int fsync(int fd) { return skip ? 0 : REAL(fsync)(fd); }
int fdatasync(int fd) { return skip ? 0 : REAL(fdatasync)(fd); }
int msync(void *at, size_t length, int flags) { return skip ? 0 : REAL(msync)(at, length, flags); }
int unlink(const char *path) { return REAL(unlink)(path); }
int remove(const char *path) { return REAL(remove)(path); }
int rename(const char *from, const char *to) { return REAL(rename)(from, to); }
int ftruncate(int fd, off_t length) { return REAL(ftruncate)(fd, length); }
int ftruncate64(int fd, off64_t length) { return REAL(ftruncate64)(fd, length); }

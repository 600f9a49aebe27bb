// Exercises WASI through the C library. Built natively, it prints the same for `files`.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SHOW(call) printf("%s = %ld\n", #call, (long)(call))
#define FAILS(call, code) printf("%s: %s\n", #call, (call) < 0 && errno == code ? #code : "WRONG")

static void files(void) {
  char text[32] = {0};
  struct stat status;
  SHOW(mkdir("d", 0777));
  FAILS(mkdir("d", 0777), EEXIST);
  int fd = open("d/a", O_RDWR | O_CREAT | O_EXCL, 0666);
  SHOW(write(fd, "hello world", 11));
  SHOW(pwrite(fd, "W", 1, 6));
  SHOW(lseek(fd, -5, SEEK_CUR));
  SHOW(read(fd, text, 3));
  SHOW(pread(fd, text + 3, 5, 0));
  SHOW(puts(text) >= 0);
  SHOW(ftruncate(fd, 5) + posix_fallocate(fd, 0, 8) + posix_fadvise(fd, 0, 0, POSIX_FADV_NORMAL) + fsync(fd));
  SHOW(fcntl(fd, F_SETFL, O_APPEND) + lseek(fd, 0, SEEK_SET) + write(fd, "!", 1));
  struct timespec times[] = {{1, 0}, {1000000000, 123456789}};
  SHOW(futimens(fd, times) + close(fd));
  FAILS(close(fd), EBADF);
  SHOW(link("d/a", "d/b") + symlink("b", "d/c") + rename("d/a", "d/\xff"));
  SHOW(stat("d/c", &status) + status.st_size);
  SHOW(status.st_nlink + status.st_mtim.tv_nsec);
  SHOW(lstat("d/c", &status) + S_ISLNK(status.st_mode) + readlink("d/c", text, sizeof text));
  FAILS(open("d/c", O_RDONLY | O_NOFOLLOW), ELOOP);
  FAILS(open("d/b", O_RDONLY | O_DIRECTORY), ENOTDIR);
  FAILS(open("d", O_WRONLY), EISDIR);
  FAILS(open("missing", O_RDONLY), ENOENT);
  FAILS(write(open("d/b", O_RDONLY), "x", 1), EBADF);
  FAILS(rmdir("d"), ENOTEMPTY);
  int directory = open("d", O_RDONLY | O_DIRECTORY), count = 0;
  for (int index = 0; index < 300; index++) {
    snprintf(text, sizeof text, "a-rather-long-name-%d", index);
    close(openat(directory, text, O_WRONLY | O_CREAT, 0666));
  }
  DIR *listing = fdopendir(directory);
  for (struct dirent *entry; (entry = readdir(listing));) count += !unlinkat(directory, entry->d_name, 0);
  SHOW(count + closedir(listing) + rmdir("d"));
  SHOW(getentropy(text, sizeof text) + (time(NULL) > 1700000000) + isatty(open("/dev/null", O_RDONLY)));
}

static int copy(const char *from, const char *to) {
  FILE *input = from ? fopen(from, "rb") : stdin, *output = to ? fopen(to, "wb") : stdout;
  if (!input || !output) return perror("probe"), 1;
  for (int byte; (byte = getc(input)) != EOF;) putc(byte, output);
  return fclose(output);
}

static void terminal(void) {
  char line[64];
  struct pollfd input = {0, POLLIN, 0};
  printf("tty %d %d, ready %d\n", isatty(0), isatty(1), poll(&input, 1, 20));
  fflush(stdout);
  int ready = poll(&input, 1, -1);
  printf("then %d: %s", ready, fgets(line, sizeof line, stdin));
}

int main(int count, char **words) {
  const char *verb = words[1];
#ifdef WITH_CHDIR
  if (!strcmp(verb, "cd")) return chdir(words[2]) || copy(words[3], NULL);
#endif
  if (!strcmp(verb, "files")) files();
  if (!strcmp(verb, "copy")) return copy(words[2], count > 3 ? words[3] : NULL);
  if (!strcmp(verb, "terminal")) terminal();
  if (!strcmp(verb, "echo")) return printf("%s %s\n", words[2], getenv("WHO")), atoi(words[3]);
  if (!strcmp(verb, "abort")) abort();
  if (!strcmp(verb, "sleep")) puts("go"), fflush(stdout), sleep(100);
  if (!strcmp(verb, "spin")) for (puts("go"), fflush(stdout);;) {}
  if (!strcmp(verb, "hoard")) {
    int megabytes = 0;
    while (malloc(1 << 20)) megabytes++;
    printf("%d\n", megabytes);
  }
  return 0;
}

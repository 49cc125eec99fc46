/*
 * Makes system calls whose arguments and results are known, between two calls of getppid.
 * With a number, it first makes that many failing closes in each of two processes.
 */
#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	FD = 40,
	CLOSED_FD = 99,
	PAGE = 4096,
};

static char *const PLACE = (char *)0x10000000;

static void close_in_two_processes(long times)
{
	pid_t child = fork();

	while (times-- > 0)
		syscall(SYS_close, CLOSED_FD);
	if (child == 0)
		_exit(0);
	waitpid(child, NULL, 0);
}

/* The path is in a page that the process has mapped and never touched. */
static void use_files(void)
{
	syscall(SYS_pwrite64, FD, "/no/such\n", 8L, 0L);
	syscall(SYS_mmap, PLACE, (long)PAGE, (long)PROT_READ, (long)(MAP_SHARED | MAP_FIXED),
		(long)FD, 0L);
	syscall(SYS_openat, AT_FDCWD, PLACE, O_WRONLY | O_CREAT | O_CLOEXEC, 0640);
	syscall(SYS_openat, FD, "a\tb", O_RDONLY | O_DIRECTORY, 0);
	syscall(SYS_lseek, FD, -3L, SEEK_END);
	syscall(SYS_getxattr, "/no/such", "user.a", NULL, 0L);
}

static void use_the_rest(void)
{
	struct sockaddr_in address = { AF_INET, htons(8080), { htonl(INADDR_LOOPBACK) }, { 0 } };
	struct sockaddr_in6 address6 = { AF_INET6, htons(53), 0, IN6ADDR_LOOPBACK_INIT, 0 };

	syscall(SYS_connect, CLOSED_FD, &address, sizeof(address));
	syscall(SYS_bind, CLOSED_FD, &address6, sizeof(address6));
	syscall(SYS_tgkill, -1, -1, SIGUSR1);
	syscall(SYS_futex, PLACE, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
	syscall(SYS_nanosleep, &(struct timespec){ 0, 20000000 }, NULL);
	syscall(SYS_execve, "/no/such", (const char *[]){ "x", "y z", NULL }, NULL);
}

int main(int argc, char **argv)
{
	if (dup2(memfd_create("known", 0), FD) != FD)
		return 1;
	if (argc > 1)
		close_in_two_processes(strtol(argv[1], NULL, 10));
	syscall(SYS_getppid);
	use_files();
	use_the_rest();
	syscall(SYS_getppid);
	return 0;
}

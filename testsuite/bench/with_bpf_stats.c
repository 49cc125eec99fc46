/*
 * with_bpf_stats COMMAND...: the kernel times BPF programs for as long as the command lives. Unlike
 * the sysctl, a descriptor cannot be left switched on.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	union bpf_attr request = { .enable_stats.type = BPF_STATS_RUN_TIME };

	if (argc < 2)
		errx(2, "usage: with_bpf_stats COMMAND...");

	int stats = (int)syscall(SYS_bpf, BPF_ENABLE_STATS, &request, sizeof(request.enable_stats));

	/* It comes with close-on-exec set. */
	if (stats < 0 || fcntl(stats, F_SETFD, 0) < 0)
		err(1, "cannot enable the BPF run-time statistics");
	execvp(argv[1], argv + 1);
	err(127, "cannot run %s", argv[1]);
}

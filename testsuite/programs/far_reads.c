/* far_reads DISK: reads beyond 4 GiB, once in vain, and then keeps a CPU busy for a while. */
#include <fcntl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static char block[512];
	int disk = argc == 2 ? open(argv[1], O_RDONLY) : -1;

	if (lseek(disk, 5000000000, SEEK_CUR) < 0 ||
	    pread(disk, block, sizeof(block), 6000000000) < 0 ||
	    pread(disk, (void *)4096, 100, 8000000000) >= 0)
		return 1;
	for (volatile int turn = 0; turn < 30000000; turn++)
		;
	return 0;
}

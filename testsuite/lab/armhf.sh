# shellcheck shell=bash
# Debian's kernel for 32-bit ARM, which has no BTF. `board_job` is its half of the test.

: "${jq_modules:?}"
jq_modules+=' include "lab";'

compile_for_armhf() {
	local vmlinux=$1 samples=$NTAP_SRCDIR/testsuite/samples
	run ntap --btf "$vmlinux" -p4 -m custom "$samples/transfers.ntp"
	expect_status 1
	expect_stderr_has "add '-a arm'"
	ntap -a arm --btf "$vmlinux" -p4 -m custom "$samples/transfers.ntp"
	ntap -a arm --btf "$vmlinux" -p4 -m far "$samples/far_reads.ntp"
	ntap -a arm --btf "$vmlinux" -p4 -m stages --keep-fields nvme_stages.ntp
	arm-linux-gnueabihf-gcc -D_FILE_OFFSET_BITS=64 -O2 -static -o far_reads \
		"$NTAP_SRCDIR/testsuite/programs/far_reads.c"
	arm-linux-gnueabihf-gcc -g -r -Wl,--build-id -o other -x c - <<<'struct task_struct { int pid; } task;'
}

expect_far_reads() {
	grep -Fx 'execve = 0' far.out
	grep -Fx 'seek 5000000000 1 = 5000000000' far.out
	grep -Fx 'pread 512 at 6000000000' far.out
	grep -Fx 'blkdev_read_iter in far_reads; own task: 1' far.out
	grep -F ' : vfs_read+' far.out
	grep -Ex 'pread64\([0-9]+, 0x[0-9a-f]{1,8}, 512, 6000000000\) at 6000000000 = 512' far.out
	grep -Fx 'vfs_read of nvme0n1 = -14' far.out
	grep -F '0x1000, 100, 8000000000) at 8000000000 = -14 (EFAULT)' far.out
	grep -Fx 'mean 7000000000; ticks in both modes: 1' far.out
	grep -Fx 'busy in main' far.out
	grep -Fx 'ends in ntaprun' far.out
}

test_armhf() {
	needs long
	local lab=$NTAP_SRCDIR/testsuite/lab debug
	static_runner arm
	debug=$("$lab/board" -a arm -k "$NTAP_SERIES" -g) || (($? == 77))
	[[ -n $debug ]] || skip "apt offers no Linux $NTAP_SERIES for armhf"
	compile_for_armhf "$debug"/usr/lib/debug/boot/vmlinux-*
	mkdir debug
	cp "$debug"/usr/lib/debug/lib/modules/*/kernel/drivers/nvme/*/*.ko debug
	# The emulator would take minutes over the kernel's own DWARF.
	pahole --btf_encode_detached=debug/vmlinux "$debug"/usr/lib/debug/boot/vmlinux-*
	cp "$lab/board_job" .
	"$lab/board" -a arm -k "$NTAP_SERIES" -t 600 . 'sh board_job arm'
	rm -r debug
	tail ./*.err

	grep -F 'this kernel has no BTF' bare.err
	grep -F 'other is of another build than this kernel' other.err
	expect_far_reads
	expect_json 'invariants, (profile("back_end") | none_lost, tallies([{size: 12288, nsid: 1, count: 5}]),
		(.groups[0] | stage("device").min_ns | within(10 | ms; 15 | ms)))' custom.out
	grep -F '120 sectors, 5 reads of 12K' custom.err
	expect_json 'invariants, both_ends(none_lost, (.groups[] | passed_its_stages),
			tallies([{op: "read", size: 4096, count: 40}, {op: "write", size: 131072, count: 40}])),
		(target.groups[] | waited_for_drive(10)),
		(host.groups[] | stage("fabric").min_ns | within(10 | ms; infinite))' built_in.out

	ntap report --format json board.ntr >here.out
	cmp here.out report.out
	expect_json 'invariants, both_ends(none_lost, tallies([{op: "read", size: 4096, count: 100}])),
		(target.groups[] | waited_for_drive(10))' here.out
}

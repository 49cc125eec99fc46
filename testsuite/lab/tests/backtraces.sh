# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# Backtraces of known call chains, on real kernels.

copy_btf() {
	mkdir btf
	cp /sys/kernel/btf/{vmlinux,overlay} btf
}

# The guest's root is an overlay, whose read calls a module from within vfs_read.
test_every_kind_of_probe_gives_the_same_chain() {
	cat >reader.c <<-'C'
		#include <fcntl.h>
		#include <unistd.h>
		char buffer[12345];
		__attribute__((noipa)) long dive(int depth) {
			long got = depth ? dive(depth - 1) : read(open("/etc/passwd", O_RDONLY), buffer, sizeof(buffer));
			return got + buffer[0];
		}
		int main(void) { return !dive(2); }
	C
	cc -g -O1 -fno-omit-frame-pointer -o reader reader.c
	in_guest copy_btf
	compile -r btf -e 'global reading, chains, texts
		function note(label) {
			printf("%s: %s %s %s\n", label, symname(stack(0)), modname(stack(0)), symname(caller_addr()))
			for (i = 0; i < 3; i++) texts[stack(i)] = symdata(stack(i))
		}
		probe process("./reader").function("dive") { if (!$depth) print_ubacktrace_brief() }
		probe kernel.function("vfs_read") {
			if (pid() != target() || $count != 12345) next
			reading = tid(); note("entry"); chains[backtrace()]++
		}
		probe module("overlay").function("ovl_read_iter") {
			if (tid() == reading) { note("module"); print_syms(callers(2)) }
		}
		probe kernel.function("vfs_read").return {
			if (tid() == reading) { reading = -1; note("return"); chains[backtrace()]++ }
		}
		probe kernel.trace("sched_process_exit") { if (pid() == target()) note("tracepoint") }
		probe end {
			foreach (chain in chains) print(chains[chain], " alike\n", sprint_syms(chain))
			foreach (address in texts)
				if (texts[address] != symdata(address)) println(texts[address], " differs from ", symdata(address))
		}'
	local mechanism
	for mechanism in fentry kprobe; do
		run in_guest ntaprun --attach $mechanism -c ./reader script.nto
		expect_status 0
		expect_stdout_has ' : vfs_read+0x0/'
		expect_stdout_has ' : entry_SYSCALL_64_after_hwframe+0x'
		expect_stdout_lacks bpf_
		expect_stdout_lacks differs
		sed -i -E 's/^ 0x[0-9a-f]+ : / /; s/\+0x[0-9a-fx\/]+//; /^__libc|^0x|_sys_|syscall_64|SYSCALL/d' stdout
		expect_stdout dive dive dive main \
			'entry: vfs_read kernel ksys_read' \
			'module: ovl_read_iter overlay vfs_read' \
			' ovl_read_iter [overlay]' ' vfs_read [kernel]' ' ksys_read [kernel]' \
			'return: vfs_read kernel ksys_read' \
			'tracepoint: do_exit kernel do_group_exit' \
			'2 alike' ' vfs_read [kernel]' ' ksys_read [kernel]'
	done
}

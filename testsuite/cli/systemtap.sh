# shellcheck shell=bash
# What people's SystemTap scripts expect to find around them.

# debug_file PATH SOURCE: has the DWARF of SOURCE and of fs/open.c, which defines vfs_open.
debug_file() {
	mkdir -p fs "${1%/*}"
	echo 'void vfs_open(void) {}' >fs/open.c
	cc -g -r -o "$1" fs/open.c "$2"
}

test_kernel_functions_are_chosen_by_file() {
	needs btf
	mkdir types fs
	cp /sys/kernel/btf/vmlinux types
	echo 0.1 >types/release
	echo 'static void vfs_statx(void) {}' >fs/shared.h
	printf '%s\n' '#include "shared.h"' 'void vfs_fsync(void);' 'void ksys_read(void) {}' \
		'void vfs_read(void) { vfs_fsync(); vfs_statx(); }' 'void vfs_not_in_btf(void) {}' >fs/read_write.c
	debug_file debug/boot/vmlinux-0.1 fs/read_write.c
	export NTAP_DEBUG_PATH=$PWD/debug

	run ntap -r types -l 'kernel.function("*@read_write.c")'
	expect_stdout 'kernel.function("'{ksys,vfs}'_read")'
	run ntap -r types -l 'kernel.function("vfs_*@fs/*.c")'
	expect_stdout 'kernel.function("vfs_'{open,read}'")'
	run ntap -r types -p2 -e 'probe kernel.function("*@mm/*.c") { println(1) }'
	expect_status 1
	expect_stderr_has "the kernel has no function that matches '*' in a C file that matches 'mm/*.c'"

	echo damaged >debug/boot/vmlinux-0.1
	run ntap -r types -p2 -e 'probe kernel.function("*@fs/*.c")? { println(1) }'
	expect_status 1
	expect_stderr_has "vmlinux-0.1' cannot be read"
}

test_tapset_with_embedded_c_spoils_only_itself() {
	mkdir own
	echo 'function plain() { return %( 1 == 2 %? %{ 0 %} %: 7 %) }' >own/plain.stp
	echo 'function in_c() %{ STAP_RETVALUE = 1; %}' >own/in_c.stp
	run ntap -I own -e 'probe oneshot { println(plain()) }'
	expect_status 0
	expect_stdout 7
	expect_stderr_has 'in_c.stp:1:17: warning: this tapset is left out: embedded C cannot run under BPF'
	expect_stderr_lacks plain.stp
	run ntap -I own -e 'probe oneshot { println(in_c()) }'
	expect_status 1
	expect_stderr_has "unknown function 'in_c'"
}

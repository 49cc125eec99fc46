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

# A made-up module, whose two files each have a function `step`. lab/statements has the real kernel.
test_lines_and_inlined_functions_come_from_the_debug_file() {
	needs btf
	[[ $(uname -m) == x86_64 ]] || skip "the offsets are those of x86-64"
	mkdir -p types debug/lib/modules/0.1
	cp /sys/kernel/btf/vmlinux types
	echo 0.1 >types/release
	cat >first.c <<-'C'
		struct file { int only_in_dwarf; };
		extern volatile int sink;
		static inline void note(struct file *file, int weight) { sink = weight; }
		static __attribute__((noinline, used)) void step(struct file *file, int n) {
			sink = 1;
			note(file, n + 1);
		}
		__attribute__((section(".init.text"))) void start(int n) { note(0, n); }
	C
	echo 'extern volatile int sink; static __attribute__((used)) void step(void) { sink = 2; }' >second.c
	cc -O2 -g -fcf-protection=none -fno-pic -r -Wl,--build-id -o debug/lib/modules/0.1/made_up.ko second.c first.c
	export NTAP_DEBUG_PATH=$PWD/debug

	run ntap -r types -L 'module("made_up").function("note")'
	expect_stdout "module(\"made_up\").function(\"note@$PWD/first.c:3\") \$file:struct file* \$weight:int"
	# shellcheck disable=SC2016
	ntap -r types -p4 -m script -e 'probe module("made_up").statement("step@first.c:6") { println($file->f_flags, $n) }'
	objcopy -I elf64-little --dump-section .ntap.manifest=manifest script.nto /dev/null
	expect_json '.sites | map([.symbol, .copy, .offset]) | equals([["step", 1, 10]])' manifest

	run ntap -r types -p2 -e 'probe noted = module("made_up").function("note") { }
		probe noted? { println(1) } probe kernel.function("vfs_read")!, noted { println(2) }'
	expect_stdout_has vfs_read
	expect_stdout_lacks note@
	run ntap -r types -p2 -e 'probe module("made_up").statement("start@*:*") { println(1) }'
	expect_status 1
	# shellcheck disable=SC2016
	run ntap -r types -p2 -e 'probe module("made_up").statement("step@first.c:9") { println(1) }'
	expect_stderr_has 'try line 6'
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

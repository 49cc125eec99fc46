# shellcheck shell=bash
# --btf when compiling, on made-up kernels. lab/without_btf and lab/armhf have real ones.

# make_kernel FILE GCC_OPTION...
make_kernel() {
	mkdir -p "$(dirname "$1")"
	gcc -g -nostdlib -static -Wl,--build-id,-e0 -o "$1" "${@:2}" -x c - <<-'C'
		typedef struct { int counter; } atomic_t;
		enum heat { COLD = -3, HOT = 250 };
		struct tray { struct tray *next; atomic_t loaves; enum heat heat; char name[2][8]; };
		typedef void (*btf_trace_baked)(void *, struct tray *, unsigned long);
		btf_trace_baked hook;
		int __traceiter_baked(void *data, struct tray *tray, unsigned long minutes) { return 0; }
		long bake(const struct tray *tray, short minutes, ...) { return minutes; }
	C
}

# make_module FILE GCC_OPTION...
make_module() {
	mkdir -p "$(dirname "$1")"
	gcc -g -c -o "$1" "${@:2}" -x c - <<<'struct mixer { int speed; }; int knead(struct mixer *mixer) { return 0; }'
}

# shellcheck disable=SC2016
test_dwarf_gives_functions_tracepoints_and_types() {
	local options
	for options in -gdwarf-5 '-gdwarf-4 -gz'; do
		# shellcheck disable=SC2086
		make_kernel debug/boot/vmlinux-1.2 $options
		# shellcheck disable=SC2086
		make_module debug/lib/modules/1.2/kernel/drivers/dough-hook.ko $options
		run ntap --btf debug/boot/vmlinux-1.2 -L 'kernel.function("ba*")'
		expect_stdout 'kernel.function("bake") $tray:struct tray* $minutes:short int'
		run ntap --btf debug/boot/vmlinux-1.2 -L 'kernel.trace("*")'
		expect_stdout 'kernel.trace("baked") $tray:struct tray* $minutes:long unsigned int'
		run ntap --btf debug/boot/vmlinux-1.2 -L 'module("dough_hook").function("*")'
		expect_stdout 'module("dough_hook").function("knead") $mixer:struct mixer*'
	done
	ntap --btf debug/boot/vmlinux-1.2 -p2 -e 'probe kernel.function("bake") {
		%( kernel_v == "1.2" %? println($tray->next->loaves->counter, @const("COLD")) %: no_such() %) }' >/dev/null
}

test_what_is_no_kernel_is_refused_with_its_cause() {
	refused() {
		run ntap --btf "$1" -p2 -e 'probe kernel.function("bake") { println(1) }'
		expect_status 1
		expect_stderr_has "$2"
	}
	make_kernel vmlinux
	strip -o stripped vmlinux
	head -c 2000 vmlinux >short
	gzip -k vmlinux
	printf '\x9f\xeb\x01\x00 and no more' >cut.btf
	head -c 200 /dev/zero | tr '\0' '\7' >noise
	objcopy --update-section .debug_info=noise vmlinux damaged
	mkfifo pipe
	refused absent 'cannot open absent'
	refused stripped 'stripped has neither DWARF nor BTF'
	refused short "'short' is truncated or damaged"
	refused vmlinux.gz 'vmlinux.gz is neither BTF nor an ELF file'
	refused pipe 'pipe is neither BTF nor an ELF file'
	refused cut.btf 'the BTF of vmlinux in cut.btf cannot be read'
	refused damaged 'the DWARF in damaged cannot be read'
}

test_a_run_refuses_another_kernel_before_it_compiles() {
	make_kernel vmlinux
	run ntap --btf vmlinux -e 'probe begin { exit() }'
	expect_status 1
	expect_stderr_has 'vmlinux is of another build than this kernel'
}

# shellcheck shell=bash
# Compiling for another architecture, the scripts that are built into ntaprun, and its static copies.

test_architectures_go_by_their_usual_names() {
	local name
	for name in arm64 aarch64 x86_64 amd64 x86-64; do
		ntap -a $name -p4 --no-cache -m $name -e 'probe begin { println(%( arch == "arm64" %? 1 %: 2 %)) }'
	done
	cmp arm64.nto aarch64.nto
	cmp x86_64.nto amd64.nto
	cmp x86_64.nto x86-64.nto
	run ntap -a arm64 -p1 -e 'probe begin { println(%( arch == "arm64" %? "arm" %: "other" %)) }'
	expect_stdout_has '"arm"'
	run ntap -a riscv -p4 -e 'probe begin {}'
	expect_status 2
	expect_stderr_has "-a takes x86_64, arm64 or arm, not 'riscv'"
}

test_system_calls_and_registers_are_those_of_the_architecture() {
	run ntap -a x86_64 -l 'syscall.open'
	expect_stdout syscall.open
	run ntap -a arm64 -p2 -e 'probe syscall.open { println(name) }'
	expect_status 1
	expect_stderr_has "arm64 has no system call 'open'"
	run ntap -a arm64 -p2 -e 'probe timer.profile { println(register("rdi")) }'
	expect_stderr_has "no register 'rdi'"
	ntap -a arm64 -p2 -e 'probe timer.profile { println(register("x0")) }'
}

test_foreign_script_is_compiled_but_not_run() {
	local other=arm64
	[[ $(uname -m) == x86_64 ]] || other=x86_64
	run ntap -a $other -e 'probe oneshot { println("ran") }'
	expect_status 1
	expect_stdout
	expect_stderr_has "it was compiled for $other"
	run ntap -a $other -p2 -e 'probe process("./oven").function("order") { next }'
	expect_status 1
	expect_stderr_has 'is for another machine'
}

test_page_size_is_that_of_the_machine_that_runs() {
	run ntap -e 'probe oneshot { println(mem_page_size()) }'
	expect_stdout "$(getconf PAGESIZE)"
}

test_every_stage_script_is_built_in() {
	local script
	for script in "$NTAP_SRCDIR"/scripts/*_stages.ntp; do
		[[ $script != */vm_stages.ntp ]] || continue # It is compiled for one build of QEMU.
		run ntaprun --info "$(basename "$script" .ntp)"
		expect_stdout_has "${script##*/}, compiled by"
	done
	run ntaprun --info nvme_tcp_stages.ntp
	expect_stdout_has 'Pipeline nvme_tcp_host'
	run ntaprun nvme_tpc_stages
	expect_status 1
	expect_stderr_has 'nvme_stages nvme_tcp_stages nvme_rdma_stages spdk_tcp_stages spdk_rdma_stages'
}

test_static_runners_are_small_and_need_no_library() {
	local arch
	for arch in x86_64 arm64; do
		static_runner $arch
		(($(stat -c %s ntaprun) <= 5000000)) || fail "the runner for $arch is over 5 MB"
		run readelf --program-headers ntaprun
		expect_stdout_has LOAD
		expect_stdout_lacks INTERP
	done
}

test_what_arm_cannot_do_is_refused_by_name() {
	run ntap -a arm -p2 -e 'probe process("./oven").function("baked") { println(1) }'
	expect_status 1
	expect_stderr_has 'programs cannot be probed on arm: Linux has no uprobes for Thumb code'
	run ntap -a arm -p2 spdk_tcp_stages.ntp
	expect_status 1
	expect_stderr_has 'programs cannot be probed on arm'
	run ntap -a armhf -p2 -e 'probe timer.profile { print_ubacktrace() }'
	expect_status 1
	expect_stderr_has "a program's backtrace cannot be taken on arm"
	run ntap -a arm -p2 -e 'probe vfs.read.return { print_backtrace() }'
	expect_status 1
	expect_stderr_has "a backtrace cannot be taken at a function's return on arm"
	run ntap -a arm -p2 -e 'probe timer.profile { println(syscall_nr()) }'
	expect_status 1
	expect_stderr_has 'syscall_nr() is not possible on arm'
}

# shellcheck disable=SC2016
test_arm_has_words_of_32_bits() {
	local script='declare kernel { function f(void **list) } probe kernel.function("f") { println($list[1]) }'
	run ntap -a arm -p3 -e "$script"
	grep -E 'ntap_read_number\([^,]+, 4, false' stdout
	ntap -a arm -p4 -m mine -e "$script"' probe syscall.mmap2.return { println($pgoff, register("r7")) }'
	run ntaprun mine.nto
	expect_stderr_has 'it was compiled for arm, and this machine is'
}

# shellcheck shell=bash
# A kernel whose BTF is hidden, with its types from --btf. `armhf.sh` has one that really has none.

: "${disk=}"

without_btf() {
	# shellcheck disable=SC2016
	unshare -m sh -c 'mount -t tmpfs none /sys/kernel/btf && exec "$@"' - "$@"
}

# run_without_btf ARGUMENT...: of ntaprun, while five blocks of 12K are read.
run_without_btf() {
	run in_guest without_btf ntaprun --format json --no-causes \
		-c "dd if=$disk of=/dev/null iflag=direct bs=12k count=5 status=none" "$@"
}

copy_btf() {
	mkdir btf
	cp /sys/kernel/btf/{vmlinux,nvme*} btf
}

# unpack_kernel SERIES FOLDER: its ELF files, which have BTF and build-ids but no DWARF.
unpack_kernel() {
	local kernel image start module
	kernel=$("$NTAP_SRCDIR/testsuite/lab/kernel" "$1" 2>&1) || skip "$kernel"
	image=$(echo "$kernel"/boot/vmlinuz-*)
	start=$((($(od -An -tu1 -j497 -N1 "$image") + 1) * 512 + $(od -An -tu4 -j584 -N4 "$image")))
	mkdir -p "$2/kernel"
	# The size follows the packed kernel, and the unpackers complain of it.
	tail -c +$((start + 1)) "$image" | zstd -dcq >"$2/vmlinux" || [[ -s $2/vmlinux ]]
	for module in "$kernel"/lib/modules/*/kernel/drivers/nvme/*/*.ko*; do
		xzcat -f "$module" >"$2/kernel/$(basename "${module%.xz}")"
	done
}

other_series() {
	[[ $NTAP_SERIES == 6.1 ]] && echo 6.12 || echo 6.1
}

expect_five_transfers() {
	expect_status 0
	expect_json 'invariants, (profile("back_end") | none_lost, tallies([{size: 12288, nsid: 1, count: 5}]),
		(.groups[0] | stage("device").min_ns | within(10 | ms; infinite)))'
	expect_stderr_has '120 sectors, 5 reads of 12K'
}

test_bare_btf_is_given_at_run_time() {
	connect -d 10
	in_guest copy_btf
	run_without_btf nvme_tcp_stages
	expect_status 1
	expect_stderr_has 'this kernel has no BTF'
	expect_stderr_has '--btf'
	run_without_btf -v --btf btf nvme_tcp_stages
	expect_status 0
	expect_stderr_has 'trusting btf for the types of vmlinux'
	expect_stderr_has 'fentry will not do: this kernel has no BTF of its own'
	expect_json 'invariants, both_ends(none_lost, (.groups[] | passed_its_stages),
			tallies([{op: "read", size: 12288, count: 5}])),
		(target.groups[] | waited_for_drive(10))'
}

test_bundle_carries_the_types_that_it_was_compiled_with() {
	unpack_kernel "$NTAP_SERIES" own
	compile --btf own/vmlinux "$NTAP_SRCDIR/testsuite/samples/transfers.ntp"
	rm -r own
	connect -d 10
	run_without_btf script.nto
	expect_five_transfers
	expect_stderr_lacks trusting
}

test_types_of_another_build_are_refused() {
	unpack_kernel "$(other_series)" other
	compile --btf other/vmlinux "$NTAP_SRCDIR/testsuite/samples/transfers.ntp"
	connect -d 10
	run_without_btf script.nto
	expect_status 1
	expect_stderr_has 'the vmlinux that the bundle was compiled with is of another build than this kernel: its build-id is'

	objcopy --dump-section .BTF=bare other/vmlinux /dev/null
	run_without_btf --btf bare script.nto
	expect_status 1
	expect_stderr_has 'bare is of another build than this kernel'
}

test_kernel_with_btf_ignores_carried_types_but_not_given_ones() {
	needs long
	unpack_kernel "$(other_series)" other
	compile --btf other/vmlinux "$NTAP_SRCDIR/testsuite/samples/transfers.ntp"
	connect -d 10
	profile -- reads 5 12288
	expect_five_transfers
	try_profile --btf other/vmlinux -- true
	expect_status 1
	expect_stderr_has 'other/vmlinux is of another build than this kernel'
}

test_module_of_another_build_is_refused() {
	needs long
	unpack_kernel "$NTAP_SERIES" own
	gcc -g -r -Wl,--build-id -o own/kernel/nvme-tcp.ko -x c - <<<'struct nvme_tcp_queue { int id; } queue;'
	compile -e 'profile nvme_tcp_host'
	connect -d 10
	run_without_btf --btf own/vmlinux script.nto
	expect_status 1
	expect_stderr_has 'nvme-tcp.ko is of another build than the loaded module nvme_tcp'
}

# Some functions have other names, and struct task_struct is as it was.
test_bare_btf_with_other_functions_is_refused() {
	needs long
	in_guest copy_btf
	LC_ALL=C sed -i 's/\x00tcp_/\x00tcq_/g; s/\x00acpi_/\x00acpj_/g' btf/vmlinux
	run in_guest without_btf ntaprun --btf btf -c true nvme_tcp_stages
	expect_status 1
	expect_stderr_has 'this kernel lacks'
}

test_probe_that_needs_the_kernels_own_btf_is_left_out_or_refused() {
	needs long
	local asks='{ if (pid() == target()) calls[syscall_nr()]++ } global calls probe end { println("ran") }'
	connect
	in_guest copy_btf
	compile -e "probe kernel.trace(\"sched_switch\")? $asks"
	run in_guest without_btf ntaprun --btf btf -c true script.nto
	expect_status 0
	expect_stdout ran
	compile -e "probe kernel.trace(\"sched_switch\") $asks"
	run in_guest without_btf ntaprun --btf btf -c true script.nto
	expect_status 1
	expect_stderr_has 'syscall_nr() needs a kernel that has BTF of its own'
}

# Without BTF there is no fentry, and here the kprobes are hidden too.
without_hooks() {
	# shellcheck disable=SC2016
	without_btf sh -c 'mount -t tmpfs none /sys/bus/event_source/devices/kprobe && exec "$@"' - "$@"
}

test_function_that_nothing_can_hook_is_a_missing_point() {
	local rest='global seen probe end { println(seen) }'
	connect
	in_guest copy_btf
	compile -r btf -e "probe kernel.function(\"vfs_read\")? { seen = pp() }
		probe kernel.function(\"vfs_write\")!, kernel.trace(\"sched_process_exec\") { seen = pp() } $rest"
	run in_guest without_hooks ntaprun --btf btf -c /bin/true script.nto
	expect_status 0
	expect_stdout 'kernel.trace("sched_process_exec")'
	compile -r btf -e "probe kernel.function(\"vfs_read\") { seen = pp() } $rest"
	run in_guest without_hooks ntaprun --btf btf -c /bin/true script.nto
	expect_status 1
	expect_stderr_has 'cannot probe vfs_read in vmlinux: not by fentry (this kernel has no BTF of its own), nor by a kprobe'
}

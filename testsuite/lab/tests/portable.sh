# shellcheck shell=bash
# Bundles and the static runner, on machines that are not like the one that compiled them.

: "${disk=}"

expect_five_transfers() {
	expect 'profile("back_end") | none_lost, tallies([{size: 12288, nsid: 1, count: 5}]),
		(.groups[0] | stage("device").min_ns | within(10 | ms; infinite))'
	expect_stderr_has '120 sectors, 5 reads of 12K'
}

test_bundle_compiled_against_the_other_kernel() {
	runs_on 6.1 6.12
	local other=6.1 kernel
	[[ $NTAP_SERIES != 6.1 ]] || other=6.12
	kernel=$("$NTAP_SRCDIR/testsuite/lab/kernel" $other 2>&1) || skip "$kernel"
	connect -d 10
	compile -r "$kernel"/lib/modules/* "$NTAP_SRCDIR/testsuite/samples/transfers.ntp"
	profile -- reads 5 12288
	expect_five_transfers
}

test_bundle_of_format_2_still_runs() {
	connect -d 10
	xz -dc "$NTAP_SRCDIR/testsuite/samples/format2-transfers.nto.xz" >script.nto
	profile -- reads 5 12288
	expect_five_transfers
}

# alone COMMAND...: in a read-only root that has only ntaprun, /proc and /sys, while $disk is read.
alone() {
	local root=/run/alone
	mkdir -p $root
	mount -t tmpfs alone $root
	mkdir $root/{proc,sys}
	cp ntaprun $root
	mount -t proc proc $root/proc
	mount -t sysfs sys $root/sys
	mount -o remount,ro $root
	: >said
	chroot $root /ntaprun --format json "$@" 2>said &
	wait_until grep -q 'profiling nvme\|error' said
	reads 7
	kill -INT $!
	wait $! || cat said >&2
	umount -R $root
}

test_static_runner_needs_no_other_file() {
	static_runner x86_64
	connect -d 10
	run in_guest alone -G op=read nvme_tcp_stages
	expect_status 0
	expect_json 'invariants, both_ends(none_lost, tallies([{op: "read", size: 4096, count: 7}]))'
}

# Debian's kernels keep perf events from all but CAP_SYS_ADMIN unless this is lowered.
with_two_capabilities() {
	local paranoid=/proc/sys/kernel/perf_event_paranoid usual
	usual=$(<$paranoid)
	install -m 755 ntaprun /dev/shm
	chmod a+r "$disk"
	echo "$1" >$paranoid
	cd /dev/shm || return
	setpriv --reuid=65534 --regid=65534 --clear-groups --{inh,ambient}-caps=+bpf,+perfmon ./ntaprun \
		--format json -c "dd if=$disk of=/dev/null iflag=direct bs=4k count=7" nvme_tcp_stages || true
	echo "$usual" >$paranoid
}

test_two_capabilities_stand_for_root() {
	needs long
	static_runner x86_64
	connect -d 10
	run in_guest with_two_capabilities 3
	expect_stderr_has 'perf_event_paranoid'
	run in_guest with_two_capabilities 2
	expect_json 'invariants, both_ends(none_lost, tallies([{op: "read", size: 4096, count: 7}]))'
}

load_without_btf() {
	fabric unload
	modprobe nvme_fabrics
	insmod nvme-tcp.ko
}

test_btf_is_supplied_for_a_module_that_has_none() {
	needs long
	local kernel
	kernel=$("$NTAP_SRCDIR/testsuite/lab/kernel" "$NTAP_SERIES")
	xzcat -f "$kernel"/lib/modules/*/kernel/drivers/nvme/host/nvme-tcp.ko* >signed.ko
	mkdir btf empty
	objcopy --dump-section .BTF=btf/nvme_tcp --remove-section .BTF signed.ko nvme-tcp.ko
	trap 'in_guest fabric unload' EXIT
	in_guest load_without_btf
	connect -d 10
	compile -e 'profile nvme_tcp_host by op, size'
	try_profile --btf empty -- true
	expect_status 1
	expect_stderr_has 'module nvme_tcp has no BTF, and empty has no file nvme_tcp or nvme_tcp.ko'
	expect_stderr_has 'pahole'
	profile --btf btf -- reads 7
	expect_stderr_has 'trusting btf for the types of nvme_tcp'
	expect 'host | none_lost, tallies([{op: "read", size: 4096, count: 7}]),
		(.groups[0] | passed_its_stages, (stage("fabric").min_ns | within(10 | ms; infinite)))'
}

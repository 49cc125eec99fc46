# shellcheck shell=bash
# Machines on which ntap can do half its job or none: it must say which, and what to do.

: "${seeks_causes=yes}"

# has_only MODULE PIPELINE MISSING_MODULE OTHER_PIPELINE
has_only() {
	in_guest fabric unload
	in_guest modprobe "$1"
	profile -- true
	expect "[.profiles[].pipeline] | equals([\"$2\"])"
	expect_stderr_has ": profiling $2"
	expect_stderr_has "not profiling $4: module"
	expect_stderr_has "$3"
}

test_host_only_machine() {
	has_only nvme_tcp nvme_tcp_host nvmet_tcp nvme_tcp_target
}

test_target_only_machine() {
	needs long
	has_only nvmet_tcp nvme_tcp_target nvme_tcp nvme_tcp_host
}

# expect_refusal TEXT...
expect_refusal() {
	local text
	expect_status 1
	expect_stdout
	for text; do
		expect_stderr_has "$text"
	done
}

test_modules_not_loaded() {
	in_guest fabric unload
	try_profile -- true
	expect_refusal 'nvme_tcp are not loaded' 'nvmet_tcp are not loaded' modprobe
}

test_unknown_device() {
	needs long
	connect
	try_profile -G device=nvme9n9 -- true
	expect_refusal nvme9n9
}

test_no_io_seen() {
	connect
	profile -- true
	expect 'both_ends([.started, .groups] | equals([0, []]))'
	expect '.warnings | any(test("no I/O"; "i"))'
}

# Copied, since another user may not be able to reach the checkout.
profile_as_nobody() {
	install -m 755 "$(command -v ntaprun)" script.nto /dev/shm
	cd /dev/shm || return
	setpriv --reuid=65534 --regid=65534 --clear-groups ./ntaprun -T 1 script.nto
}

test_no_permission() {
	connect
	compile nvme_tcp_stages.ntp
	run in_guest profile_as_nobody
	expect_refusal root
}

test_no_btf() {
	connect
	compile nvme_tcp_stages.ntp
	run in_guest unshare --mount sh -c 'mount -t tmpfs hidden /sys/kernel/btf && ntaprun -T 1 script.nto'
	expect_refusal CONFIG_DEBUG_INFO_BTF
}

lock_down() {
	echo "$1" >/sys/kernel/security/lockdown
}

# This costs the next test a boot, so it is the last.
test_lockdown() {
	needs long
	trap retire_guest EXIT
	connect
	in_guest lock_down integrity
	profile -- reads 7
	expect 'both_ends(none_lost, tallies([{op: "read", size: 4096, count: 7}]))'
	in_guest lock_down confidentiality
	try_profile -- true
	expect_refusal lockdown confidentiality
}

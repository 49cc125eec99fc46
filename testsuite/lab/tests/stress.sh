# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in claims is jq's.
# Trouble while fio writes and verifies: its data must be intact, and ntap's accounts must add up.

: "${disk=}"

# verify_through COMMAND...: runs it while fio is at work, and keeps fio at work until it is done.
verify_through() {
	lean_fio --name=stress --ioengine=libaio --iodepth=32 --rw=randwrite --norandommap=0 --bssplit=4k/80:128k/20 \
		--verify=crc32c --verify_backlog=128 --verify_fatal=1 --verify_state_save=0 --size=64m \
		--time_based --runtime=600 --trigger-file=enough &
	local fio=$!
	wait_until is_busy
	"$@"
	wait_until is_busy
	sleep 1
	: >enough
	wait $fio
}

is_busy() {
	! has_in_flight 0
}

# stress [NTAPRUN_OPTION...] -- COMMAND...
stress() {
	[[ -f script.nto ]] || compile -e 'profile nvme_tcp_host by op, status  profile nvme_tcp_target by op, status'
	local options=()
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	profile "${options[@]}" -- verify_through "${@:2}"
	expect '(.jobs | map(.count > 0) | equals([true, true])),
		(.duration_ns as $run | .profiles[].groups[].total.max_ns | within(1; $run))'
	# fio leaves out what was in the air when it was stopped.
	expect 'sum(.jobs[].count) as $done | host | (.incomplete + .dropped) as $lost
		| sum(.groups[] | select(.by | succeeded).total.count) as $good
		| about("I/Os that fio saw end"; $done | within($good - 32; $good + $lost))'
}

controller() {
	local paths
	mapfile -t paths < <(paths)
	echo "/sys/block/${paths[0]}/device"
}

reset_twice() {
	for _ in 1 2; do
		echo 1 >"$(controller)/reset_controller"
		wait_until is_busy
	done
}

test_controller_reset() {
	needs long
	connect -b memory -d 2
	stress -- reset_twice
}

# The target drops its port, and the host tries again until it is back.
lose_the_target() {
	local link subsystem
	link=$(echo /sys/kernel/config/nvmet/ports/1/subsystems/*)
	subsystem=$(realpath "$link")
	rm "$link"
	sleep 2
	ln -s "$subsystem" "$link"
	wait_until grep -q live "$(controller)/state"
}

test_disconnect_and_reconnect() {
	needs long
	connect -b memory -d 2 -o reconnect_delay=1
	stress -- lose_the_target
	expect 'host | [.groups[].total.max_ns] | max | within(2000 | ms; infinite)'
}

outlast_the_timeout() {
	echo 1000 >"/sys/block/$(paths)/queue/io_timeout"
	dmsetup suspend --noudevsync pausable
	sleep 3
	dmsetup resume --noudevsync pausable
	wait_until grep -q live "$(controller)/state"
}

test_ios_that_time_out_are_whole_and_have_a_retry() {
	runs_on 6.12
	connect -b pausable -d 2 -o reconnect_delay=1
	stress -- outlast_the_timeout
	expect 'host | (.failed | equals(0)), (sum(.groups[] | stage("retry").count) | within(1; 32)),
		([.groups[] | stage("retry").max_ns] | max | within(1000 | ms; infinite)),
		([.groups[].total.max_ns] | max | within(2500 | ms; infinite))'
}

lose_packets() {
	tc qdisc add dev lo root netem loss 3%
	sleep 6
	tc qdisc delete dev lo root
}

test_packet_loss() {
	needs long
	runs_on 6.12
	connect -b memory -d 2
	stress -- lose_packets
	expect 'both_ends(none_lost)'
}

delete_a_path() {
	local name
	for name in $(paths); do
		has_in_flight 0 "$name" || break
	done
	echo 1 >"/sys/block/$name/device/delete_controller"
}

test_multipath_failover() {
	needs long
	connect -b memory -d 20 -p 2
	stress -- delete_a_path
}

take_a_cpu_away() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	sleep 2
	echo 1 >/sys/devices/system/cpu/cpu1/online
}

test_cpu_goes_offline() {
	needs long
	connect -b memory -d 2
	stress -- take_a_cpu_away
}

test_module_that_comes_late_is_reported() {
	needs long
	in_guest fabric unload
	connect -b memory -d 2
	compile -e 'profile nvme_tcp_host by op, status  profile nvme_rdma_host? by op, status'
	stress -- modprobe nvme_rdma
	expect_stderr_has 'nvme_rdma_host is not profiled, since its modules came after the start'
}

test_more_ios_than_the_table_holds() {
	needs long
	connect -b memory -d 50
	stress --max-flights 8 -- sleep 2
	expect 'both_ends(.dropped | within(1; infinite))'
	expect_stderr_has --max-flights
}

second_ntap() {
	ntaprun --format json -T 2 -o second.json script.nto
}

test_two_ntaps_at_once() {
	needs long
	connect -b memory -d 2
	stress -- second_ntap
	expect 'both_ends(none_lost)'
	expect_json 'invariants, both_ends(.completed | within(1; infinite))' second.json
}

# What BPF holds: its programs, its maps' memory, and its probes.
list_bpf() {
	grep -o 'bpf_prog_[0-9a-f]*_.*' /proc/kallsyms || true
	grep -c bpf_map_area /proc/vmallocinfo || true
	list_probes
}

is_as_before() {
	[[ $(list_bpf) == "$(<before)" ]]
}

# The moments are shares of the time that it takes to start.
kill_at_every_stage() {
	local start_ms tenths
	list_bpf >before
	start_ms=$(date +%s%3N)
	ntaprun -T 0.01 script.nto >/dev/null
	start_ms=$(($(date +%s%3N) - start_ms))
	for tenths in 1 2 3 4 5 6 7 8 9 10; do
		timeout -s KILL "$((start_ms * tenths / 10))e-3" ntaprun script.nto >/dev/null 2>&1 || true
		wait_until is_as_before
	done
	ntaprun script.nto >/dev/null 2>running.log &
	wait_until grep -qs profiling running.log
	! is_as_before || return 1
	kill -KILL $!
	wait_until is_as_before
}

test_kill_at_any_moment_leaves_nothing() {
	needs long
	connect
	compile nvme_tcp_stages.ntp
	in_guest kill_at_every_stage
}

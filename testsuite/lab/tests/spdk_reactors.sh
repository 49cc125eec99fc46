# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is jq's.
# The real SPDK's reactor is starved, blocked, busy or short of buffers, and ntap must say which.

# shellcheck source=testsuite/lab/spdk_runs.sh
source "$(dirname "${BASH_SOURCE[0]}")/../spdk_runs.sh"

# blames_the_poll TRANSPORT STAGE: the network has little of the time, and STAGE has much, if it can.
blames_the_poll() {
	local stage=$2
	[[ $1 == tcp ]] && ! has_first_patch || stage=network_or_poll
	expect_timing 'def share($name): ([.groups[].stages[] | select(.name == $name).sum_ns] | add // 0) / ([.groups[].total.sum_ns] | add);
		(share("network") | about("network"; within(0; 0.25))), (share("'"$stage"'") | about("'"$stage"'"; within(0.3; 1)))'
}

# finds_first CAUSE PATTERN: of the last join.
finds_first() {
	cp joined.json result.json
	expect_first "$@"
}

# trickle TRANSPORT [INJECTION...]: the kernel's host sends a read every 10 ms, so that a late reactor finds many
# in its socket, which have waited for different times.
trickle() {
	disk=$(in_guest fabric reach "$1")
	guest_script workload "${@:2}" on_cpu 1 load read 4096 32 2500 --rate_iops=100 --iodepth_batch_complete_min=0
	in_guest record_both run 1 ./workload
	join run "nvme_$1_host" "spdk_$1_target"
	in_guest fabric down
}

starved_target() {
	use_ends "nvme_$1_host" "spdk_$1_target"
	in_guest spdk_serve "$1" 0
	trickle "$1" under_hog 100
	blames_the_poll "$1" nstack_submission
	finds_first cpu_wait '^CPU 0 was held by hog \(pid [0-9]+\) while reactor_0 waited'
	ntap dump --format json run.target.ntr >rows.json
	expect_jsonl 'map([.reactor, .core]) | unique | equals([["reactor_0", 0]])' rows.json
}

test_starved_tcp_target_is_not_a_slow_network() { runs_on 6.12; starved_target tcp; }
test_starved_rdma_target_is_not_a_slow_network() { runs_on 6.12; starved_target rdma; }

serve_distracted() {
	spdk_wrapper=(env "LD_PRELOAD=$PWD/distraction.so" "DISTRACTION=$1")
	[[ $1 != spin_in_accept ]] || spdk_rpc=(--rpc-socket /run/spdk.sock)
	spdk_serve tcp 0
}

distracted_target() {
	cc -O -shared -fPIC -o distraction.so "$NTAP_SRCDIR/testsuite/lab/distraction.c"
	use_ends nvme_tcp_host spdk_tcp_target
	in_guest serve_distracted "$1"
	trickle tcp
	blames_the_poll tcp nstack_submission
}

test_blocked_reactor_is_named_with_its_system_call() {
	runs_on 6.12
	distracted_target sleep
	finds_first reactor_blocked '^reactor_0 slept in clock_nanosleep'
	expect_timing '[.findings[] | select(.cause == "reactor_busy").worst_ns] | max // 0 | within(0; 40 | ms)'
}

test_busy_reactor_is_named_with_its_poller() {
	runs_on 6.12
	distracted_target spin
	! has_first_patch || skip "this patch does not time pollers"
	finds_first reactor_busy '^poller nvmf_TCP of thread nvmf_tgt_poll_group_000 ran long on reactor_0'
}

test_other_thread_that_keeps_the_reactor_busy_is_named() {
	runs_on 6.12
	local work='poller rpc_subsystem_poll_servers'
	distracted_target spin_in_accept
	! has_first_patch || skip "this patch does not time pollers"
	[[ $way == 'by the marks' ]] || work='a timed poller or a message'
	finds_first reactor_busy "^$work of thread app_thread ran long on reactor_0"
}

# The pool leaves the transport about 32 large buffers, and the host wants 96.
serve_few_buffers() {
	spdk_large_buffers=64
	spdk_serve "$1" 200000
}

lacks_buffers() {
	use_spdk "spdk_$1_stages.ntp"
	! has_first_patch || skip "this patch does not tell of the pool"
	in_guest serve_few_buffers "$1"
	in_guest record_perf few 1 "$1" 8 40 read:16384
	join few "spdk_$1"_{host,target}
	expect_json '[.findings[] | select(.cause == "buffer_wait")] | equals([])' joined.json
	in_guest record_perf many 1 "$1" 96 300 read:16384
	join many "spdk_$1"_{host,target}
	finds_first buffer_wait '^the large iobuf pool was empty for reactor_0'
	expect_timing '.findings[0].lost_ns / ([.profiles[].groups[].total.sum_ns] | add) | within(0.3; 0.75)'
}

test_empty_pool_of_a_tcp_target_is_named() { runs_on 6.12; lacks_buffers tcp; }
test_empty_pool_of_an_rdma_target_is_named() { runs_on 6.12; lacks_buffers rdma; }

test_starved_host_is_not_a_slow_network() {
	runs_on 6.12
	use_ends spdk_tcp_host nvme_tcp_target
	in_guest fabric offer -t tcp -d 5
	in_guest receiving_on 0 hogging 1 '--fifo 50' 0 100 30 record_perf run 1 tcp 4 300 read:4096
	join run spdk_tcp_host nvme_tcp_target
	blames_the_poll tcp nstack_completion
	finds_first cpu_wait '^CPU 1 was held by hog '
}

# The bdev takes ten minutes, and the reactor is stopped while it has the read.
stop_the_reactor() {
	spdk_serve tcp 600000000
	ntaprun --format json -x "$(<target.pid)" script.nto >result.json 2>tracer.log &
	local tracer=$!
	wait_until grep -qs 'ntaprun: profiling' tracer.log
	sh -c "exec stdbuf -oL $(spdk_perf tcp 1 1 read:4096)" >perf.log 2>&1 &
	wait_until grep -qs 'Launching workers' perf.log
	sleep 2
	kill -STOP "$(<target.pid)"
	sleep 3
	kill -TERM "$tracer"
	wait "$tracer"
}

test_reactor_that_is_still_stopped_explains_its_stuck_io() {
	runs_on 6.12
	use_spdk -e 'profile spdk_tcp_target'
	[[ $way == 'by uprobes' ]] || skip "a patched SPDK's lists do not say which reactor has an I/O"
	in_guest stop_the_reactor
	expect_first reactor_blocked '^reactor_0 was stopped by a signal'
}

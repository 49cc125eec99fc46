# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is jq's.
# The real SPDK, from the built tree $SPDK_DIR, patched or not. Its delay bdev is the known answer.

: "${disk=}"
# shellcheck source=testsuite/lab/spdk.sh
source "$(dirname "${BASH_SOURCE[0]}")/../spdk.sh"
# shellcheck source=testsuite/lab/causes.sh
source "$(dirname "${BASH_SOURCE[0]}")/../causes.sh"
# shellcheck source=testsuite/lab/injections_net.sh
source "$(dirname "${BASH_SOURCE[0]}")/../injections_net.sh"
[[ ! -L spdk ]] || spdk=$(readlink spdk)

# use_spdk SCRIPT [OPTION...]: sets $way, and compiles script.nto for the tree's two programs.
use_spdk() {
	spdk=$(realpath "$SPDK_DIR")
	ln -sfT "$spdk" spdk
	way='by uprobes'
	[[ ! -f $spdk/include/spdk_internal/ntap.h ]] || way='by the marks'
	LD_LIBRARY_PATH=$spdk/build/lib compile --keep-fields "$@" \
		-c "$spdk/build/bin/nvmf_tgt $spdk/build/bin/spdk_nvme_perf"
}

# use_ends HOST_PIPELINE TARGET_PIPELINE: one machine has both, so each recorder gets only its own.
use_ends() {
	use_spdk -e "profile $2? by op, size"
	mv script.nto target.nto
	use_spdk -e "profile $1? by op, size"
}

# watch NAME OPTION...: records in the background, until `unwatch`.
watch() {
	rm -f watcher.log
	[[ -f target.nto ]] || cp script.nto target.nto
	ntaprun record --force -o "$1.ntr" "${@:2}" target.nto </dev/null >watcher.log 2>&1 &
	watcher=$!
	wait_until grep -qs 'ntaprun: recording' watcher.log || { cat watcher.log >&2 && return 1; }
}

unwatch() {
	kill -TERM "$watcher"
	wait "$watcher"
	cat watcher.log >&2
}

# record_both NAME SAMPLE HOST_COMMAND: the target is SPDK's if one runs, and else the kernel's.
record_both() {
	local chosen=()
	[[ ! -f target.pid ]] || chosen=(-x "$(<target.pid)")
	watch "$1.target" --sample "$2" "${chosen[@]}"
	ntaprun record --force --sample "$2" -o "$1.host.ntr" -c "$3" script.nto >"$1.out" || { cat "$1.out" && return 1; }
	sleep 0.5
	unwatch
}

# record_perf NAME SAMPLE ARGUMENTS of spdk_perf
record_perf() {
	record_both "$1" "$2" "$(spdk_perf "${@:3}")"
}

# join NAME HOST_PIPELINE TARGET_PIPELINE: leaves their joined profile in result.json.
join() {
	ntap report --format json "$1.target.ntr" "$1.host.ntr" >joined.json
	expect_json invariants joined.json
	jq --arg host "$2" '.profiles[] | select(.pipeline == $host)' joined.json >result.json
	expect ".join.pipeline | equals(\"$3\")"
	expect '.join.matched / .completed | about("share joined"; within(0.99; 1))'
	ntap dump --format json "$1.host.ntr" "$1.target.ntr" >rows.json
	expect_jsonl 'map(select(.match == "matched" and .size != .other_size)) | length | equals(0)' rows.json
	# The figures are left for docs/spdk.md.
	jq -c --arg tree "$spdk" '{$tree, pipeline, other: .join.pipeline, sample, completed, matched: .join.matched, overlapped: .join.overlapped,
		target_subsystem_p50_ns: [.groups[].stages[] | select(.name == "target_subsystem").p50_ns]}' result.json \
		>>"$NTAP_BUILDDIR/spdk_joins.json"
}

# counts FILE PIPELINE OP:BYTES COUNT
counts() {
	ntap report --format json "$1" >counts.json
	expect_json "invariants, (profile(\"$2\") | about(\"$2\"; none_lost,
		tallies([{op: \"${3%:*}\", size: ${3#*:}, count: $4}])))" counts.json
}

# finds_delay MS
finds_delay() {
	expect_timing ".groups[] | typical_ms(\"target_subsystem\") / $1 | about(\"share of the delay\"; within(0.85; 1.15))"
}

spdk_to_spdk() {
	local job away=write_data from=127.0.0.1
	[[ $1 == tcp ]] || away=rdma_read from=192.0.2.2
	use_spdk "spdk_$1_stages.ntp"
	in_guest spdk_serve "$1" 40000
	for job in read:4096 write:4096 write:131072; do
		run in_guest record_perf run 1 "$1" 4 120 $job
		expect_status 0
		expect_stderr_has "spdk_$1_host: $way"
		expect_stderr_has "spdk_$1_target: $way"
		counts run.host.ntr "spdk_$1_host" $job 120
		counts run.target.ntr "spdk_$1_target" $job 120
		expect_json "profile(\"spdk_$1_target\").groups[0] | (if .by.size > 4096 then 120 else 0 end) as \$fetched
			| stage(\"$away\").count | equals(\$fetched)" counts.json
		join run "spdk_$1"_{host,target}
		finds_delay 40
	done
	expect_jsonl 'map([.other_device, .status, .other_status]) | unique | equals([["Delay0", 0, 0]])' rows.json
	expect_jsonl "map(.target_address) | unique | equals([\"$(spdk_address "$1")\"])" rows.json
	[[ $way != 'by uprobes' ]] || expect_jsonl "map([.host_address, .host_nqn]) | unique | equals([[\"$from\", \"$spdk_nqn-host\"]])" rows.json
	[[ $1 != tcp ]] || ! knows_arrivals ||
		expect_jsonl 'map(select(.nstack_submission_ns and .nstack_completion_ns and .network_ns)) | length
			| within(112; 120)' rows.json

	in_guest record_perf sampled 10 "$1" 32 3000 read:4096
	join sampled "spdk_$1"_{host,target}
	expect '(.sample | equals(10)), (.completed | within(220; 380)), (.completed + .unsampled | within(2900; 3000))'
}

test_tcp_from_spdk_to_spdk() { runs_on 6.12; spdk_to_spdk tcp; }
test_rdma_from_spdk_to_spdk() { runs_on 6.12; spdk_to_spdk rdma; }

kernel_to_spdk() {
	use_ends "nvme_$1_host" "spdk_$1_target"
	in_guest spdk_serve "$1" 40000
	disk=$(in_guest fabric reach "$1")
	guest_script workload fio_jobs 8 600 read:4096
	in_guest record_both run 10 ./workload
	join run "nvme_$1_host" "spdk_$1_target"
	expect '(.completed | within(30; 95)), (.completed + .unsampled | equals(600))'
	finds_delay 40
	in_guest fabric down
}

test_tcp_from_kernel_to_spdk() { runs_on 6.12; kernel_to_spdk tcp; }
test_rdma_from_kernel_to_spdk() { runs_on 6.12; kernel_to_spdk rdma; }

spdk_to_kernel() {
	use_ends "spdk_$1_host" "nvme_$1_target"
	in_guest fabric offer -t "$1" -d 40
	in_guest record_perf run 10 "$1" 8 600 write:16384
	counts run.target.ntr "nvme_$1_target" write:16384 600
	join run "spdk_$1_host" "nvme_$1_target"
	expect '.completed | within(30; 95)'
	finds_delay 40
}

test_tcp_from_spdk_to_kernel() { runs_on 6.12; spdk_to_kernel tcp; }
test_rdma_from_spdk_to_kernel() { runs_on 6.12; spdk_to_kernel rdma; }

# A late reactor.

# Only an unpatched, static build gives the times of arrival.
knows_arrivals() {
	[[ $way == 'by uprobes' && ! -e $spdk/build/lib/libspdk_nvmf.so ]]
}

# blames_the_poll TRANSPORT STAGE: the network has little of the time, and STAGE has much, if it can.
blames_the_poll() {
	local stage=$2
	[[ $1 == tcp ]] && knows_arrivals || stage=network_or_poll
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
}

test_busy_reactor_is_neither_starved_nor_blocked() {
	runs_on 6.12
	distracted_target spin
	cp joined.json result.json
	expect_timing '([.findings[].lost_ns] | add // 0) / ([.profiles[].groups[].total.sum_ns] | add) | within(0; 0.2)'
}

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
	[[ $way == 'by uprobes' ]] || skip "a patched SPDK shows an I/O only as it ends"
	in_guest stop_the_reactor
	expect_first reactor_blocked '^reactor_0 was stopped by a signal'
}

# blames BASE LOAD STAGE
blames() {
	ntap compare --format json "$1.host.ntr,$1.target.ntr" "$2.host.ntr,$2.target.ntr" >result.json
	expect_timing ".runs[0].stage | equals(\"$3\")"
}

test_compare_blames_the_bdev_and_the_queue_pair() {
	runs_on 6.12
	use_spdk spdk_tcp_stages.ntp --detail
	in_guest spdk_serve tcp 10000
	in_guest record_perf base 1 tcp 8 200 read:4096
	in_guest record_perf queued 1 tcp 8 200 read:4096 --io-queue-size 3
	in_guest spdk_stop
	in_guest spdk_serve tcp 40000
	in_guest record_perf slow 1 tcp 8 200 read:4096
	blames base slow target_subsystem
	blames base queued qpair_submission
}

# details TRANSPORT STAGE...: the target's, which an unpatched one shows only through its tracepoints.
details() {
	local stage
	use_spdk "spdk_$1_stages.ntp" --detail
	in_guest spdk_serve "$1" 5000 -e "nvmf_$1"
	in_guest record_perf run 1 "$1" 2 50 write:131072
	counts run.host.ntr "spdk_$1_host" write:131072 50
	counts run.target.ntr "spdk_$1_target" write:131072 50
	for stage in "${@:2}"; do
		expect_json "profile(\"spdk_$1_target\").groups[0] | stage(\"$stage\").count
			| about(\"$stage\"; equals(50))" counts.json
	done
}

test_detail_of_tcp() { runs_on 6.12; details tcp buffer_wait nvmet_tcp_submission write_data; }
test_detail_of_rdma() { runs_on 6.12; details rdma buffer_wait nvmet_rdma_{submission,completion} rdma_read; }

# The target has only 1 GiB, so it refuses a read beyond that.
fail_in_spdk() {
	watch run -x "$(<target.pid)"
	reads 5
	for _ in 1 2 3; do
		if nvme read "$disk" --start-block=4000000 --block-count=7 --data-size=4096 >/dev/null; then return 1; fi
	done
	unwatch
}

test_failed_ios_are_counted_by_status() {
	runs_on 6.12
	use_spdk spdk_tcp_stages.ntp
	in_guest spdk_serve tcp 0
	disk=$(in_guest fabric reach tcp)
	in_guest fail_in_spdk
	ntap report --format json run.ntr >result.json
	expect 'profile("spdk_tcp_target") | (.groups | map([.total.count, .failed, .bytes]) | equals([[8, 3, 20480]])),
		(.failures | map([.name, .count]) | equals([["LBA Out of Range", 3]]))'
	in_guest fabric down
}

# hang_in_spdk TRANSPORT: the bdev takes ten minutes over each of three reads.
hang_in_spdk() {
	spdk_serve "$1" 600000000
	sh -c "exec stdbuf -oL $(spdk_perf "$1" 3 3 read:4096)" >perf.log 2>&1 &
	wait_until grep -qs 'Launching workers' perf.log
	sleep 2
	ntaprun --format json -T 2 script.nto >result.json
}

hang_before_the_run() {
	use_spdk "spdk_$1_stages.ntp"
	[[ $way == 'by uprobes' ]] || skip "a patched SPDK shows an I/O only as it ends"
	in_guest hang_in_spdk "$1"
	expect 'both_ends(([.started, .found] | equals([0, 3])),
		([.stuck[].fields | [.op, .size]] | unique | equals([["read", 4096]])))'
	expect '[host, target | [.stuck[].stage] | unique[]] | equals(["fabric", "target_subsystem"])'
	expect '[host, target | [.stuck[].fields | [.lba, .command_id]] | sort] | .[0] == .[1]'
}

test_tcp_ios_that_hang_from_before_the_run_are_found() { runs_on 6.12; hang_before_the_run tcp; }
test_rdma_ios_that_hang_from_before_the_run_are_found() { runs_on 6.12; hang_before_the_run rdma; }

survive_restart() {
	spdk_serve tcp 1000
	watch run
	sh -c "$(spdk_perf tcp 2 30 read:4096)"
	spdk_stop KILL
	spdk_serve tcp 1000
	sh -c "$(spdk_perf tcp 2 40 read:4096)"
	unwatch
	watch chosen -x "$(<target.pid)"
	spdk_stop
	wait "$watcher"
}

test_restart_is_followed_and_exit_ends_the_run() {
	runs_on 6.12
	use_spdk spdk_tcp_stages.ntp
	in_guest survive_restart
	counts run.ntr spdk_tcp_target read:4096 70
	run ntap report chosen.ntr
	expect_status 0
}

find_by_itself() {
	spdk_serve tcp 1000
	ntap probe -x "$(<target.pid)" >offered
	ntap --format json -G device=Delay0 nvme_stages.ntp >result.json 2>found.log &
	until grep -qs 'ntap: profiling' found.log; do
		kill -0 $!
		sleep 1
	done
	sh -c "$(spdk_perf tcp 2 30 read:4096)"
	kill -TERM $!
	wait $!
}

test_default_script_finds_a_running_target() {
	runs_on 6.12
	use_spdk spdk_tcp_stages.ntp
	in_guest find_by_itself
	grep -q '^spdk_tcp_target can run' offered || fail "$(<offered)"
	grep -q "spdk_tcp_target: $way" found.log || fail "$(<found.log)"
	expect 'profile("spdk_tcp_target") | none_lost, tallies([{op: "read", size: 4096, count: 30}])'
}

# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is jq's.
# The real SPDK, from the built tree $SPDK_DIR, patched or not. Its delay bdev is the known answer.

# shellcheck source=testsuite/lab/spdk_runs.sh
source "$(dirname "${BASH_SOURCE[0]}")/../spdk_runs.sh"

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
	has_first_patch || expect_jsonl 'map(.other_thread) | unique | equals(["nvmf_tgt_poll_group_000"])' rows.json
	[[ $1 != tcp ]] || has_first_patch ||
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
	! has_first_patch || skip "this patch shows an I/O only as it ends"
	in_guest hang_in_spdk "$1"
	expect 'both_ends(([.started, .found] | equals([0, 3])),
		([.stuck[].fields | [.op, .size]] | unique | equals([["read", 4096]])))'
	expect '[host, target | [.stuck[].stage] | unique[]] | equals(["fabric", "target_subsystem"])'
	expect '[host, target | [.stuck[].fields | [.lba, .command_id]] | sort] | .[0] == .[1]'
}

test_tcp_ios_that_hang_from_before_the_run_are_found() { runs_on 6.12; hang_before_the_run tcp; }
test_rdma_ios_that_hang_from_before_the_run_are_found() { runs_on 6.12; hang_before_the_run rdma; }

# hang_later SAMPLE: both programs start after ntap, which finds their files through an earlier target.
hang_later() {
	spdk_serve tcp 0
	ntaprun --format json --no-causes --sample "$1" --interval 1 script.nto >reports.json 2>tracer.log &
	local tracer=$!
	wait_until grep -qs 'ntaprun: profiling' tracer.log
	spdk_stop KILL
	spdk_serve tcp 600000000
	sh -c "exec stdbuf -oL $(spdk_perf tcp 3 3 read:4096)" >perf.log 2>&1 &
	wait_until grep -qs 'Launching workers' perf.log
	sleep 6
	kill -TERM "$tracer"
	wait "$tracer"
}

test_patched_target_that_starts_later_shows_its_unsampled_stuck_ios() {
	runs_on 6.12
	use_spdk -e 'profile spdk_tcp_target'
	if [[ $way == 'by uprobes' ]] || has_first_patch; then skip "it needs the patch's lists"; fi
	in_guest hang_later 1000
	jq -s last reports.json >result.json
	expect '.profiles[0] | [.stuck[] | [.stage, .fields.device]] | equals([range(3) | ["target_subsystem", "Delay0"]])'
}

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

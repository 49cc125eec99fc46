# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is jq's.
# The SPDK patch's header, in the program `stamper`, through real USDT marks and the shipped tapsets.
# Their causes hook the whole machine's scheduler, so only lab/spdk looks for them.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

# own_stamper: a copy that no other test runs.
own_stamper() {
	needs root uprobes btf
	cp stamper mine
}

# start_stamper ARGUMENT...: sets $stamper. Each `stamp` then sets $stamped, over four pipelines.
start_stamper() {
	own_stamper
	coproc STAMPER { exec ./mine "$@" --linger; }
	stamper=$STAMPER_PID
	read -r <&"${STAMPER[0]}"
}

stamp() {
	echo >&"${STAMPER[1]}"
	read -r stamped <&"${STAMPER[0]}"
}

# listen NAME OPTION...: sets $listener.
listen() {
	ntaprun spdk_tcp_stages --no-causes --format json "${@:2}" >"$1.json" 2>"$1.log" &
	listener=$!
	eventually grep -qs 'ntaprun: profiling' "$1.log"
}

stop_listening() {
	kill -TERM "$1"
	wait "$1"
}

test_each_delay_is_found_in_its_stage() {
	own_stamper
	run ntaprun nvme_stages --no-causes --format json -c './mine 200 qpair=100 network=200 buffer=400 bdev=800'
	expect_status 0
	expect_stderr_has "spdk_rdma_target: by the marks of $PWD/mine, which fire for all"
	expect_json 'invariants, (.profiles | map(select(.pipeline | startswith("spdk")))
		| (length | equals(4)), (.[] | [.completed, (.groups[] | .by.op, .by.size, .total.count)]
		| equals([200, "read", 4096, 150, "write", 131072, 50])))'
	expect_json 'def takes($stage; $us): stage($stage) | about($stage; .min_ns / 1000 / $us | within(1; 1.15));
		(profile("spdk_tcp_host", "spdk_rdma_host") | .groups[0] | takes("qpair_submission"; 100), takes("fabric"; 1400)),
		(profile("spdk_tcp_target", "spdk_rdma_target") | .groups[]
			| takes("buffer_wait"; 400), takes("target_subsystem"; 800)),
		(profile("spdk_tcp_target").groups | (.[0] | stage("write_data").count | equals(0)), (.[1] | takes("write_data"; 200))),
		(profile("spdk_rdma_target").groups[1] | takes("rdma_read"; 200))'
}

test_every_field_arrives_and_the_ends_join() {
	own_stamper
	ntaprun record spdk_tcp_stages --no-causes -o run.ntr -c './mine 200 network=20'
	run ntap dump --join --format json run.ntr
	expect_jsonl 'map([.pipeline, .match]) | (length | equals(200)), (unique | equals([["spdk_tcp_host", "matched"]]))'
	expect_jsonl 'map([.network_ns, .network_or_poll_ns >= 20000, .reactor, .thread, .buffer / .lba])
		| unique | equals([[null, true, "mine", "worker", 4096]])'
	expect_jsonl '.[50] | [.op, .size, .device, .other_device, .nqn, .controller_id, .nsid, .lba, .queue, .command_id, .status]
		| equals(["read", 4096, "192.0.2.1", "Delay0", "nqn.2014-08.org.example:stamper", 7, 1, 8589934642, 3, 50, 641])'
}

test_first_revision_of_the_patch_is_not_read_past_its_end() {
	own_stamper
	ntaprun record spdk_tcp_stages --no-causes -o run.ntr -c './mine 200 --first-revision' 2>log
	! grep -i 'bad read' log || fail "those are past its end"
	run ntap dump --join --format json run.ntr
	expect_jsonl 'map([.match, .thread, .buffer, .buffer_size, .nstack_completion_ns])
		| (length | equals(200)), (unique | equals([["matched", null, null, null, null]]))'
}

picked_blocks() {
	ntap dump --format json "$1" | jq -c 'select(.sampled) | [.pipeline, .lba]' | sort
}

# With --slower-than the program stamps all, and ntap's own hash picks, as it does for a kernel.
test_program_picks_what_ntap_would() {
	own_stamper
	for sample in 10 333 1000; do
		run ntaprun record nvme_stages --no-causes --force --sample $sample --slower-than 60s -o ntap.ntr -c './mine 20000'
		expect_stderr_has 'which fire for all'
		run ntaprun record nvme_stages --no-causes --force --sample $sample -o program.ntr -c './mine 20000'
		expect_stderr_has "which fire for 1 in ${sample/333/100}"
		[[ -n $(picked_blocks ntap.ntr) && $(picked_blocks ntap.ntr) == "$(picked_blocks program.ntr)" ]] ||
			fail "1 in $sample differ"
		run ntap report --format json program.ntr
		expect_json "invariants, (profile(\"spdk_tcp_target\") | (.sample | equals($sample)),
			(.completed + .unsampled | within(20000 - 8 * $sample; 20000)))"
	done
}

test_nothing_is_stamped_unless_ntap_listens() {
	start_stamper 20000
	stamp
	((stamped == 0)) || fail "$stamped were stamped before"
	listen sparse -x "$stamper" --sample 1000
	stamp
	((stamped > 10 && stamped < 100)) || fail "$stamped were stamped at 1 in 1000"
	kill -KILL $listener
	wait $listener || true
	eventually eval 'stamp; ((stamped == 0))' || fail "$stamped are still stamped"
}

test_two_listeners_each_get_their_own_rate() {
	start_stamper 20000
	listen sparse -x "$stamper" --sample 100
	local sparse=$listener
	listen dense -x "$stamper"
	stamp
	stop_listening $listener
	stop_listening $sparse
	expect_json '.profiles[] | [.completed, .unsampled] | equals([20000, 0])' dense.json
	expect_json '.profiles[] | (.completed | within(140; 260)), (.completed + .unsampled | within(19000; 20000))' sparse.json
}

test_stuck_io_is_found_in_a_stripped_programs_lists() {
	own_stamper
	strip -o stamper.bare stamper && ln -sf stamper.bare stamper
	start_stamper 0 --hang
	run ntaprun spdk_tcp_stages --no-causes --format json --sample 1000 -T 1.5 -x "$stamper"
	expect_json '[.profiles[].stuck[] | [.stage, (.fields | .device, .op, .size, .nqn, .controller_id, .queue, .command_id, .nsid, .lba)]]
		| equals([["fabric", "192.0.2.9"], ["write_data", "Delay0"]] | map(. + ["write", 8192, "nqn.hung", 7, 5, 9, 1, 77]))'

	listen busy -x "$stamper"
	for _ in {1..8}; do
		sleep 0.2
		stamp
	done
	stop_listening $listener
	expect_json '[.profiles[].stuck[]] | equals([])' busy.json
}

test_program_is_found_though_its_file_was_replaced() {
	start_stamper 100
	rm mine
	listen found
	stamp
	stop_listening $listener
	grep -q "by the marks of $PWD/mine (replaced build " found.log || fail "$(<found.log)"
	expect_json '.profiles[].completed | equals(100)' found.json
}

test_exit_of_the_chosen_program_gives_a_report() {
	start_stamper 100
	listen chosen -x "$stamper"
	stamp
	kill -KILL "$stamper"
	wait $listener
	expect_json '.profiles[].completed | equals(100)' chosen.json
}

test_one_identity_that_repeats_is_flagged() {
	own_stamper
	run ntaprun spdk_tcp_stages --no-causes --sample 1000 -c './mine 50 --same-block'
	expect_stdout_has 'or lower --sample'
}

test_probe_tells_what_a_process_offers() {
	start_stamper 1
	run ntap probe -x "$stamper"
	expect_stdout_has 'spdk_rdma_host can run'
	expect_stdout_has "ntap_spdk_1:rdma_host (in $PWD/mine)"
}

test_program_with_no_hooks_gets_the_ways_out() {
	needs root uprobes
	strip -o bare oven
	run ntap spdk_tcp_stages.ntp -c ./bare
	expect_status 1
	expect_stderr_has 'the command has no marks from ntap_spdk_1, and no unmarked program has the symbol'
	expect_stderr_has "unstripped, or with its debug file in /usr/lib/debug or NTAP_DEBUG_PATH, or built with ntap's patch"
}

test_patch_only_adds_and_goes_only_where_it_fits() {
	local folder=$NTAP_SRCDIR/spdk
	! grep -vE '^(\+|--- a/|@@ -[0-9]+,0 \+[0-9,]+ @@$)' "$folder/v26.05.patch" || fail "those lines are not additions"
	mkdir -p other/include/spdk_internal
	run "$folder/apply" other
	expect_status 1
	expect_stderr_has 'other is not SPDK v26.05'
	[[ -z $(find other -type f) ]] || fail "it left files"
}

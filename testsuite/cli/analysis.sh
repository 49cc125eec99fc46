# shellcheck shell=bash disable=SC2016 # A $ in single quotes is the script's.
# report, compare and dump, on real recordings of a client and its server.

prepare() {
	needs root uprobes
	cc -g -O0 -o diner "$NTAP_SRCDIR/testsuite/programs/diner.c"
	cp "$NTAP_SRCDIR"/testsuite/samples/{guest,kitchen}.ntp .
}

# record_ends NAME ARGUMENTS [OPTIONS]: makes NAME.ntr and NAME_kitchen.ntr, by two recorders.
record_ends() {
	echo "exec ntap record ${3-} -o $1_kitchen.ntr -c './diner $2' kitchen.ntp" >inner.sh
	# shellcheck disable=SC2086
	run ntap record ${3-} -o "$1.ntr" -c 'sh inner.sh' guest.ntp
	expect_status 0
}

report() {
	run unprivileged ntap report --format json "$@"
	expect_status 0
	expect_json invariants
}

expect_count() {
	expect_json "sum(.profiles[].groups[].total.count) | equals($1)"
}

test_two_ends_are_joined_in_either_order() {
	prepare
	record_ends run '200 1000'
	report run_kitchen.ntr run.ntr
	jq .profiles stdout >reversed
	report run.ntr run_kitchen.ntr
	jq .profiles stdout | cmp - reversed
	expect_json '.profiles | map([.pipeline, .completed, .join.matched, .join.unmatched])
		| equals([["guest", 200, 200, []]])'
	expect_json '.profiles[0] | group({size: 4096})
		| (.stages | map(.name) | equals(["choosing", "cooking", "network", "unjoined", "eating"])),
		(stage("cooking").min_ns | within(1000000; 100000000)),
		(.tail.slowest | map(select(.fields.order == 7))[0] | stage("cooking").ns >= 101000000)'
	run ntaprun report run.ntr run_kitchen.ntr
	expect_stdout_has 'Joined with kitchen: 200 flights matched.'
	run ntap report --format csv run.ntr run_kitchen.ntr
	expect_stdout_has ',size=4096,network,true,150,'
}

test_one_file_with_both_ends_is_joined_on_request() {
	prepare
	cat guest.ntp kitchen.ntp >both.ntp
	ntap record -o both.ntr -c './diner 40 100' both.ntp
	report both.ntr
	expect_json '.profiles | map([.pipeline, .completed, .join]) | equals([["guest", 40, null], ["kitchen", 40, null]])'
	report --join both.ntr
	expect_json '.profiles | map([.pipeline, .join.matched]) | equals([["guest", 40]])'
}

test_client_is_the_outer_end_where_either_could_be() {
	local name marks='identity ticket  start @at("ordered")  remote stage waiting until @at("served")'
	prepare
	for name in a b_host c; do
		echo "pipeline $name (ticket) { $marks }  profile $name"
	done >ends
	for name in a c; do
		{
			echo '@define at(name) %( process("./diner").function(@name) { ticket = $ticket } %)'
			grep -E "^pipeline ($name|b_host) " ends | sed "/^pipeline $name /s/identity/client &/"
		} >both.ntp
		ntap record --force -o both.ntr -c './diner 20 100' both.ntp
		report --join both.ntr
		expect_json ".profiles | map([.pipeline, .join.matched]) | equals([[\"$name\", 20]])"
	done
}

test_runs_of_different_times_are_not_joined() {
	prepare
	record_ends early '20 100'
	record_ends late '20 100'
	report early.ntr late_kitchen.ntr
	expect_json '.profiles[0].join | [.matched, (.unmatched | map(.count))] | equals([0, [20, 20]])'
	expect_stderr_has 'no flights matched those of kitchen'
	report early.ntr late.ntr
	expect_stderr_has 'nothing was joined in early.ntr and late.ntr'
	run ntap report early.ntr ./early.ntr
	expect_status 2
	expect_stderr_has 'are the same recording'
}

test_a_sample_is_used_only_where_it_must_be() {
	prepare
	record_ends run '400 0' '--sample 8 --slower-than 100ms'
	report run.ntr
	expect_count 400
	expect_json '.profiles[0] | .sample == 1 and group({size: 4096}).tail.slow.count >= 1'
	report run.ntr run_kitchen.ntr
	expect_json '.profiles[0] | (.sample | equals(8)), (.completed + .unsampled | equals(400)),
		(.completed | within(25; 75)), (.filtered | equals(0)),
		(group({size: 4096}).tail.slowest | any(.fields.order == 7))'
	run ntap report --by dish run.ntr
	expect_stdout_has 'of a 1-in-8 sample'
}

test_flights_are_regrouped_and_filtered() {
	local began
	prepare
	record_ends run '100 100'
	report --by dish,machine run.ntr
	expect_json ".profiles[0].groups | map(.by) | equals([{dish: \"soup\", machine: \"$(uname -n)\"}])"
	report --by order --max-groups 3 run.ntr
	expect_json '.profiles[0].groups | map(.total.count) | equals([1, 1, 1, 97])'
	report --where 'size == 64K' run.ntr
	expect_count 25
	report --where '!(size > 4KiB) && dish == soup && (order < 10 || order >= 0x62)' run.ntr
	expect_count 9
	report --where 'dish != "soup" || order == 7 && cooking >= 0.1s && total > cooking' run.ntr run_kitchen.ntr
	expect_count 1
	began=$(ntap dump --where 'order == 8' run.ntr | awk -F, 'NR == 2 { print $10 }')
	began=$(date -d "@${began%?????????}.${began: -9}" '+%F %T.%N')
	report --from "$began" run.ntr
	expect_count 92
	report --from 0 --to "${began#* }" run.ntr run_kitchen.ntr
	expect_count 8
}

# refused MESSAGE ARGUMENT...
refused() {
	run ntap "${@:2}"
	expect_status 2
	expect_stdout
	expect_stderr_has "$1"
}

test_wrong_questions_are_refused() {
	prepare
	ntap record -o run.ntr -c './diner 4 0' guest.ntp
	refused "there is no field or stage 'eatin'" report --where 'size > 1 && eatin > 1ms' run.ntr
	grep -qx '                  ^~~~~' stderr || fail "no caret under the name: $(<stderr)"
	expect_stderr_has 'choosing, waiting, eating, total'
	refused 'compares a time with a size' report --where 'total > 4K' run.ntr
	refused 'compares a text with a number' dump --where 'dish == 1' run.ntr
	refused 'not a whole number, a size or a time' report --where 'total > 5parsecs' run.ntr
	refused 'never closed' report --where 'dish == "soup' run.ntr
	refused 'expected &&, || or )' report --where '(size > 1' run.ntr
	refused 'expected &&, || or the end' report --where 'size > 1 and size < 2' run.ntr
	refused 'expected a field' report --where '' run.ntr
	refused 'nested more than 64 deep' report --where "$(printf '(%.0s' {1..9000})" run.ntr
	refused "--by: there is no field 'colour'" report --by colour run.ntr
	refused "--from takes a time, not 'noon'" report --from noon run.ntr
	refused '--from 60min is outside run.ntr, which lasts' report --from 60min run.ntr
	refused '--to 2001-01-01 00:00:00 is outside run.ntr' dump --to '2001-01-01 00:00:00' run.ntr
	refused '1m is ambiguous: write 1ms for milliseconds, or 1min' dump --where 'total > 1m' run.ntr
	refused '--from 2 is not before --to 1s' report --from 2 --to 1s run.ntr
	refused 'no recording was named' report
	refused 'dump takes --by only with --format trace' dump --by size run.ntr
	refused "--format takes csv, json or trace, not 'text'" dump --format text run.ntr
	refused 'a base run and at least one more' compare run.ntr
	refused '--fail-above takes a ratio' compare --fail-above 20% run.ntr run.ntr
	run ntap report -o run.ntr run.ntr
	expect_status 1
	expect_stderr_has 'run.ntr is a recording, which -o would overwrite'
	run ntap dump -o /dev/full run.ntr
	expect_status 1
	expect_stderr_has 'cannot write /dev/full'
}

test_a_damaged_recording_is_reported_as_partial() {
	prepare
	record_ends run '300 8000'
	head -c $(($(stat -c %s run_kitchen.ntr) / 2)) run_kitchen.ntr >cut.ntr
	run unprivileged ntap report --format json cut.ntr
	expect_status 0
	# It ends while the kitchen works, so one order is open, or none, at each of two moments.
	expect_json '.recordings[0].partial, sums_agree,
		(.profiles[0] | (.completed | within(1; 299)), (.started - ended, .in_flight | within(0; 1)))'
	expect_stderr_has 'cut.ntr is partial'
	report run.ntr cut.ntr
	expect_json '(.recordings | map(.partial) | equals([false, true])),
		(.profiles[0].join | (.matched | within(1; 299)), (.matched + sum(.unmatched[].count) | equals(300)))'
	run ntap dump cut.ntr
	expect_status 0
	expect_stderr_has 'cut.ntr is partial'
	run ntap compare run_kitchen.ntr cut.ntr
	expect_stdout_has 'cut.ntr is partial'
	run ntap report run.ntr diner
	expect_status 1
	expect_stderr_has diner
}

# One order takes 2.5 s, and another is still open when the recording ends.
test_a_window_inside_a_stall_shows_it() {
	local began window
	prepare
	ntap record -o run.ntr -c "sh -c './diner 1 4000000 & ./diner 1 2500000'" guest.ntp
	began=$(ntap dump --format json run.ntr | jq -s '.[0].start_unix_ns / 1e6 | floor')
	window=(--from "$(wall_time $((began + 1900)))" --to "$(wall_time $((began + 2000)))")
	run ntap report --format json "${window[@]}" run.ntr
	expect_json '.profiles[0] | ([.started, .carried_in, .in_flight, .stuck_count] | equals([0, 2, 2, 2])),
		(.stuck | map(.stage) | equals(["waiting", "waiting"])),
		any(.stuck[]; .age_ns | between(1998000000; 2001000000))'
	expect_stderr_lacks 'Run the workload'
	run ntap dump --format json "${window[@]}" run.ntr
	expect_stdout
	expect_stderr_has 'were stalled in this time'
	run ntap dump --format trace "${window[@]}" run.ntr
	expect_stdout_has '"waiting"'
}

# wall_time UNIX_MS
wall_time() {
	date -d "@${1%???}.${1: -3}" '+%F %T.%N'
}

test_failures_are_named_in_reports_and_dumps() {
	prepare
	sed -i 's/^\tfield order$/&\n\tnames order { 2 = "burnt", 5 = "cold, too" }\n\tfail if order == 2 || order == 5 by order/' guest.ntp
	record_ends run '8 0'
	report run.ntr run_kitchen.ntr
	expect_json '.profiles[0] | group({size: 4096}) | [.total.count, .failed, .bytes] | equals([6, 2, 16384])'
	run ntap dump --where failed run.ntr
	cut -d , -f 1-11 stdout | head -n 1 >header
	[[ $(<header) == pipeline,other_pipeline,match,sampled,slow,aborted,clamped,overlapped,start_ns,start_unix_ns,total_ns ]] ||
		fail "the first columns moved: $(<header)"
	expect_stdout_has ',eating_ns,failed,order_name'
	expect_stdout_has ',true,"cold, too"'
	run ntap dump --format json --where 'order == burnt || order == 3' run.ntr
	expect_jsonl 'map([.order, .order_name, .failed, .slow, .overlapped])
		| equals([[2, "burnt", true, null, null], [3, null, false, null, null]])'
}

test_an_old_recording_does_not_say_what_failed() {
	local sample=$NTAP_SRCDIR/testsuite/samples/format1-oven.ntr
	run ntap dump --format json "$sample"
	expect_jsonl 'map(.failed) | unique | equals([null])'
	refused 'does not say which flights failed' report --where failed "$sample"
}

test_compare_blames_the_stage_that_was_slowed() {
	prepare
	record_ends base '100 100'
	record_ends slow '100 30000'
	run ntap compare --format json --by '' base.ntr,base_kitchen.ntr slow_kitchen.ntr,slow.ntr base.ntr,base_kitchen.ntr
	expect_status 0
	expect_json '.runs | map(.stage) | equals(["cooking", null])'
	expect_json '.runs[0].groups[0].stages[0] | .name == "cooking" and .change == "slower"
		and .added_ns > 20000000 and (.amplification - .mean_ns / .base_mean_ns | fabs) < 0.001'
	run ntap compare --fail-above 1.5 base.ntr slow.ntr
	expect_status 1
	head -n 1 stdout | grep -q '^slow.ntr: size=4K is slower .*: waiting adds most' || fail "no verdict first: $(<stdout)"
	expect_stdout_has 'The rate of guest went from'
	expect_stderr_has 'above --fail-above 1.5'
	run ntap compare --fail-above 1.5 --format csv slow.ntr base.ntr
	expect_status 0
	grep -q '^base.ntr,guest,size=4096,total,75,75,.*,faster,' stdout || fail "no total: $(<stdout)"
}

test_dump_has_a_row_for_each_flight_and_keeps_text_as_text() {
	prepare
	printf '%s\n' "exec ./diner 8 0 '=1,\"a\"" "$(printf '\377')'" >hostile.sh
	cat guest.ntp kitchen.ntp >both.ntp
	ntap record -o both.ntr -c 'sh hostile.sh' both.ntp
	run ntap dump --join both.ntr
	expect_status 0
	[[ $(wc -l <stdout) == 9 ]] || fail "not a header and 8 rows: $(<stdout)"
	expect_stdout_has 'machine,other_machine,choosing_ns,cooking_ns,network_ns,unjoined_ns,eating_ns'
	expect_stdout_has ",\"'=1,\"\"a\"\"\\x0a\\xff\","
	head -n 1 stdout >header
	run ntap dump --join --format json both.ntr
	expect_jsonl "map(keys_unsorted | join(\",\")) | unique | equals([\"$(<header)\"])"
	expect_jsonl '(map(.order) | equals([range(8)])), (.[] | .match == "matched" and .unjoined_ns == null
		and .ticket == .other_ticket and .dish == "=1,\"a\"\n\\xff"
		and .total_ns == .choosing_ns + .cooking_ns + .network_ns + .eating_ns)'
	run ntap dump --format json both.ntr
	expect_jsonl 'group_by(.pipeline) | map(length) | equals([8, 8])'
}

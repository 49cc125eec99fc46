# shellcheck shell=bash disable=SC2016 # A $ in single quotes is jq's.
# record --when, on a program that misbehaves when it is told to.

prepare() {
	needs root uprobes
	cc -g -O0 -o counter "$NTAP_SRCDIR/testsuite/programs/counter.c"
	cp "$NTAP_SRCDIR/testsuite/samples/counter.ntp" .
}

await() {
	for _ in {1..600}; do
		(($(grep -c "$1" log || true) >= ${2:-1})) && return
		sleep 0.05
	done
	fail "the recorder never said '$1': $(<log)"
}

# start OPTION...: sets $recorder.
start() {
	rm -f orders
	mkfifo orders
	: >log
	ntap record "$@" -o saved -c 'sh -c "exec ./counter <orders"' counter.ntp 2>log &
	recorder=$!
	exec 4>orders
}

order() {
	echo "$*" >&4
}

finish() {
	exec 4>&-
	run wait "$recorder"
	cp log stderr
}

expect_files() {
	local files=(saved/*.ntr)
	[[ -e ${files[0]} ]] || files=()
	((${#files[@]} == $1)) || fail "expected $1 files, got: ${files[*]}"$'\n'"$(<log)"
}

report() {
	run ntap report --format json "$@"
	expect_status 0
}

test_burst_is_one_file_with_the_time_before_and_after() {
	prepare
	start --keep-last 1s --when 'total > 300ms'
	sleep 3
	expect_files 0
	order slow 400
	order slow 500
	await 'ntap: saved'
	finish
	expect_status 0
	expect_files 1
	expect_stderr_has "incident: set off by 'total > 300ms', when 1 flight of counter took 4"
	expect_stderr_has 'to a jam at the till'
	for format in text html; do
		run ntap report --format $format saved/*.ntr
		grep -q 'Set off by .*total .* 300ms.*, when 1 flight' stdout || fail "$format does not say why"
	done

	report saved/*.ntr
	expect_json 'sums_agree, (.recordings[0].partial == false), (.warnings == []),
		(.recordings[0].incident | test("took 4.* id=[0-9]+ status=0 dish=")),
		(.duration_ns | within(3.5e9; 5.2e9)),
		(.findings[0] | .count == 2, (.lost_ns | within(800e6; 1000e6)))'

	# Each flight is there once, with its own texts, and the same cause is found from the episodes.
	local completed
	completed=$(jq '.profiles[0].completed' stdout)
	run ntap dump --format json saved/*.ntr
	expect_jsonl "(length - $completed | within(-1; 1)),"'
		(map(.id) | . == [range(min; max + 1)]),
		all((.id % 3 == 0) == (.dish == "a long lunch")),
		(map(select(.causes != [])) | length == 2)'
}

test_quiet_run_writes_nothing() {
	prepare
	start --keep-last 1s
	order slow 300
	finish
	expect_status 0
	expect_files 0
	expect_stderr_has 'there was no incident'
}

test_condition_can_ask_for_a_failure_or_a_cause() {
	local condition
	prepare
	for condition in 'failed:burn' 'cause == jam:slow 300' 'cause:slow 300' 'status == 1 || stuck:burn'; do
		rm -rf saved
		start --when "${condition%:*}"
		order slow 120
		order "${condition#*:}"
		finish
		expect_files 1
		expect_stderr_lacks 'took 12'
	done
	report --where 'failed && !stuck && cause != jam' saved/*.ntr
	expect_json '.profiles[0].groups[0].total.count == 1'
}

test_flight_that_never_ends_is_one_incident() {
	prepare
	start --when 'total > 300ms'
	order lose
	await 'ntap: saved'
	sleep 1.6
	finish
	expect_files 1
	expect_stderr_has 'had been in flight for 1.'
	report saved/*.ntr
	expect_json '.profiles[0].stuck_count == 1'
}

test_signal_saves_now_and_kill_harms_no_saved_file() {
	prepare
	start --keep-last 1s --listen 127.0.0.1:0
	await recording
	kill -USR1 "$recorder"
	await 'ntap: saved'
	curl -s "$(grep -o 'http://[^ ]*metrics' log)" | grep -qx 'ntap_incidents_total{} 1'
	order burn
	await incident: 2
	kill -KILL "$recorder"
	finish
	expect_files 2
	local files=(saved/*.ntr)
	report "${files[0]}"
	expect_json '.recordings[0] | .incident == "SIGUSR1" and .partial == false'
}

test_only_its_own_oldest_files_make_room() {
	local own kept name
	prepare
	start --when failed
	order burn
	finish
	own=$(echo saved/*.ntr)
	ntap record -o plain.ntr -c 'sh -c "./counter </dev/null"' counter.ntp
	name=saved/ntap-$(uname -n)
	cp plain.ntr "$name-20200101-000000.000Z.ntr"
	kept=("$name-20200101-000000.000Z.ntr" saved/renamed.ntr saved/ntap-elsewhere-20200101-000000.000Z.ntr
		"$name-20220101-000000.000Z.ntr")
	for name in "${kept[@]:1}" "$name-20210101-000000.000Z.ntr"; do
		cp "$own" "$name"
		truncate -s 600K "$name"
	done
	touch -d 2020-01-01 "${kept[@]}" "$name"
	touch -d 2022-01-01 "${kept[3]}"
	start --when failed --max-size 1M
	order burn
	finish
	ls "$own" "${kept[@]}"
	[[ ! -e $name ]] || fail "$name was not removed"
	expect_files 6
}

test_buffer_that_is_too_small_is_told_of() {
	prepare
	start --keep-last 1min --buffer 1M --when failed
	sleep 1
	order rush 30000
	order burn
	finish
	report saved/*.ntr
	expect_json '.warnings | any(test("The buffer held only .* of the 60.0 s before the incident"))'
	run ntap dump --format json --where failed saved/*.ntr
	expect_jsonl 'length == 1'
}

test_full_disk_loses_one_incident_and_the_recorder_goes_on() {
	prepare
	start --when failed
	await recording
	prlimit --pid "$recorder" --fsize=4096:unlimited
	order rush 5000
	order burn
	await 'not saved whole'
	prlimit --pid "$recorder" --fsize=unlimited:unlimited
	order burn
	finish
	expect_status 1
	expect_stderr_has '1 incident could not be saved whole'
	expect_stderr_has 'ntap: saved'
	expect_files 2
}

test_mistakes_are_refused_before_anything_runs() {
	prepare
	refused() {
		run ntap record "${@:2}" -c 'touch ran' counter.ntp
		[[ ${status:?} != 0 && ! -e ran ]] || fail "it ran"
		expect_stderr_has "$1"
	}
	refused "--when: there is no field or stage 'totl'" --when 'totl > 1s' -o saved
	refused "cause has no value named 'jma'" --when 'cause == jma' -o saved
	refused 'needs a folder' --when failed -o -
	refused 'counter.ntp is not a folder' --when failed -o counter.ntp
	refused 'takes no --sample' --when failed --sample 10 -o saved
	refused 'are for the flight recorder' --buffer 8M -o run.ntr
	refused 'a size of 1M or more' --when failed --max-size 5s -o saved
	start --when failed
	refused 'another flight recorder is using saved' --when failed -o saved
	finish
}

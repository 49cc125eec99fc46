# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is ntap's or jq's.
# Records in a program's own ring, in place of breakpoints. The program `ringer` has both to offer.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

# write_script [STATEMENT]: the statement ends the description. The file's name is this test's own.
write_script() {
	needs root uprobes btf
	cp ringer mine
	trace=${PWD##*/}.$BASHPID.ring
	cat >jobs.ntp <<-SCRIPT
		probe running.ring("jobs").file("$trace*") {
			if (!user_uint64(0))
				next
			@ring_entries(16, 8, 4, 0)
			@ring(8, 32, user_uint64(0), 3)
			@ring_record("begin", 1)
			@ring_record("end", 2)
			${1-}
		}
		probe job.begin = running.ring("jobs").record("begin") {
			pid = \$pid; id = user_uint32(\$record + 12); size = user_uint32(\$record + 28)
			kind = user_string_n(\$file + 16, 15); core = \$label
		}
		probe job.end = running.ring("jobs").record("end") { pid = \$pid; id = user_uint32(\$record + 12) }
		probe call.begin = running("begin_job").function("begin_job") { pid = pid(); id = \$id; kind = "call" }
		probe call.end = running("begin_job").function("end_job") { pid = pid(); id = \$id }
		pipeline jobs (pid, id) {
			field size: bytes, kind, core
			start job.begin?, call.begin?
			stage work until job.end?, call.end?
		}
		profile jobs by kind, core, size
	SCRIPT
}

# start_ringer ENTRIES: sets $ringer.
start_ringer() {
	coproc RINGER { exec ./mine "$trace" "$1"; }
	ringer=$RINGER_PID
	read -r <&"${RINGER[0]}"
}

# work COUNT MICROSECONDS
work() {
	echo "$1 $2" >&"${RINGER[1]}"
	read -r <&"${RINGER[0]}"
}

listen() {
	rm -f listener.log
	ntap --format json "$@" jobs.ntp >result.json 2>listener.log &
	listener=$!
	eventually grep -qs 'ntap: profiling\|error' listener.log
}

stop_listening() {
	kill -TERM "$listener" 2>/dev/null || true
	wait "$listener" || fail "$(<listener.log)"
}

expect_told() {
	grep -qF -- "$1" listener.log || fail "$(<listener.log)"
}

# The ring holds two thirds of the jobs, and its end cuts a record in two.
test_every_record_is_timed_by_its_ticks() {
	write_script '@ring_warning("It has no status.")'
	start_ringer 1999
	work 5 0
	listen -x "$ringer"
	for _ in 1 2 3 4; do
		work 250 500
		sleep 0.1
	done
	stop_listening
	expect_told "jobs: by the rings of $PWD/$trace (process $ringer), with no breakpoint"
	expect_json 'invariants, (.profiles[0] | ([.started, .completed] | equals([1000, 1000])),
		(.groups[] | (.by | equals({kind: "chores", core: 3, size: 4096})), (.total.min_ns | within(499000; 503000)))),
		(.losses | map(.message) | equals(["Process '"$ringer"': It has no status."]))' result.json
}

# A reader that took no notice of the gap would end the first job with the record of a later one.
test_overwritten_records_are_counted_and_join_no_flights() {
	write_script
	start_ringer 64
	listen -x "$ringer"
	work 1 -1
	sleep 0.2
	kill -STOP "$listener"
	eventually eval '[[ $(cut -d" " -f3 "/proc/$listener"/task/*/stat | sort -u) == T ]]'
	sleep 1
	work 1001 0
	work 1 -1
	kill -CONT "$listener"
	sleep 0.2
	work 1 0
	stop_listening
	expect_json 'invariants, (.losses[] | [.kind, .count] | equals(["overwritten_entries", 3005 - 48])),
		(.profiles[0] | ([.completed, .incomplete, .in_flight] | equals([16, 2, 0])),
			(.groups[0].total.max_ns | within(0; 500000000)))' result.json
}

test_stuck_flight_is_shown_until_its_process_ends() {
	write_script
	start_ringer 1000
	listen --interval 1s
	work 1 -1
	eventually eval 'jq -es "any(.[].profiles[].stuck[]; .stage == \"work\")" result.json >/dev/null 2>&1'
	kill "$ringer"
	eventually eval 'jq -es "any(.[].profiles[]; .incomplete == 1)" result.json >/dev/null 2>&1'
	stop_listening
	expect_jsonl '.[-1].profiles[0].in_flight | equals(0)' result.json
}

# expect_way KIND OPTION...
expect_way() {
	listen "${@:2}"
	work 10 0
	stop_listening
	expect_json "[.profiles[0] | .started, (.groups[] | .by.kind, .total.count)] | equals([10, \"$1\", 10])" result.json
}

test_each_program_is_traced_in_one_way() {
	write_script '@ring_remark("it is cheap")'
	start_ringer 1000
	expect_way chores -x "$ringer"
	expect_told "process $ringer: it is cheap"
	run ntap probe -x "$ringer" --format json jobs.ntp
	expect_json '[.. | .how? // empty] | equals(["ring", "ring"])'
	expect_way call -x "$ringer" --attach uprobe
	expect_told "jobs: by uprobes on the functions of $PWD/mine; a flight meets 2 of them"

	sed -i 's/@ring_remark.*/@ring_yields()/' jobs.ntp
	expect_way call -x "$ringer"
	expect_way chores -x "$ringer" --attach ring

	sed -i '/@ring_yields\|@ring_record("end"/d' jobs.ntp
	expect_way call -x "$ringer"
}

test_process_with_no_ring_brings_breakpoints_to_its_file() {
	write_script
	sed -i 's/"begin_job")\./"'"only_here_$BASHPID"'")./' jobs.ntp
	objcopy --add-symbol "only_here_$BASHPID=.text:0,global,function" mine
	start_ringer 1000
	mkfifo idle
	./mine other.file 100 <>idle >other.out &
	local other=$!
	eventually test -s other.out
	expect_way call
	kill "$other"
}

# The process is no longer new by the time that it has a ring.
test_ring_of_a_command_is_read_from_its_start() {
	write_script
	strip mine
	run ntap --format json --attach ring jobs.ntp \
		-c "(echo 100 0; sleep 5; echo 50 0) | (sleep 3.5; exec ./mine $trace 1000)"
	expect_status 0
	expect_json '.profiles[0] | [.started, .completed] | equals([150, 150])'
}

test_file_that_is_cut_short_or_wrongly_described_is_survived() {
	write_script
	strip mine
	start_ringer 1000
	listen -x "$ringer"
	work 10 0
	sleep 0.2
	truncate -s 20 "$trace"
	sleep 1.5
	stop_listening
	expect_json '(.profiles[0].completed | equals(10)), (.losses[0].message | test("stopped writing"))' result.json
	run ntap -x "$ringer" jobs.ntp
	expect_status 1
	expect_stderr_has "process $ringer: $PWD/$trace cannot be read: a ring lies beyond its end"
}

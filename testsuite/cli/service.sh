# shellcheck shell=bash disable=SC2016 # A $ in single quotes is jq's.
# A run that is left on picks up programs that start later. The lab has modules, and systemd.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

# prepare: builds the programs `early` and `late`, with marks that no other test's program has, and
# a script with a pipeline for each.
prepare() {
	local name
	needs root uprobes
	needs_programs curl promtool
	for name in late early; do
		cc -O1 -DPROVIDER="${name}_$$" -o $name "$NTAP_SRCDIR/testsuite/programs/counter.c"
		cat <<-SCRIPT
			pipeline $name (id) {
				field status
				start running.provider("${name}_$$").mark("taken") { id = \$arg1 }
				stage serving until running.provider("${name}_$$").mark("served") {
					id = \$arg1; status = \$arg2
				}
				fail if status by status
			}
			profile $name?
		SCRIPT
	done >script.ntp
	ntap -p4 --keep-fields -m script script.ntp >/dev/null
}

await() {
	eventually grep -q "$1" log || fail "it never said '$1': $(<log)"
}

# start ARGUMENT...: sets $runner and $page.
start() {
	ntaprun "$@" --listen 0 script.nto >out 2>log &
	runner=$!
	await 'serving http'
	page=$(grep -o 'http://[^ ]*metrics' log)
}

stop() {
	kill "$runner"
	run wait "$runner"
	cp log stderr
	expect_status 0
}

# open_counter PROGRAM DESCRIPTOR: it serves nothing but the orders that are written there.
open_counter() {
	eval "exec $2> >(exec ./$1 1000000)"
}

scrape() {
	curl --noproxy '*' -fsS "$page" >scraped
}

serves() {
	scrape && grep -qxF -- "$1" scraped
}

expect_served() {
	eventually serves "$1" || fail "never served: $1"$'\n'"$(grep "^${1%%\{*}" scraped)"
}

of_early='pipeline="early",profile="1"'

test_it_waits_and_its_counters_go_on_across_each_pick_up() {
	prepare
	start --format json
	await 'waiting: .*no running program has marks'
	expect_served 'ntap_restarts_total{} 0'
	promtool check metrics <scraped
	grep ^ntap_start_time scraped >began

	open_counter early 4
	await 'profiling early'
	printf '%s\n' 'rush 98' burn >&4
	expect_served "ntap_flights_completed_total{$of_early} 100"

	# Nobody scrapes these before the probes are replaced.
	printf '%s\n' 'rush 8' burn >&4
	open_counter late 5
	await 'profiling late and early'
	echo burn >&4
	echo 'rush 4' >&5
	expect_served 'ntap_flight_duration_seconds_count{pipeline="late",profile="1"} 5'
	expect_served "ntap_flights_completed_total{$of_early} 111"
	expect_served "ntap_flight_duration_seconds_count{$of_early} 111"
	expect_served "ntap_flights_failed_total{$of_early} 3"
	expect_served 'ntap_restarts_total{} 1'
	expect_served "$(<began)"
	promtool check metrics <scraped
	stop
	expect_stderr_has "picking up $PWD/early"
	expect_stderr_has "picking up $PWD/late"
	expect_jsonl 'map([.profiles[].completed]) | equals([[110], [5, 1]])' out
}

test_incident_is_saved_whole_before_a_pick_up() {
	prepare
	open_counter early 4
	start record --when failed -o saved
	open_counter late 5
	for _ in {1..4}; do
		echo burn >&4
		sleep 0.7
	done
	until grep -q 'recording late and early' log; do
		scrape || fail "the port was not served: $(<log)"
	done
	echo burn >&5
	expect_served 'ntap_incidents_total{} 2'
	stop
	[[ $(grep -oE ': (incident|saved|picking)' log | tr -d '\n') == ': incident: saved: picking: incident: saved' ]] ||
		fail "$(<log)"
	local files=(saved/*.ntr)
	run ntap report --format json "${files[0]}"
	expect_json '(.profiles | map([.pipeline, .completed]) | equals([["early", 4]])), .duration_ns > 4e9'
}

test_signal_to_save_counts_when_it_comes_with_the_one_to_stop() {
	prepare
	open_counter early 4
	start record --when failed -o saved
	kill -STOP "$runner"
	kill -USR1 "$runner"
	kill "$runner"
	kill -CONT "$runner"
	wait "$runner"
	await ': saved '
}

test_only_a_new_file_is_picked_up() {
	needs long
	prepare
	open_counter early 4
	start
	exec 4>&-
	open_counter early 4
	sleep 5
	echo burn >&4
	expect_served "ntap_flights_completed_total{$of_early} 1"
	expect_served 'ntap_restarts_total{} 0'

	exec 4>&-
	cp early upgraded
	mv upgraded early
	open_counter early 4
	expect_served 'ntap_restarts_total{} 1'
	echo burn >&4
	expect_served "ntap_flights_completed_total{$of_early} 2"
	stop
}

test_wait_hides_no_mistake_and_can_be_ended() {
	prepare
	run ntaprun record --when 'totl > 1s' -o saved script.nto
	expect_stderr_has "there is no field or stage 'totl'"
	run ntaprun record --when failed -o script.ntp script.nto
	expect_stderr_has 'script.ntp is not a folder'
	run ntaprun record --when failed -o saved -c true script.nto
	expect_status 1
	run ntaprun --listen 0 -T 60 script.nto
	expect_status 1
	expect_stderr_lacks waiting
	run ntaprun record --when failed -o saved -T 1 script.nto
	expect_status 1
	expect_stderr_has 'waiting: '

	start record --when failed -o saved
	kill -USR1 "$runner"
	await 'there is nothing to save'
	stop
}

# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# record, probe and version. What is in a file is tested by unit/recording_test.

oven_script=$NTAP_SRCDIR/testsuite/samples/oven.ntp

# record_oven OVEN_OPTIONS [OPTION...]
record_oven() {
	needs root uprobes
	run ntap record "$oven_script" -c "./oven $1" -o run.ntr "${@:2}"
}

flights_in() {
	ntap dump "$1" 2>/dev/null | tail -n +2 | wc -l
}

test_every_flight_is_recorded_and_counted() {
	record_oven '--orders 20000 --at-once 8 --unbaked 3'
	expect_status 0
	expect_stdout
	expect_stderr_has 'oven: kept 19,997 of 19,997 flights'
	expect_stderr_lacks $'\e'
	(($(flights_in run.ntr) == 19997 && $(stat -c %s run.ntr) < 19997 * 32)) || fail "$(ls -l)"
	run unprivileged ntaprun report --format json run.ntr
	expect_json '.profiles[0] | [.started, .completed, .in_flight] == [20000, 19997, 3]'
	expect_json '[.profiles[0].groups[] | .by.size, .total.count] == [512, 9999, 4096, 9998]'
}

test_sample_keeps_a_share_and_counts_all() {
	record_oven '--orders 8000' --sample 8 --slower-than 30s
	expect_stderr_has 'of 8,000 flights (1 in 8); 0 took 30.0 s or more'
	local kept
	kept=$(flights_in run.ntr)
	((kept > 850 && kept < 1150)) || fail "$kept were kept"
}

test_slow_flights_are_kept_whatever_the_sample() {
	record_oven '--orders 20 --bake-us 2000' --sample 1000000 --slower-than 1500us
	expect_stderr_has 'kept 20 of 20 flights (1 in 1000000); 20 took 1.50 ms or more'
}

test_ntaprun_records_and_the_script_prints() {
	needs root uprobes
	cat "$oven_script" - >script.ntp <<<'probe pipeline("oven").done { println(id) }'
	ntap -p4 --keep-fields -m whole script.ntp
	ntap -p4 -m lean script.ntp
	run ntaprun record whole.nto -c './oven --orders 2' -o whole.ntr
	expect_stdout 0 1
	expect_stderr_lacks --keep-fields
	run ntaprun dump whole.ntr
	expect_stdout_has cook
	run ntaprun record lean.nto -c './oven --orders 2' -o lean.ntr
	expect_status 0
	expect_stderr_has 'compile it with --keep-fields'
}

test_losses_are_summed_over_the_whole_run() {
	needs root uprobes
	cat "$oven_script" - >script.ntp <<<'probe process("./oven").function("baked") { println(user_long(8)) }'
	run ntap record script.ntp -c './oven --orders 20 --bake-us 50000' -o run.ntr
	expect_stderr_has 'Memory could not be read 20 times'
	run ntap report run.ntr
	expect_stdout_has 'Memory could not be read 20 times'
}

test_existing_file_is_overwritten_only_with_force() {
	echo precious >run.ntr
	record_oven ''
	expect_status 1
	expect_stderr_has 'run.ntr already exists'
	run ntap record -e 'probe begin { }' -o run.ntr --force
	expect_stderr_has 'the script has no profile'
	[[ $(<run.ntr) == precious ]] || fail "it was overwritten"
	record_oven '' --force
	expect_status 0
	(($(flights_in run.ntr) == 10)) || fail "it was not overwritten"
}

# expect_no_start CAUSE COMMAND...
expect_no_start() {
	run "${@:2}" -o run.ntr
	expect_status 1
	expect_stderr_has "$1"
	[[ ! -e run.ntr ]] || fail "it left a file"
}

test_run_that_cannot_start_leaves_no_file() {
	needs root uprobes
	cat "$oven_script" - >refuses.ntp <<<'probe begin { error("not today") }'
	expect_no_start 'not today' ntap record refuses.ntp
	expect_no_start 'no permission to trace' unprivileged ntap record "$oven_script"
	expect_no_start 'status 127' ntap record "$oven_script" -c ./no-such-program
}

test_wrong_options_are_refused() {
	local case
	echo 'probe begin { exit() }' >begin.ntp
	for case in 'record:needs a file to write' 'record -o r --slower-than 5:such as 20ms' \
		'record -o r --interval 1:takes no --interval' 'record -o r -p4:takes no -p' \
		'begin.ntp --slower-than 1s:an option of' 'probe begin.ntp --format csv:text or json'; do
		# shellcheck disable=SC2086 # It is several words.
		run ntap ${case%%:*}
		expect_status 2
		expect_stderr_has "${case#*:}"
	done
	run ntap record -o none/run.ntr
	expect_stderr_has 'cannot write none/run.ntr: No such file or directory'
}

# The script prints as each flight ends, so its output tells how many there were a second earlier.
test_kill_9_loses_under_a_second() {
	needs root uprobes
	cat "$oven_script" - >script.ntp <<<'probe pipeline("oven").done { println(id) }'
	./oven --orders 30000 --bake-us 1000 &
	local oven=$! recorder ended
	ntap record script.ntp -x $oven -o run.ntr >ended &
	recorder=$!
	until (($(wc -l <ended) > 500)); do kill -0 $recorder; sleep 0.1; done
	ended=$(wc -l <ended)
	sleep 1
	kill -9 $recorder $oven
	wait 2>/dev/null
	(($(flights_in run.ntr) >= ended)) || fail "$(flights_in run.ntr) of $ended are there"
	run ntap report --format json run.ntr
	expect_json ".profiles[0].completed >= $ended"
	expect_stdout_has 'its recorder was killed'
}

test_full_disk_ends_the_run_and_leaves_what_fitted() {
	needs root uprobes
	ntap -p4 --keep-fields -m oven "$oven_script"
	run prlimit --fsize=8000 ntaprun record oven.nto -c './oven --orders 100000 --bake-us 1000' -o run.ntr
	expect_status 1
	expect_stderr_has 'cannot write run.ntr: File too large'
	local kept
	kept=$(sed -nE 's/,//g; s/.*the ([0-9]+) flights written until then can be read.*/\1/p' stderr)
	((kept > 0 && $(flights_in run.ntr) == kept)) || fail "$(flights_in run.ntr) can be read"
	run ntaprun record oven.nto -c ./oven -o /dev/full
	expect_stderr_has 'cannot write /dev/full: No space left on device'
}

test_progress_is_shown_on_a_terminal() {
	needs root uprobes
	cp "$oven_script" .
	TERM=xterm run script -qec "ntap record oven.ntp -c './oven --linger-ms 1200' -o run.ntr" /dev/null
	expect_stdout_has '10 of 10 kept  0 lost'
	expect_stdout_has $'\r\e[Kntap: oven: kept 10 of 10'
}

test_probe_tells_which_alternative_is_used_and_what_is_missing() {
	needs btf
	local script='probe kernel.function("no_such")!, kernel.trace("sched_switch")!, kernel.trace("sched_wakeup") { }'
	run unprivileged ntap probe -e "$script" --format json
	expect_json '.units[0] | .runs and [.hooks[0].sites[] | .state, .how] ==
		["missing", null, "used", "tracepoint", "spare", "tracepoint"]'
	run unprivileged ntap probe -e "$script"
	expect_stdout_has 'tracepoint  vmlinux:sched_wakeup (not used)'
}

test_probe_names_unloaded_modules_and_what_is_lost() {
	needs btf
	! grep -qw nvme_tcp_queue_rq /proc/kallsyms || skip "this kernel has NVMe/TCP"
	run unprivileged ntap probe
	expect_status 0
	expect_stdout_has 'nvme_tcp_host cannot run: module'
	expect_stdout_has 'without it, some time of stage fabric'
}

test_probe_of_a_bundle_notices_another_build() {
	ntap -p4 -m oven "$oven_script"
	run ntaprun probe oven.nto --format json
	expect_json '.units[0] | .runs and [.hooks[].sites[].how] == ["uprobe", "uprobe", "uprobe"]'
	cp -L oven program
	ntap -p4 -m orders -e 'probe process("./program").function("order") { }'
	cp -L oven_O0 program
	run ntaprun probe orders.nto --format json
	expect_json '.units[0] | (.runs | not) and (.cause | contains("another build"))'
}

test_version_names_the_commit() {
	local program
	touch version
	for program in ntap ntaprun; do
		run $program version
		expect_stdout_has "$program 0."
		expect_stdout_has "(commit $(grep -oE '[0-9a-f]{40}|unknown' "$NTAP_BUILDDIR/commit.h")"
	done
}

test_commit_is_found_in_a_checkout_and_in_its_archive() {
	command -v git >/dev/null || skip "git is missing"
	local find_commit=$NTAP_SRCDIR/runtime/find_commit commit
	git init -q clone
	cp "$NTAP_SRCDIR/.gitattributes" clone
	echo '$Format:%H$' >clone/.commit
	git -C clone add .
	git -C clone -c user.name=a -c user.email=a@example.org commit -qm first
	commit=$(git -C clone rev-parse HEAD)
	git -C clone archive --prefix=archive/ HEAD | tar -x
	echo >>clone/.gitattributes
	run sh -c 'for folder in archive clone .; do "$0" $folder; done' "$find_commit"
	expect_stdout "$commit" "$commit-modified" unknown
}

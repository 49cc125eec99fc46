# shellcheck shell=bash
# How a run begins and ends: -c, -x, -T and signals.

count='global n probe process("./oven").function("order") { n++ } probe end { println(n) }'

wait_for_text() {
	for _ in {1..600}; do
		! grep -q "$1" "$2" || return 0
		sleep 0.05
	done
	fail "$2 never had: $1"
}

# Sets $stranger to an oven that ntap has not started.
start_stranger() {
	./oven --orders 100000 --mix-us 1000 &
	stranger=$!
	trap 'kill "$stranger"' EXIT
}

test_command_is_the_target() {
	run ntap -c "sh -c 'echo \$\$ >pid'" -e 'probe end { println(target()) }'
	expect_status 0
	[[ -s pid && -s stdout ]] || fail "the command did not run"
	run ntap -c 'readlink /proc/self' -e 'probe end { println(target()) }'
	[[ $(sort -u stdout | wc -l) == 1 && $(wc -l <stdout) == 2 ]] || fail "target() is another process"
}

test_failing_command_fails_the_run_after_its_end_probes() {
	run ntap -c 'exit 3' -e 'probe end { println("end") }'
	expect_status 1
	expect_stdout end
	expect_stderr_has 'the command exited with status 3'
}

test_command_does_not_start_if_the_script_cannot() {
	run ntap -c 'touch started' -e 'probe begin { error("no") }'
	expect_status 1
	[[ ! -e started ]] || fail "the command ran"
}

test_time_limit_ends_the_command_and_its_children() {
	# shellcheck disable=SC2016 # The command's shell expands it.
	run ntap -T 0.5 -c 'sleep 100 & echo $! >pid; wait' -e 'probe end { println("end") }'
	expect_status 0
	expect_stdout end
	sleep 0.2
	! grep -qs '^State:.[RS]' "/proc/$(<pid)/status" || fail "the child still runs"
}

test_signals_run_the_end_probes() {
	local signal
	for signal in INT TERM; do
		env --default-signal=INT ntap -e 'probe begin { println("up") } probe end { println("down") }' >"$signal" &
		wait_for_text up "$signal"
		kill "-$signal" $!
		wait $!
		[[ $(<"$signal") == $'up\ndown' ]] || fail "after SIG$signal: $(<"$signal")"
	done
}

test_command_is_told_from_strangers() {
	needs root uprobes btf
	start_stranger
	run ntap -c 'sleep 0.2; (./oven --orders 7 &); sleep 0.5' -e "$count"
	expect_stdout 7
}

test_command_is_told_from_strangers_in_a_pid_namespace() {
	needs root uprobes btf
	start_stranger
	run unshare --pid --fork --mount-proc ntap -c 'sleep 0.2; ./oven --orders 7; true' -e "$count"
	expect_stdout 7
}

test_only_the_named_process_is_probed() {
	needs root uprobes
	start_stranger
	./oven --orders 40 --threads 2 --mix-us 100000 &
	run ntap -x $! -e 'global own, others
		probe process("./oven").function("mixed") { if (pid() == target()) own++ else others++ }
		probe end { println(own > 0, others) }'
	expect_status 0
	expect_stdout 10
}

test_process_that_is_not_there() {
	run ntap -x 2147483647 -e 'probe begin { }'
	expect_status 1
	expect_stderr_has 'there is no process 2147483647'
}

test_command_output_stays_out_of_json() {
	needs root uprobes btf
	run ntap --format json -c 'echo noise; ./oven' -e 'pipeline p (id) {
		start process("./oven").function("order") { id = 1 }
		stage s until process("./oven").function("baked") { id = 1 } } profile p'
	expect_json '.profiles[0].completed | equals(10)'
	expect_stderr_has noise
}

# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's, or meant to stay text.
# ntap --remote, against real sshds on this machine. Only copies of the oven are probed.

# shellcheck source=testsuite/lib/sshd.sh
source "$NTAP_SRCDIR/testsuite/lib/sshd.sh"
# shellcheck source=testsuite/lib/stalls.sh
source "$NTAP_SRCDIR/testsuite/lib/stalls.sh"

: "${case_folder:?}"
hello='probe oneshot { println("hello") }'

# far_machine [SHELL_COMMAND]: starts `far`, and leaves oven.ntp, which probes $oven.
far_machine() {
	needs root btf
	needs_sshd
	start_machine far "$@"
	oven=$PWD/own_oven
	cp oven "$oven"
	sed "s|\./oven|$oven|" "$NTAP_SRCDIR/testsuite/samples/oven.ntp" >oven.ntp
}

eventually() {
	for _ in {1..1200}; do
		"$@" && return
		sleep 0.05
	done
	fail "this never held: $*"
}

expect_tidy() {
	is_tidy "${1-far}" || fail "left there: $(find "${1-far}" -path '*/ntap-*')"
}

# start_baking NTAP_ARGUMENT...: in a process group, as under a terminal. It returns when ten orders are
# done, and the command is waiting.
start_baking() {
	printf '#!/bin/sh\n%q\necho $$ >%q\nexec /bin/sleep 170\n' "$oven" "$PWD/baked" >bake
	chmod +x bake
	rm -f baked
	env --default-signal=INT setsid ntap "$@" --remote far oven.ntp -c "$PWD/bake" >stdout 2>stderr &
	ntap_pid=$!
	eventually test -s baked
}

finish_baking() {
	mv stdout stderr "$case_folder"
	run wait "$ntap_pid"
	mv "$case_folder"/std{out,err} .
}

command_is_gone() {
	! kill -0 "$(<baked)" 2>/dev/null
}

# Ends what the test's sshd started for its one connection.
drop_connection() {
	kill -KILL "$(<"/proc/$sshd_pid/task/$sshd_pid/children")"
}

test_round_takes_one_login_and_leaves_nothing() {
	needs uprobes
	far_machine
	TMPDIR=$(mktemp -d)
	export TMPDIR
	run ntap --remote far oven.ntp --format json --max-groups=4 -c "$oven --orders 30 --bake-us 3000"
	rmdir "$TMPDIR" || fail "something is left here"
	expect_status 0
	expect_json 'invariants, (.profiles[0] | (.completed | equals(30)),
		(.groups[] | stage("bake").min_ns | within(3000000; infinite)))'
	expect_stderr_has "$oven was read here; far must have the same build at that path"
	expect_stderr_has 'ntap: far: profiling oven'
	[[ $(grep -c Accepted far/log) == 1 ]] || fail "not one login: $(<far/log)"
	expect_tidy
}

test_report_is_one_screen_unless_it_is_asked_for_in_full() {
	needs uprobes
	far_machine
	run ntap --remote far oven.ntp -c "$oven"
	expect_stdout_has '--full adds the histograms'
	run ntap --remote far oven.ntp --full -c "$oven"
	expect_stdout_has 'Too few flights for a tail'
}

test_text_stays_text_and_o_is_a_local_file() {
	local text=$'it\'s "$(echo x)" `echo y` \\ * ; \n-z'
	far_machine
	echo 'a longer result of an earlier run, which must not show through the new one at all' >out
	run ntap --remote admin@far -G "word=$text" -o out -c 'echo from the command' \
		-e 'global word = "" probe end { printf("%s|%s|%s|", word, @1, @2) }' -- "$text" ''
	expect_status 0
	expect_stdout
	expect_stderr_has 'from the command'
	[[ $(<out) == "$text|$text||" ]] || fail "out holds: $(<out)"
}

test_failures_keep_their_status_and_spare_earlier_results() {
	far_machine
	echo earlier >out
	run ntap --remote far -e "$hello" -G absent=1 -o out
	expect_status 2
	expect_stderr_has 'ntap: far: error: '
	expect_stderr_has "no global 'absent'"
	[[ $(<out) == earlier ]] || fail "out was emptied"
	run ntap --remote far -e 'probe end { println("ended") }' -c 'sh -c "exit 3"'
	expect_status 1
	expect_stdout ended
	expect_stderr_has 'the command exited with status 3'
	run ntap --remote far -e 'probe process("/no/such").function("f") {}' -o new
	expect_status 1
	expect_stderr_has 'programs are still read here'
	[[ ! -e new ]] || fail "an empty file is left"
	expect_tidy
}

test_ctrl_c_prints_the_report() {
	needs uprobes
	far_machine
	start_baking --format json
	kill -INT -- "-$ntap_pid"
	finish_baking
	expect_status 0
	expect_json '.profiles[0].completed | equals(10)'
	command_is_gone || fail "the command is still running"
	expect_tidy
}

test_far_end_tidies_up_when_ntap_is_killed() {
	needs uprobes
	far_machine
	TMPDIR=$case_folder start_baking
	kill -KILL "$ntap_pid"
	eventually command_is_gone
	eventually is_tidy far
}

test_recording_stays_there_when_the_connection_drops() {
	needs uprobes
	far_machine
	start_baking record -o run.ntr
	drop_connection
	finish_baking
	expect_status 1
	expect_stderr_has 'the connection to far was lost'
	[[ ! -e run.ntr ]] || fail "an empty recording is left here"
	eventually command_is_gone
	kept=far$(sed -n 's|.*is still on far, as /run||p' stderr)
	eventually test ! -e "${kept%/*}/ntaprun"
	run ntap report --format json "$kept"
	expect_json '.profiles[0].completed | equals(10)'
}

test_far_recording_goes_to_standard_output() {
	needs uprobes
	far_machine
	ntap record --remote far oven.ntp -c "echo from the command; $oven --orders 7" -o - 2>messages | cat >run.ntr
	grep -qx 'from the command' messages || fail "$(<messages)"
	run ntap report --format json run.ntr
	expect_json '.profiles[0].completed | equals(7)'
	expect_stderr_lacks partial
	run ntap --remote far -e "$hello" -o -
	expect_stdout hello
	expect_tidy
}

test_recording_is_neither_overwritten_nor_lost() {
	needs uprobes
	far_machine
	echo earlier >run.ntr
	run ntap record --remote far oven.ntp -c "$oven" -o run.ntr
	expect_status 1
	expect_stderr_has 'run.ntr already exists'
	! grep -q Accepted far/log || fail "it logged in for nothing"
	run ntap record --remote far oven.ntp -c "$oven" -o run.ntr --force
	expect_status 0
	expect_stderr_has "wrote run.ntr; next, 'ntap report run.ntr'"
	expect_stderr_lacks /run/tmp
	expect_tidy
	run ntap report --format json run.ntr
	expect_json '.profiles[0].completed | equals(10)'
	run ntap record --remote far oven.ntp -c "$oven" -o /dev/full
	expect_status 1
	expect_stderr_has 'cannot write /dev/full: No space left'
	[[ -s $(echo far/tmp/ntap-*/run.ntr) ]] || fail "the recording is gone from both machines"
}

# The second machine is slow to start its runner, and must still see the first order.
test_command_waits_until_both_ends_are_armed() {
	local name
	needs uprobes
	far_machine
	start_machine slow
	mv client/runners/*/ntaprun far/bin
	printf '#!/bin/sh\n/bin/sleep 1\nexec %q "$@"\n' "$PWD/far/bin/ntaprun" >slow/bin/ntaprun
	chmod +x slow/bin/ntaprun
	run ntap record --remote far --remote admin@slow oven.ntp -c "$oven --orders 25" -o run.ntr
	expect_status 0
	for name in far slow; do
		run ntap report --format json "run-$name.ntr"
		expect_json '.profiles[0].completed | equals(25)'
		expect_tidy $name
	done
}

has_saved() {
	[[ $(grep -c ': saved incidents/' log) == "$1" ]]
}

# Only the guest knows the dish, so only its machine is set off, by the order that takes 100 ms.
test_incident_at_one_end_is_saved_by_both() {
	needs uprobes
	far_machine
	start_machine near
	cc -g -O0 -o diner "$NTAP_SRCDIR/testsuite/programs/diner.c"
	sed "s|\./diner|$PWD/diner|" "$NTAP_SRCDIR"/testsuite/samples/{guest,kitchen}.ntp >both.ntp
	sed -i 's/^profile guest.*/& if exists/; s/^profile kitchen/& if !exists/' both.ntp
	echo 'global exists  probe begin { exists = file_exists("/run/is_guest") }' >>both.ntp
	touch far/is_guest
	ntap record --remote far --remote near --when 'waiting > 90ms' -o incidents both.ntp 2>log &
	ntap_pid=$!
	eventually grep -q 'far: recording' log
	./diner 100 1000
	eventually has_saved 2
	run ntap report --format json --where 'order == 7' incidents/ntap-far-*.ntr incidents/ntap-near-*.ntr
	expect_json '.profiles[0] | .join.matched == 100, (.groups[0] | stage("cooking").min_ns > 100e6)'

	kill -USR1 "$ntap_pid"
	eventually has_saved 4
	kill "$ntap_pid"
	wait "$ntap_pid"
	has_saved 4
	expect_tidy far
	expect_tidy near
}

test_other_folders_are_tried_and_login_noise_is_dropped() {
	far_machine 'mount -t tmpfs -o noexec none /run/tmp; mount -t tmpfs -o ro none /dev/shm
		echo "ForceCommand echo Welcome; eval \"\$SSH_ORIGINAL_COMMAND\"" >>/run/config
		mount --bind -o ro /tmp /tmp'
	run ntap --remote far -e 'probe end { println("hello") }' -c 'echo /run/ntap-*/script.nto >&2'
	expect_status 0
	expect_stdout hello
	grep -q '/run/ntap-[0-9a-f]*/script.nto' stderr || fail "the bundle was not in /run"
	expect_tidy
}

test_missing_runner_and_missing_root_are_explained() {
	needs uprobes
	far_machine
	run ntap --remote visitor@far -e "$hello"
	expect_stdout hello
	run ntap --remote visitor@far oven.ntp
	expect_status 1
	expect_stderr_has 'visitor@far: cannot become root, which tracing takes'
	expect_stderr_has 'let this user run sudo with no password'
	rm -r client/runners
	run ntap --remote far -e "$hello"
	expect_status 1
	expect_stderr_has "'./dev runner $(uname -m | sed s/aarch64/arm64/)' builds one"
	expect_tidy
	run ntap --remote nobody@far -e "$hello"
	expect_status 1
	expect_stderr_has 'nobody@far did not run a POSIX shell'
	run ntap --remote stranger@far -e "$hello"
	expect_status 1
	expect_stderr_has 'ssh cannot log in to stranger@far'
}

test_far_kernel_and_process_are_what_is_compiled_for() {
	needs uprobes
	far_machine 'echo 1.2.3-far >/run/release; mount --bind /run/release /proc/sys/kernel/osrelease'
	"$oven" --linger-ms 170000 &
	run ntap --remote far -p2 -x $! -e '%( kernel_vr == "1.2.3-far" %? probe process.function("baked") { println($id) } %)'
	expect_status 0
	expect_stdout_has "$oven"
	run ntap probe --remote far oven.ntp
	expect_status 0
	expect_stdout_has baked
	run ntap --remote far -L 'struct list_head'
	expect_stdout_has next
}

# The machine only claims to be of the other kind, and its runner only describes the bundle.
test_other_architecture_gets_its_own_bundle_and_runner() {
	local other=arm64 claim=aarch64
	[[ $(uname -m) == x86_64 ]] || other=x86_64 claim=x86_64
	far_machine 'echo "ForceCommand . /run/login" >>/run/config'
	echo 'eval "$(echo "$SSH_ORIGINAL_COMMAND" | /bin/sed "s/uname -m/cat \/run\/kind/")"' >far/login
	echo $claim >far/kind
	mkdir client/runners/$other
	printf '#!/bin/sh\nexec %q --info "$@"\n' "$NTAP_BUILDDIR/ntaprun" >client/runners/$other/ntaprun
	run ntap --remote far -e "$hello"
	expect_status 0
	expect_stdout_has $other
	echo riscv64 >far/kind
	run ntap --remote far -e "$hello"
	expect_status 1
	expect_stderr_has "far is a machine of type 'riscv64'"
	expect_tidy
}

test_wrong_command_lines_start_no_ssh() {
	local host
	printf '#!/bin/sh\ntouch started\n' >"$case_folder/bin/ssh"
	chmod +x "$case_folder/bin/ssh"
	for host in -v user@-v '' 'two words' 'a;b'; do
		run ntap --remote "$host" -e "$hello"
		expect_status 2
		expect_stderr_has "--remote takes [USER@]HOST, not '$host'"
	done
	run ntap --remote a --remote b -e "$hello"
	expect_status 2
	expect_stderr_has "only 'ntap record' takes more than one --remote"
	run ntap record --remote a
	expect_status 2
	expect_stderr_has 'record needs a file to write'
	run ntap record --remote a --remote b -o -
	expect_status 2
	expect_stderr_has '-o - has room for one recording'
	run ntap --remote a -e "$hello" --force
	expect_status 2
	run ntap record --remote one@a --remote two@a -o run.ntr
	expect_status 2
	expect_stderr_has 'would both be recorded in run-a.ntr'
	[[ ! -e started && ! -e run-a.ntr ]] || fail "ssh was started, or a file is left"
}

test_stalled_reader_does_not_hold_a_far_run() {
	far_machine
	stalled_pipe
	TMPDIR=$PWD/client/tmp ntap --remote far -e "$flood" >pipe 2>messages &
	eventually is_blocked_writing $!
	kill -TERM $!
	expect_exit $! 1
	TMPDIR=$PWD/client/tmp gather_unread
	expect_whole_flood whole

	TMPDIR=$PWD/client/tmp ntap --remote far -e "$flood" -T 1 -o pipe 2>messages &
	eventually is_blocked_writing $!
	expect_exit $! 1
	TMPDIR=$PWD/client/tmp gather_unread
	expect_whole_flood whole
	expect_tidy
}

# A stopped ntap stands for a slow link: the runner cannot write for longer than a local one waits.
test_far_run_outwaits_a_slow_link() {
	far_machine
	ntap --remote far -e "$flood" -T 1 >whole 2>messages &
	eventually test -s whole
	kill -STOP $!
	sleep 3.5
	kill -CONT $!
	expect_exit $! 0
	expect_whole_flood whole
	expect_tidy
}

test_frozen_terminal_does_not_hold_a_far_top() {
	needs uprobes
	far_machine
	export TMPDIR=$PWD/client/tmp
	freeze_top "ntap top --remote far oven.ntp --interval 0.1 -c '$oven --orders 10 --linger-ms 170000'"
	sleep 0.3
	kill -TERM "$top_pid"
	expect_end "$top_pid"
	expect_frozen_top_failed
	eventually is_tidy far
}

test_far_results_spare_a_recording_and_the_script() {
	local file
	far_machine
	cp "$NTAP_SRCDIR/testsuite/samples/format1-oven.ntr" run.ntr
	for file in run.ntr oven.ntp; do
		cp $file original
		run ntap --remote far oven.ntp -c "$oven" -o $file
		expect_stderr_has 'which -o would overwrite'
		cmp $file original
	done
	! grep -q Accepted far/log || fail "it logged in for nothing"
}

test_btf_names_the_types_on_the_far_machine() {
	far_machine
	static_runner "$(uname -m | sed s/aarch64/arm64/)"
	run ntap --remote far --btf /sys/kernel/btf/vmlinux -e 'probe oneshot { println(task_execname(task_current())) }'
	expect_status 0
	expect_stdout ntaprun
	expect_stderr_lacks 'another build'
	run ntap --remote far --btf /no/such -e "$hello"
	expect_status 1
	expect_stderr_has '--btf names a path there, and /no/such is none'
}

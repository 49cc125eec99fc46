# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ is for ntap, or for the shell in the terminal.
# ntap top, in a tmux of each test's own.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

# The known times are long past, so no flight may time out.
top='ntaprun top known.nto --interval 0.1 --timeout 300000000'
few_orders='./oven --orders 100 --linger-ms 170000'
steady_orders='./oven --orders 100000 --bake-us 2000'

terminal() {
	tmux -u -f /dev/null -S tmux.socket "$@"
}

# open_terminal COMMAND: types it at an 80x24 terminal's shell.
open_terminal() {
	needs_programs tmux pgrep
	trap 'terminal kill-server' EXIT
	terminal new-session -d -x 80 -y 24 'PS1=ready: exec sh -i' \; set status off
	press 'stty -g >modes; '"$1" Enter
}

press() {
	terminal send-keys "$@"
}

# shows PATTERN [OPTION...]: an extended expression, for a screen whose lines are joined by |.
shows() {
	terminal capture-pane -p "${@:2}" >screen
	[[ "|$(tr '\n' '|' <screen)" =~ $1 ]]
}

await() {
	eventually shows "$@" || fail "the screen never showed: $1"$'\n'"$(<screen)"
}

await_history() {
	await "$1" -J -S -
}

is_on_normal_screen() {
	[[ $(terminal display -p '#{alternate_on} #{cursor_flag}') == '0 1' ]]
}

expect_terminal_restored() {
	eventually is_on_normal_screen || fail "top's screen is still up"
	press 'echo "status $?."; stty -g | cmp - modes && echo "modes are" "the same"' Enter
	await_history "status $1\\..*modes are the same"
	press clear Enter
}

top_pid() {
	pgrep -x ntaprun -P "$(terminal display -p '#{pane_pid}')"
}

test_stages_have_their_known_figures_and_the_report_stays() {
	known_bundle '' '' 'profile oven by size'
	open_terminal "$top -c '$few_orders'"
	await 'size=4K +0 +0 +- +-' # an idle interval has no times, not times of 0
	press w
	await 'whole run.*\|size=4K [0-9., <]+ 4.00 ms +4.00 ms[^|]*\|  mix [0-9., <]+ 1.00 ms +1.00 ms +25.0% █+[^|]*\|  bake [0-9., <]+ 3.00 ms +3.00 ms +75.0%'
	press Down Down Enter
	await 'bake of oven size=512\|Until it leaves the oven.\|50 flights  mean 9.00 ms.*9.00 ms +50 +100% +100% █'
	press Escape
	await 'Enter histogram'
	press '?'
	await 'quit, and print the report'
	press q
	await_history '100 flights started in .*, 100 completed.*size=512: 50 flights'
	expect_terminal_restored 0
}

test_a_hang_and_failures_stand_above_the_table() {
	needs root uprobes
	ntap -p4 -m burnt "$NTAP_SRCDIR/testsuite/samples/burnt.ntp" >/dev/null
	open_terminal "ntaprun top burnt.nto --interval 0.1 --timeout 1 -c './oven --orders 22 --unbaked 2 --linger-ms 170000'"
	await 'burnt.ntp\|oven: 2 flights stuck; the oldest waits in bake[^|]*\|oven: 10 of 20 flights failed \(50.0%\): 10 with errno=EIO\(5\).\|oven  2 stuck  2 overdue  10 failed'
	press w
	await 'flights/s +failed .*\|size=512 +0 +10 '
}

test_keys_sort_filter_and_pause() {
	known_bundle '' '' 'profile oven by size'
	open_terminal "$top -c '$steady_orders'"
	await 'mean history.*size=4K.*▄▄▄'
	press w s
	await 'by mean.*size=512[^|]*\|  bake[^|]*\|  mix[^|]*\|size=4K'
	press r
	await 'reversed.*size=4K[^|]*\|  mix[^|]*\|  bake[^|]*\|size=512'
	press / 'MIX 4kq' BSpace Enter
	await 'filter: MIX 4k .*history\|size=4K[^|]*\|  mix[^|]*\|\|'
	press / x Enter
	await 'Nothing matches'
	press Escape
	await size=512
	press b p
	await 'PAUSED.*size=4K[^|]*\|  bake[^|]*\|size=512'
	cp screen paused
	sleep 0.4
	press '?'
	await 'choose a row'
	press '?'
	await size=512
	diff paused screen || fail "the screen moved during the pause"
	press p
	await '^\|ntap top  whole run'
}

test_any_size_of_terminal_is_filled_and_scrolls() {
	known_bundle shelf 'shelf = $id % 20' 'profile oven by shelf'
	open_terminal "LINES=24 COLUMNS=80 $top -c '$few_orders'"
	await shelf=0
	press w End
	await 'shelf=19.*\(lines [0-9]+ to 60 of 60\)'
	terminal resize-window -x 150 -y 70
	await 'bandwidth +depth +mean +p50 +p99 +max.*shelf=0 .*shelf=19'
	terminal resize-window -x 30 -y 4
	await '^\|ntap top[^|]*\|[^|]* mean +p99\|[^|]*\|  bake +9.00 ms +9.00 ms\|$'
	local page
	terminal resize-window -x 1 -y 1
	for page in Enter m '?' Enter Enter; do
		press "$page"
		sleep 0.05
	done
	terminal resize-window -x 80 -y 24
	await 'to 60 of 60.*q quit'
}

test_terminal_is_restored_after_signals_and_errors() {
	known_bundle '' '' 'profile oven
		probe process("./oven").function("open_shop") { error("burnt") }'
	open_terminal "ulimit -c 0; $top"
	await 'Nothing has been measured'
	press C-z
	expect_terminal_restored 148
	press fg Enter
	await 'q quit'
	press C-c
	await_history 'no flights were seen'
	expect_terminal_restored 0
	press "$top" Enter
	await 'q quit'
	kill -QUIT "$(top_pid)"
	expect_terminal_restored 131
	press "$top -c ./oven" Enter
	await_history 'error: burnt'
	expect_terminal_restored 1
}

test_output_and_hostile_text_cannot_wreck_the_screen() {
	known_bundle name "name = $hostile_text" 'profile oven by name
		probe begin { printf("\033[2Jfrom the script\n") }'
	open_terminal "$top -c 'read key; echo from the command >&2; ./oven --unmixed 3; sleep 170'"
	await 'name="=a\\",b\\\\\\x0a\\x1b\[2J<script>\\xffé"'
	await '3 incomplete.*output \(m\): from the command\|warning \(m\): oven: 3 flights missed'
	press m
	await 'make the stage optional.*\|from the command\|\\x1b\[2Jfrom the script\|'
	press q
	await_history 'from the script\|from the command\|.*10 flights started'
}

test_flood_of_output_is_cut_and_counted() {
	known_bundle '' '' 'profile oven'
	open_terminal "$top -c 'seq 400000' 2>errors"
	eventually test -s errors
	grep -Eq 'top kept only the end of the output, and lost [0-9,]+ bytes' errors || fail "$(<errors)"
	await_history '\|399999\|400000\|'
}

test_unknown_terminal_and_plain_locale_get_ascii() {
	known_bundle name 'name = "é"' 'profile oven by name'
	open_terminal "TERM=unheard-of LC_ALL=C $top -c '$steady_orders'"
	await 'name="\\xc3\\xa9".*bake[^|]*% #+ .*---'
	press Down Down Enter
	await 'bake of oven'
	! LC_ALL=C grep -q '[^ -~]' screen || fail "not ASCII: $(<screen)"
	press q
	expect_terminal_restored 0
}

test_without_a_terminal_each_interval_is_plain_text() {
	known_bundle name "name = $hostile_text" 'profile oven by size, name'
	ntap top -w known.ntp --interval 0.1 --timeout 300000000 -c "$steady_orders" \
		--format json -o report.json >stdout 2>stderr &
	eventually awk '/^  bake .* 9.00 ms .* 90.0% / { seen++ } END { exit seen < 3 }' stdout
	kill $! && wait $!
	expect_stdout_has '\x1b[2J<script>'
	expect_stdout_lacks $'\e'
	expect_json 'invariants, (.interval | equals(0)), (.profiles[0].completed > 3)' report.json
}

test_what_top_cannot_show_is_refused() {
	run ntap top -e 'probe begin { println(1) }'
	expect_status 1
	expect_stderr_has "top shows a script's profiles, and this script has none"
	run ntap top "$NTAP_SRCDIR/testsuite/samples/oven.ntp" --format json
	expect_status 2
	expect_stderr_has '--format is only for the report that -o FILE gets'
	run ntap top -p4
	expect_status 2
	expect_stderr_has 'top takes no -p'
}

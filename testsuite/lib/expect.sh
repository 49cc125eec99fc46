# shellcheck shell=bash
# What a test can call. `run` leaves $status and the files `stdout` and `stderr`, which the
# expect_* functions read.

: "${case_folder:?}"
status='' last_command=''
stdout_file=$case_folder/work/stdout stderr_file=$case_folder/work/stderr

skip() {
	echo "$*" >"$case_folder/skipped"
	exit 77
}

show_file() {
	[[ -s $2 ]] || return 0
	echo "--- $1"
	awk 'NR <= 40 { print substr($0, 1, 600) } END { if (NR > 40) print "... " NR " lines" }' "$2"
}

fail() {
	{
		printf '%s\n' "$*"
		if [[ -n $last_command ]]; then
			echo "--- after (status $status): $last_command"
			show_file stdout "$stdout_file"
			show_file stderr "$stderr_file"
		fi
	} >&2
	exit 1
}

# In a container, root may lack CAP_SYS_ADMIN.
is_privileged() {
	local capabilities
	capabilities=$(sed -n 's/^CapEff:\s*//p' /proc/self/status)
	((EUID == 0 && 0x$capabilities >> 21 & 1))
}

# needs root|uprobes|btf|long...
needs() {
	local need
	for need; do
		[[ $need =~ ^(root|uprobes|btf|long)$ ]] || fail "unknown need '$need'"
	done
	for need; do
		case $need in
		root) is_privileged || skip "needs root" ;;
		uprobes) [[ -d /sys/bus/event_source/devices/uprobe ]] || skip "needs a kernel with uprobes" ;;
		btf) [[ -r /sys/kernel/btf/vmlinux ]] || skip "needs a kernel with BTF" ;;
		long) [[ -n $NTAP_LONG_TESTS ]] || skip "needs --long" ;;
		esac
	done
}

# unprivileged COMMAND...: root keeps only its way into files, since another user might not reach
# the checkout.
unprivileged() {
	if is_privileged; then
		setpriv --inh-caps=-all --bounding-set=-all,+dac_override "$@"
	else
		"$@"
	fi
}

# run COMMAND...
run() {
	last_command=$* status=0
	"$@" >"$stdout_file" 2>"$stderr_file" || status=$?
}

expect_status() {
	[[ $status == "$1" ]] || fail "expected status $1, got ${status:-none}"
}

# expect_stdout [LINE...]: the whole output; with no LINE, none at all.
expect_stdout() {
	local expected=$case_folder/expected difference
	if (($# > 0)); then printf '%s\n' "$@"; fi >"$expected"
	difference=$(diff -au --label expected --label stdout "$expected" "$stdout_file") ||
		fail "standard output differs:"$'\n'"$difference"
}

file_has() {
	[[ -n $2 ]] || fail "an empty text is found anywhere"
	[[ $(tr -d '\0' <"$1") == *"$2"* ]]
}

expect_stdout_has() {
	file_has "$stdout_file" "$1" || fail "standard output lacks: $1"
}

expect_stderr_has() {
	file_has "$stderr_file" "$1" || fail "standard error lacks: $1"
}

expect_stdout_lacks() {
	! file_has "$stdout_file" "$1" || fail "standard output has: $1"
}

expect_stderr_lacks() {
	! file_has "$stderr_file" "$1" || fail "standard error has: $1"
}

jq_modules='include "report";'

# Stricter than `jq -e`, which looks at the last result alone and takes any number for true.
expect_jq() {
	local subject=$1 claim=$2 file=${3:-$stdout_file} results
	results=$(jq -cs -L "$NTAP_SRCDIR/testsuite/lib" \
		"$jq_modules [$subject | ($claim"$'\n'")]" "$file" 2>&1) || true
	[[ $results =~ ^\[true(,true)*\]$ ]] || fail "not true: $claim"$'\n'"it gave: ${results:0:2000}"
}

# expect_json CLAIM [FILE]: the output is one JSON value, and every result of CLAIM is true.
expect_json() {
	expect_jq 'if length == 1 then .[0] else error("\(length) JSON values, not 1") end' "$@"
}

# expect_jsonl CLAIM [FILE]: the same, of an array of all the output's values.
expect_jsonl() {
	expect_jq . "$@"
}

# static_runner ARCH: copies it to ./ntaprun.
static_runner() {
	cp "$NTAP_BUILDDIR/runners/$1/ntaprun" . 2>/dev/null || skip "needs './dev runner $1'"
}

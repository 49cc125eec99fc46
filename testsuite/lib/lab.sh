# shellcheck shell=bash
# What a lab test can call. The test runs outside the guest, in a folder that the guest shares.

: "${case_folder:?}" "${jq_modules:?}"
jq_modules+=' include "lab";'
disk='' test_file=''
TRY_AGAIN=75

# The test's log, even within `run`.
exec 9>&2

# guest_script FILE COMMAND...: COMMAND may be a function of lab/inside.sh or of the test's file.
guest_script() {
	local lab=$NTAP_SRCDIR/testsuite/lab words=("${@:2}")
	cat >"$1" <<-SCRIPT
		#!/bin/bash
		set -e
		cd ${PWD@Q}
		export PATH=${case_folder@Q}/bin:${lab@Q}:\$PATH XDG_CACHE_HOME=${XDG_CACHE_HOME@Q}
		disk=${disk@Q}
		source ${lab@Q}/inside.sh
		source ${test_file@Q}
		${words[@]@Q}
	SCRIPT
	chmod +x "$1"
}

# in_guest COMMAND...: passes on its output and status.
in_guest() {
	local request=$case_folder/request answer
	guest_script "$request" "$@"
	# If this stays, the guest is dead or stuck, and the next test gets a new one.
	touch "$NTAP_LAB/unfit"
	echo "$request" >&7
	if ! read -r answer <&8; then
		cat "$NTAP_LAB/guest.log" >&9
		echo "the guest ended during: $*" >&9
		! grep -q 'the emulator is at fault' "$NTAP_LAB/guest.log" || touch "$case_folder/void"
		exit 125
	fi
	rm "$NTAP_LAB/unfit"
	cat "$request.stdout"
	cat "$request.stderr" >&2
	return "$answer"
}

# runs_on SERIES...: the kernels that a test gets without --long, if not 6.1. The suite reads this.
runs_on() {
	:
}

# After a change that only a new boot undoes.
retire_guest() {
	touch "$NTAP_LAB/unfit"
}

# connect [OPTIONS of `fabric up`]: sets $disk.
connect() {
	disk=$(in_guest fabric up "$@")
}

# compile SCRIPT|-e TEXT: leaves script.nto, which `profile` runs. Clang is slow under emulation.
compile() {
	XDG_CACHE_HOME=$NTAP_LAB/cache ntap -p4 -m script "$@" >/dev/null 7>&- 8<&-
}

# try_profile [NTAPRUN_OPTION...] -- COMMAND...: profiles COMMAND in the guest, as `run` would.
# Without a `compile` before it, the script is nvme_tcp_stages.ntp. The probes of causes take the
# emulator seconds to load, so without --long they run only for a file that sets $seeks_causes.
try_profile() {
	local options=()
	[[ -n ${seeks_causes-} || -n $NTAP_LONG_TESTS ]] || options+=(--no-causes)
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	[[ -f script.nto ]] || compile nvme_tcp_stages.ntp
	guest_script workload "${@:2}"
	rm -f fio.json
	run in_guest ntaprun --format json "${options[@]}" -c ./workload script.nto
}

# profile [NTAPRUN_OPTION...] -- COMMAND...: must give a sound report. Leaves it in result.json, with
# what fio measured, if it ran, under `jobs`.
profile() {
	try_profile "$@"
	expect_status 0
	expect_json invariants
	[[ -f fio.json ]] || echo '{"jobs": []}' >fio.json
	# Any warnings of fio's come before its JSON.
	jq -s -L "$NTAP_SRCDIR/testsuite/lib" 'include "lab"; .[0] + {jobs: [.[1] | fio_jobs]}' \
		stdout <(sed -n '/^{/,$p' fio.json) >result.json
}

# expect CLAIM: about the last profile. An emulated handler is so slow that a hit may interrupt
# its own probe, or find all stand-ins preempted; where the report tells of that, the test gets another try.
expect() {
	(expect_json "$1" result.json) && return
	grep -q '"missed_hits"' result.json && exit $TRY_AGAIN
	exit 1
}

# expect_timing CLAIM: one that a stall of the emulator can spoil, so that the test gets three tries.
# Claims about counts never do.
expect_timing() {
	(expect "$1") || exit $TRY_AGAIN
}

# lab_test FILE FUNCTION
lab_test() {
	local attempt verdict
	test_file=$1
	# shellcheck source=/dev/null
	source "$test_file"
	for attempt in 1 2 3; do
		((attempt == 1)) || echo "try $attempt" | tee "$case_folder/retried"
		in_guest start_afresh || {
			retire_guest
			fail "the guest could not be tidied after the test before"
		}
		# In the background, since `set -e` would be off in a subshell left of ||.
		"$2" &
		verdict=0
		wait $! || verdict=$?
		((verdict == TRY_AGAIN)) || break
	done
	((verdict == 0)) || exit $verdict
}

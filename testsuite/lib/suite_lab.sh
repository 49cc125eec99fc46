# shellcheck shell=bash
# Lab tests: the test_* functions of testsuite/lab/tests/*.sh, under each kernel. They run outside,
# and lib/lab.sh sends their commands to one long-lived guest on descriptors 7 and 8.

: "${scratch:?}"
lab=$NTAP_SRCDIR/testsuite/lab
guest_pid=''

# QEMU's own drives stay unseen until a test loads their drivers.
pci_drives='-blockdev null-co,node-name=blank,size=1073741824,read-zeroes=on'
pci_drives+=' -device nvme,drive=blank,serial=lab'

# This one takes 10 ms. QEMU 7.2 has crashed at boot with it, so only long runs have it.
if [[ -n $NTAP_LONG_TESTS ]]; then
	pci_drives+=' -blockdev null-co,node-name=slow,size=1073741824,read-zeroes=on,latency-ns=10000000'
	pci_drives+=' -device virtio-blk-pci,drive=slow'
fi

# plan_of FILE: prints a line for each test: its name, `long` or `quick`, and the kernels of its runs_on.
# They are read before it runs, so that no guest boots for a test that will be skipped.
plan_of() {
	awk 'function tell() { if (name) print name, size, kernels }
		/^test_/ { tell(); name = substr($1, 6, index($1, "(") - 6); size = "quick"; kernels = "6.1" }
		/needs [a-z ]*long/ { size = "long" }
		match($0, /runs_on [^;]*/) { kernels = substr($0, RSTART + 8, RLENGTH - 8) }
		END { tell() }' "$1"
}

# is_due SERIES TEST LENGTH KERNELS: if it is left out for its length or for want of SPDK, counts it as skipped.
is_due() {
	local name=lab/$1/$2
	if [[ " $4 " != *" $1 "* ]] && ! is_named "$1"; then
		[[ -n $NTAP_LONG_TESTS && $1 != newest-rt ]] || return 1
	fi
	is_selected "$name" || is_selected "lab/$2" || return 1
	if [[ -z $NTAP_LONG_TESTS && ($3 == long || $1 == newest-rt) ]]; then
		skipped "$name" "needs --long"
	elif [[ $2 == spdk*/* && -z ${SPDK_DIR-} ]]; then
		skipped "$name" "needs SPDK_DIR, a built SPDK tree"
	else
		return 0
	fi
	return 1
}

stop_guest() {
	[[ -z $guest_pid ]] || { kill "$guest_pid" && wait "$guest_pid"; } 2>/dev/null
	guest_pid=''
	exec 7>&- 8<&-
}

# start_guest SERIES
start_guest() {
	local greeting
	stop_guest
	rm -f "$NTAP_LAB"/{requests,replies,unfit}
	mkfifo "$NTAP_LAB"/{requests,replies}
	exec 7<>"$NTAP_LAB/requests"
	"$lab/guest" -k "$1" -t 7200 -w "$NTAP_LAB" -q "$pci_drives" -i "exec $(printf %q "$lab/serve")" \
		<&7 7>&- >"$NTAP_LAB/replies" 2>"$NTAP_LAB/guest.log" &
	guest_pid=$!
	exec 8<"$NTAP_LAB/replies"
	read -r greeting <&8 && [[ $greeting == ready ]]
}

# run_in_guest SERIES GROUP/NAME: returns 1 if the emulator's own fault calls for a repeat.
run_in_guest() {
	local limit=300 status=0
	[[ -z $NTAP_LONG_TESTS ]] || limit=900
	NTAP_SERIES=$1 run_case "lab/$1/$2" "$limit" "$NTAP_SRCDIR/testsuite/lib/lab.sh" \
		lab_test "$lab/tests/${2%/*}.sh" "test_${2#*/}" || status=1
	[[ ! -e $NTAP_LAB/unfit ]] || stop_guest
	return $status
}

# run_on_kernel SERIES GROUP/NAME...
run_on_kernel() {
	local series=$1 name reason may_repeat
	shift
	reason=$("$lab/kernel" "$series" 2>&1 >/dev/null)
	case $? in
	0) ;;
	77)
		for name; do skipped "lab/$series/$name" "$reason"; done
		return
		;;
	*)
		failed "lab/$series" <<<"$reason"
		return
		;;
	esac

	for name; do
		# shellcheck disable=SC2034 # run_case reads it.
		for may_repeat in yes yes ''; do
			if [[ -z $guest_pid ]] && ! start_guest "$series" && ! start_guest "$series"; then
				failed "lab/$series" <"$NTAP_LAB/guest.log"
				return
			fi
			run_in_guest "$series" "$name" && break
			echo "     the emulator was at fault, so lab/$series/$name gets a new guest"
			retried "lab/$series/$name" "a new guest"
		done
	done
	stop_guest
}

# run_apart SERIES NAME: lab/NAME.sh has one test, which boots machines of its own.
run_apart() {
	local name length kernels
	read -r name length kernels < <(plan_of "$lab/$2.sh")
	is_due "$1" "$name" "$length" "$kernels" || return 0
	if "$lab/kernel" "$1" >/dev/null 2>&1; then
		NTAP_SERIES=$1 run_case "lab/$1/$name" 900 "$lab/$2.sh" "test_$name"
	else
		skipped "lab/$1/$name" "this release has no Linux $1"
	fi
}

suite_lab() {
	local file group name series length kernels plan=() line chosen
	export NTAP_LAB=$scratch/lab
	# A test has an empty XDG_CACHE_HOME of its own.
	export GUEST_CACHE=${GUEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ntap-guest}
	mkdir "$NTAP_LAB"
	# shellcheck disable=SC2034 # run_case puts the tests' folders here, where the guest can write.
	local case_root=$NTAP_LAB
	trap 'stop_case; stop_guest' EXIT

	for file in "$lab"/tests/*.sh; do
		group=$(basename "$file" .sh)
		check_test_file "lab/$group" "$file" || continue
		while read -r line; do plan+=("$group/$line"); done < <(plan_of "$file")
	done
	for series in 6.1 6.12 newest newest-rt; do
		chosen=()
		for line in "${plan[@]}"; do
			read -r name length kernels <<<"$line"
			! is_due "$series" "$name" "$length" "$kernels" || chosen+=("$name")
		done
		((${#chosen[@]} == 0)) || run_on_kernel "$series" "${chosen[@]}"
		[[ $series != newest* ]] || continue
		run_apart "$series" board
		run_apart "$series" armhf
		run_apart "$series" two_machines
	done
}

# shellcheck shell=bash
# shellcheck disable=SC2016 # A $ in single quotes is ntap's, jq's or the container's.
# Programs in containers, which have their own mounts and process ids, are found from outside.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

# The image has a stripped program, and its debug file where only the container would look.
make_image() {
	needs root uprobes btf
	symbol=send_$BASHPID
	mkdir -p image/{bin,old} empty
	cc -O2 -g -static "-Dparcel_send=$symbol" -o image/bin/parcels "$NTAP_SRCDIR/testsuite/programs/parcels.c"
	unshare --mount --pid --fork mount -t overlay -o lowerdir=image:empty none empty 2>/dev/null ||
		skip "cannot make containers here"

	local id
	id=$(readelf -n image/bin/parcels | sed -n 's/.*Build ID: //p')
	mkdir -p "image/usr/lib/debug/.build-id/${id:0:2}"
	objcopy --only-keep-debug image/bin/parcels "image/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	strip image/bin/parcels
}

# start_container NAME COUNT: each line to NAME.in has it send that many, and add a line to NAME.out.
start_container() {
	mkdir "$1"
	mkfifo "$1.in"
	unshare --mount --pid --fork --kill-child sh -c 'mount -t overlay -o lowerdir=image:empty none "$0" &&
		cd "$0" && pivot_root . old && exec /bin/parcels "$1" --linger' "$1" "$2" <>"$1.in" >"$1.out" &
	containers+=($!)
	eventually test -s "$1.out"
}

has_sent_again() {
	(($(wc -l <"$1.out") == 2))
}

test_containers_of_one_image_are_probed_once_by_their_own_files() {
	make_image
	start_container first 10
	start_container second 20
	ntap -e 'global sent
		probe begin { println("begun") }
		probe running("'"$symbol"'").function("'"$symbol"'") { sent[pid()] += $parcel->weight }
		probe end { foreach (process in sent+) println(process > 1, " ", sent[process]) }' >stdout 2>stderr &
	local tracer=$!
	eventually grep -qs 'by uprobes\|error' stderr
	echo | tee first.in >second.in
	eventually has_sent_again first
	eventually has_sent_again second
	kill -TERM $tracer
	wait $tracer || fail "$(<stderr)"
	kill -KILL "${containers[@]}"
	grep -q 'by uprobes on the functions of /proc/[0-9]*/root/bin/parcels$' stderr || fail "$(<stderr)"
	expect_stdout begun '1 55' '1 210'
}

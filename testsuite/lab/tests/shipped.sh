# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's, and in awk's programs awk's.
# The shipped scripts that probe the kernel, against known numbers of I/Os; and a skeleton and
# the manual's examples, where they need this kernel.

: "${disk=}" "${seeks_causes=yes}"

# shellcheck source=testsuite/lib/examples.sh
source "${BASH_SOURCE[0]%/*}/../../lib/examples.sh"

# copy_btf [MODULE]
copy_btf() {
	mkdir -p btf
	[[ -z ${1-} ]] || modprobe "$1"
	(cd /sys/kernel/btf && cp vmlinux "$@" "$OLDPWD/btf")
}

# 200 reads of 4 KiB, four at a time.
read_together() {
	for _ in {1..4}; do
		reads 50 &
	done
	wait
}

# With a pause, so that it takes more than one of the timer's periods.
mixed_io() {
	read_together
	sleep 1.1
	reads 10 65536
	writes 30 8192
}

# holds AWK_PROGRAM: it sets `ok` from the output.
holds() {
	expect_status 0
	awk "$1"' END { exit !ok }' stdout || fail "this does not hold: $1"
}

# Each read goes through nvme_ns_head_submit_bio once, and waits for the disk in blkdev_read_iter.
test_function_latency() {
	needs long
	local mechanism
	connect -d 5
	in_guest copy_btf nvme_core
	compile -r btf latency_kernel.ntp blkdev_read_iter
	try_profile -- read_together
	holds '$1 == "blkdev_read_iter" && NF == 5 { ok = $2 == 200 && $3 >= 5000000 && $4 >= 5000000 }'

	# A negative time would have a bucket in the histogram.
	compile -r btf latency_module.ntp nvme-core 'nvme_ns_head_submit_*'
	for mechanism in fentry kprobe; do
		try_profile --attach $mechanism -- read_together
		holds '$1 == "nvme_ns_head_submit_bio" && NF == 5 { calls = $2 }
			$2 ~ /^\|/ && $1 > 0 { positive += $NF }
			END { ok = calls == 200 && positive == 200 }'
	done

	compile -r btf --keep-fields latency_module.ntp nvme-core 'nvme_ns_head_submit_*'
	in_guest ntaprun record -o calls.ntr -c ./workload script.nto
	run ntap dump --format trace calls.ntr
	expect_json '[.traceEvents[] | select(.ph == "X" and .name == "nvme_ns_head_submit_bio")] | length | equals(200)'

	# As beginners write it. Its times may be wrong, which the warning says, but its count is not.
	run compile -r btf -e '
		probe module(@1).function(@2).call { begin = gettimeofday_ns() }
		probe module(@1).function(@2).return { stats <<< gettimeofday_ns() - begin }
		probe end { println(@count(stats)) }
		global stats, begin' nvme_core 'nvme_ns_head_submit_*'
	expect_stderr_has '@entry'
	for mechanism in fentry kprobe; do
		try_profile --attach $mechanism -- read_together
		expect_stdout 200
	done
}

test_sizes_and_bandwidth() {
	local path
	connect
	path=${disk#/dev/}
	in_guest copy_btf
	compile -r btf io_sizes.ntp
	try_profile -- true
	expect_stdout 'No disk completed a read or a write.'
	try_profile -- mixed_io
	expect_status 0
	expect_stdout_has "$path read: 210 I/Os, 1474560 bytes; min 4096, avg 7021, max 65536"
	expect_stdout_has "$path write: 30 I/Os, 245760 bytes; min 8192, avg 8192, max 8192"

	compile -r btf io_bandwidth.ntp
	try_profile -- mixed_io
	holds '$2 == "'"$path"'" { lines[$3]++; count[$3] += $4; bytes[$3] += $5 }
		END { ok = lines["read"] > 1 && count["read"] == 210 && bytes["read"] == 1474560 &&
			count["write"] == 30 && bytes["write"] == 245760 }'
}

# compile_with_module PLACE WORD...
compile_with_module() {
	[[ $2 == stp && ${3-} == needs=* ]] || return 0
	in_guest copy_btf "${3#needs=}"
	compile -r btf "$1" "${@:4}"
}

test_examples_and_a_skeleton() {
	needs long
	each_block compile_with_module
	[[ -f script.nto ]] || fail "no example needs a module"

	ntap new -r btf -o draft.ntp syscall.mkdir
	compile -r btf draft.ntp
	try_profile -- mkdir one two three
	expect_stdout_has 'pathname="three"'
	expect_stdout_has '3 in all'
}

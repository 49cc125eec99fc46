# shellcheck shell=bash
# What block_stages, io_stages and vm_stages cost a read of a null_blk disk, counted as in nvme.sh.

# shellcheck source=testsuite/lab/inner_qemu.sh
source "${BASH_SOURCE[0]%/*}/../lab/inner_qemu.sh"

BLOCK_LOAD='read 4096 1'

# In the guest.

# expect_exact_count COUNT: a tracer that skips work is fast.
expect_exact_count() {
	# shellcheck disable=SC2154 # count_loads sets it.
	(($1 == ios)) && return
	echo "$1 of $ios I/Os were counted" >&2
	return 1
}

# count_block_stages SERIES OPTION...
count_block_stages() {
	start_in_guest "$NTAP_BUILDDIR/ntaprun" block_stages --format json "${@:2}"
	count_loads "$1" 200 "$BLOCK_LOAD"
	stop_in_guest
	expect_exact_count "$(jq '.profiles[0] | .completed + .unsampled' tracer.out)"
}

# count_io_stages SERIES PROCESS
count_io_stages() {
	start_in_guest "$NTAP_BUILDDIR/ntaprun" io_stages --format json -G "process=$2"
	count_loads "$1" 200 "$BLOCK_LOAD"
	stop_in_guest
	[[ $2 == io_load ]] || ios=0
	expect_exact_count "$(jq '[.profiles[0].groups[] | select(.by.served == "disk").total.count] | add // 0' tracer.out)"
}

# count_guests_reads SERIES: the driver polls, so the CPU is never idle, and all time is instructions.
count_guests_reads() {
	local began_us=${EPOCHREALTIME/./}
	for ((ios = 0; ios < 300; ios++)); do
		kick
		until is_answered; do :; done
	done
	echo $(((${EPOCHREALTIME/./} - began_us) * 1000 / ios)) >"samples/$1.${BLOCK_LOAD// /_}"
}

count_vm_stages() {
	power_on aio=native
	count_guests_reads warm_up
	count_guests_reads vm.untraced
	start_in_guest "$NTAP_BUILDDIR/ntaprun" vm_stages.nto --format json
	count_guests_reads vm.every
	stop_in_guest
	stop_machine
	expect_exact_count "$(jq '.profiles[0].completed' tracer.out)"
}

# It says "attached" on its standard output, and prints its histogram as JSON.
run_bpftrace() { exec bpftrace -f json -B none block_latency.bt >&2; }

count_block_in_guest() {
	echo never >/sys/kernel/mm/transparent_hugepage/enabled
	modprobe null_blk
	# shellcheck disable=SC2034 # count_loads reads it.
	disk=/dev/nullb0
	echo none >/sys/block/nullb0/queue/scheduler
	count_loads warm_up 20 "$BLOCK_LOAD"
	count_loads block.untraced 200 "$BLOCK_LOAD"
	count_block_stages block.every
	count_block_stages block.sampled --sample 1000
	count_io_stages block.calls io_load
	count_io_stages block.bystander another
	count_vm_stages

	start_in_guest run_bpftrace
	count_loads block.bpftrace 200 "$BLOCK_LOAD"
	stop_in_guest
	expect_exact_count "$(grep '"hist"' tracer.err | jq '[.data["@us"][].count] | add')"
}

# On this machine.

measure_block() {
	cp "$SCRIPTS/block_latency.bt" .
	"$NTAP_BUILDDIR/ntap" -p4 -m vm_stages vm_stages.ntp >/dev/null
	say "counting instructions on 6.12"
	in_guest count_block_in_guest -c -k 6.12
}

print_block_rows() {
	local mode
	for mode in every sampled bpftrace calls bystander; do
		added block $mode "$BLOCK_LOAD" >samples/$mode
	done
	print_row 'block_stages, every I/O (peer: one histogram in bpftrace)' instructions every bpftrace 1
	print_row 'block_stages, 1 in 1000 (peer: the same)' instructions sampled bpftrace
	print_row 'block_stages, every I/O (peer: the untraced I/O)' instructions every \
		"block.untraced.${BLOCK_LOAD// /_}"
	print_row 'io_stages, a call that it follows (peer: the same)' instructions calls \
		"block.untraced.${BLOCK_LOAD// /_}"
	print_row "io_stages, another process's call (peer: the same)" instructions bystander \
		"block.untraced.${BLOCK_LOAD// /_}"
	added vm every "$BLOCK_LOAD" >samples/vm
	print_row "vm_stages (peer: the untraced read, with its driver)" instructions vm \
		"vm.untraced.${BLOCK_LOAD// /_}"
}

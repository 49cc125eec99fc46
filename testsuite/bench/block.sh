# shellcheck shell=bash
# What block_stages costs a read of a null_blk disk, beside bpftrace, counted as in nvme.sh.

BLOCK_LOAD='read 4096 1'

# In the guest.

# expect_counted COUNT: a tracer that skips work is fast.
expect_counted() {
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
	expect_counted "$(jq '.profiles[0] | .completed + .unsampled' tracer.out)"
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

	start_in_guest run_bpftrace
	count_loads block.bpftrace 200 "$BLOCK_LOAD"
	stop_in_guest
	expect_counted "$(grep '"hist"' tracer.err | jq '[.data["@us"][].count] | add')"
}

# On this machine.

measure_block() {
	cp "$SCRIPTS/block_latency.bt" .
	say "counting instructions on 6.12"
	in_guest count_block_in_guest -c -k 6.12
}

print_block_rows() {
	local mode
	for mode in every sampled bpftrace; do
		added block $mode "$BLOCK_LOAD" >samples/$mode
	done
	print_row 'block_stages, every I/O (peer: one histogram in bpftrace)' instructions every bpftrace 1
	print_row 'block_stages, 1 in 1000 (peer: the same)' instructions sampled bpftrace
	print_row 'block_stages, every I/O (peer: the untraced I/O)' instructions every \
		"block.untraced.${BLOCK_LOAD// /_}"
}

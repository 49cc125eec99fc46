# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# Users' own scripts, and bundles of earlier formats, on a real kernel.

: "${disk=}"

copy_btf() {
	mkdir btf
	cp /sys/kernel/btf/{vmlinux,nvmet,nvme_core} btf
}

# Nothing here is declared, so all of it comes from the guest's BTF.
test_functions_and_tracepoints_with_types_from_btf() {
	connect
	in_guest copy_btf
	compile -r btf -e 'global direct, results, lengths, sectors
		probe kernel.function("vfs_read") {
			if (execname() == "dd" && $count == 12288 && $file->f_flags & 040000) direct[tid()]++
		}
		probe kernel.function("vfs_read").return { if (direct[tid()]) results += $return }
		probe module("nvmet").function("nvmet_bdev_execute_rw") { lengths += $req->ns->nsid * $req->transfer_len }
		probe kernel.trace("block_rq_issue") {
			if (kernel_string($rq->q->disk->disk_name) == "backing") sectors += $rq->__data_len / 512
		}
		probe end { println(results, " ", lengths, " ", sectors) }'
	local mechanism
	for mechanism in fentry kprobe; do
		try_profile --attach $mechanism -- reads 5 12288
		expect_stdout '61440 61440 120'
	done
}

test_stage_is_split_with_the_public_aliases() {
	connect -d 20
	compile "$NTAP_SRCDIR/testsuite/buildok/stage_is_split_with_public_aliases.ntp"
	profile -- reads 10
	expect 'profile("sending") | none_lost, tallies([{size: 4096, count: 10}]),
		(.groups[0] | stage("away").min_ns | within(20 | ms; infinite))'
}

# Unlike newer ones, these kernels' verifiers walk every turn of a loop.
test_loops_strings_and_the_largest_pipeline_pass_the_verifier() {
	local stage marks=''
	for stage in {1..22}; do
		marks+="optional stage s$stage until step { if ($stage % 3 == 0) next }"$'\n'
	done
	connect
	compile -e 'probe step = nvme_tcp_target.done { n = request->transfer_len / 1024 }
		global ones, pairs, names
		probe step {
			for (bits = n * 85; bits; bits >>= 1) if (bits & 1) ones++
			for (i = 0; i < n; i++) for (j = 0; j < 8; j++) if (j < i) pairs++
			path = kernel_string(request->ns->device_path)
			if (path < path . "!") names[path . ":" . path]++
		}
		probe end { foreach (name in names) println(ones, " ", pairs, " ", name, " ", names[name]) }
		pipeline long (request) { start nvme_tcp_target.init '"$marks"' stage last_one until step }
		probe pipeline("long").done { if (s3 || !s1) error("a wrong stage") }'
	try_profile -- reads 5
	expect_status 0
	expect_stdout '20 30 /dev/backing:/dev/backing 5'
}

split_read() {
	echo 16 >"/sys/block/$(paths)/queue/max_sectors_kb"
	reads 1 262144
}

# 16 pieces and 15 tags: the last piece waits for the first to come back.
test_pieces_of_a_split_bio_start_when_it_was_submitted() {
	connect -d 200 -o nr_io_queues=1,queue_size=16
	compile -e 'profile nvme_tcp_host by size, process'
	profile -- split_read
	expect 'host | none_lost, (.untimed | equals(0)), tallies([{size: 16384, process: "dd", count: 16}]),
		(.groups[0] | stage("blk_submission").max_ns | within(200 | ms; 2000 | ms))'
}

test_bundle_of_format_1_still_runs() {
	connect -d 10
	xz -dc "$NTAP_SRCDIR/testsuite/samples/format1-nvme_tcp_stages.nto.xz" >script.nto
	profile -G op=read -- reads 7
	expect 'both_ends(none_lost, tallies([{op: "read", size: 4096, count: 7}]))'
}

# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# The lines and inlined functions of the real kernel, from its debug package, and breakpoints on its data.

: "${disk=}"

copy_btf() {
	mkdir btf
	find /sys/kernel/btf -regex '.*/\(vmlinux\|nvme.*\)' -exec cp {} btf ';'
	uname -r >btf/release
}

# The package is most of a gigabyte.
needs_debug_package() {
	needs long
	local release folder
	connect
	in_guest copy_btf
	release=$(<btf/release)
	[[ ! -e ${NTAP_DEBUG_PATH:-/usr/lib/debug}/boot/vmlinux-$release ]] || return 0
	folder=$("$NTAP_SRCDIR/runtime/fetch_packages" amd64 "linux-image-$release-dbg") || (($? == 77))
	[[ -n $folder ]] || skip "apt offers no debug package for Linux $release"
	export NTAP_DEBUG_PATH=$folder/usr/lib/debug
}

read_and_fail() {
	perl -e '$0 = "reader"; open(F, "</dev/zero"); sysread(F, $a, 4321) for 1..3;
		open(W, ">/dev/null"); $a = "x" x 4321; syscall(0, fileno(W), $a, 4321)'
}

# Three reads succeed, and one gets no further than the first line.
test_lines_have_their_variables() {
	needs_debug_package
	compile -r btf -e 'global hits, results, places, counts, names
		probe kernel.statement("vfs_read@*:*") {
			if (execname() != "reader") next
			if (@choose_defined($count, 0) == 4321) hits[pp()]++
			if (@choose_defined($ret, 0) == 4321) results[d_name($file->f_path->dentry)] = 1
			places[ppfunc(), addr(), stack(1)] = 1
		}
		probe end {
			foreach (line in hits) counts[hits[line]] = 1
			foreach (count+ in counts) println(count)
			foreach (name in results) println(name)
			foreach ([name, here, caller] in places) names[name, symname(here), symname(caller)] = 1
			foreach ([name, inside, outside] in names) printdln(" ", name, inside, outside)
		}'
	try_profile -- read_and_fail
	expect_stdout 3 4 zero 'vfs_read vfs_read ksys_read'
}

test_inlined_function_of_a_module() {
	needs_debug_package
	compile -r btf -e 'global sizes
		probe module("nvme_tcp").function("nvme_tcp_setup_cmd_pdu")!,
		      module("nvme_tcp").function("nvme_tcp_setup_cmd_pdu").inline { if ($rq->__data_len == 12288) sizes["set up"]++ }
		probe module("nvme_tcp").function("nvme_tcp_queue_request") {
			if ($req->data_len == 12288) sizes["queued"]++
		}
		probe end { println(sizes["set up"], " ", sizes["queued"]) }'
	ntap -r btf -l 'module("nvme_tcp").function("nvme_tcp_queue_request").inline' | grep tcp.c
	try_profile -- reads 5 12288
	expect_stdout '5 5'
}

test_lines_of_another_build_are_refused() {
	local rest='{ hits++ } global hits probe end { println("ran ", hits) }'
	in_guest copy_btf
	mkdir -p debug/boot
	cc -O2 -g -r -Wl,--build-id -o "debug/boot/vmlinux-$(<btf/release)" -x c - <<<'int vfs_read(int n) { return n + 1; }'
	export NTAP_DEBUG_PATH=$PWD/debug
	compile -r btf -e "probe kernel.statement(\"vfs_read@*:1\") $rest"
	try_profile -- cat /dev/null
	expect_status 1
	expect_stderr_has 'the place in vfs_read is that of another build of vmlinux'
	compile -r btf -e "probe kernel.statement(\"vfs_read@*:1\")? $rest"
	try_profile -- cat /dev/null
	expect_stdout 'ran 0'
}

change_setting() {
	local value setting=/proc/sys/vm/dirty_expire_centisecs
	value=$(<$setting)
	echo 4321 >$setting
	echo "$value" >$setting
}

# The setting is read once, and written twice. Of two breakpoints at one place, QEMU shows only one.
test_breakpoint_sees_reads_and_writes() {
	compile -e 'declare kernel { global u32 dirty_expire_interval }
		probe kernel.data("dirty_expire_interval").length(4).write { println(@var("dirty_expire_interval")) }
		probe kernel.data("no_such_variable").rw? { println("wrong") }'
	try_profile -- change_setting
	expect_stdout 4321 3000
	compile -e 'global hits probe end { println(hits) }
		probe kernel.data("dirty_expire_interval").rw { hits += execname() == "workload" }'
	try_profile -- change_setting
	expect_stdout 3
	compile -e 'probe kernel.data(0xffffffff80000001).length(4).write { println(1) }'
	try_profile -- true
	expect_status 1
	expect_stderr_has 'the address must be a multiple of the length'
}

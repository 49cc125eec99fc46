# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# Wildcards over kernel functions, the choice of a mechanism for each, and the verifier's refusals.

: "${disk=}"

# copy_btf [MODULE...]
copy_btf() {
	mkdir btf
	(cd /sys/kernel/btf && cp vmlinux "$@" "$OLDPWD/btf")
}

read_attributes() {
	list_probes >probes
	cat "/sys/block/${disk#/dev/}"/{uuid,uuid,uuid,nsid,nsid} /proc/loadavg{,,,} >/dev/null
}

# The kernel has a uuid_show of its own, which fentry would take, and which on Linux 6.1 hides the
# module's from BTF. seq_printf is variadic. The results are the lengths read: 3 * 37 + 2 * 2.
test_wildcard_counts_calls_through_both_mechanisms() {
	runs_on 6.1 6.12
	connect
	in_guest copy_btf nvme_core
	in_guest cp /proc/kallsyms btf
	compile -r btf -e 'global calls, returns, bytes, lines
		probe module(@1).function(@2).call { if (execname() == "cat") calls++ }
		probe module(@1).function(@2).return { if (execname() == "cat") { returns++; bytes += $return } }
		probe kernel.function("seq_print[f]") { if (execname() == "cat") lines++ }
		probe end { println(calls, " ", returns, " ", bytes, " ", lines) }' 'nvme-c*' '*id_show'
	try_profile -v -- read_attributes
	expect_stdout '5 5 115 4'
	expect_stderr_has 'kprobe on uuid_show, as fentry will not do: another function has the same name'
	expect_stderr_has 'kprobe on seq_printf, as fentry will not do: it is variadic'
	expect_stderr_lacks 'kprobe on nsid_show'
	run cat probes
	expect_stdout_has 'fentry '
	[[ $(grep -c '^kprobe .* uuid_show+.*nvme_core' probes) == 2 ]] || fail "uuid_show needs two kprobes"
}

# do_mmap has more parameters than registers. Linux 6.1 loads an fentry program for it, but will
# not attach one. It maps the buffer of dd, with two pages to spare.
test_function_with_many_parameters() {
	in_guest copy_btf
	compile -r btf -e 'global calls, returns
		probe kernel.function("do_mmap") { calls += execname() == "dd" && $len == 0x702000 && !$file }
		probe kernel.function("do_mmap").return { returns += execname() == "dd" && $return != 0 }
		probe end { println(calls, " ", returns > calls) }'
	try_profile -- dd if=/dev/zero of=/dev/null bs=$((0x702000 - 0x2000)) count=1 status=none
	expect_stdout '1 1'
}

send_to_port() {
	perl -MIO::Socket::INET -e '$server = IO::Socket::INET->new(LocalAddr => "127.0.0.2:4567", Listen => 1);
		IO::Socket::INET->new(PeerAddr => "127.0.0.2:4567") or die'
}

# The address and the port are the eighth and ninth parameters, or near that.
test_kprobe_reads_parameters_from_the_stack() {
	runs_on 6.1 6.12
	in_guest copy_btf
	compile -r btf -e 'probe kernel.function("__inet_lookup_listener") {
			if ($hnum == 4567) println(ip_ntop($daddr), " ", $dif, " ", $sdif)
		}'
	try_profile --attach kprobe -- send_to_port
	expect_stdout '127.0.0.2 1 0'
}

test_registers_of_a_kernel_function() {
	runs_on 6.1 6.12
	in_guest copy_btf
	compile -r btf -e 'probe kernel.function("vfs_read") {
			if ($count != 0x4321) next
			println(register("rdi") == $file, " ", symname(register("rip")), " ", register("rip") - addr() <= 4)
		}
		probe kernel.function("vfs_read") { if ($count == 0x4321) { print_regs(); print_backtrace() } }
		probe kernel.function("vfs_read").return { if ($count == 0x4321) printf("%x\n", register("rax")) }'
	try_profile -v -- dd if=/dev/zero of=/dev/null bs=$((0x4321)) count=1 status=none
	expect_stdout_has '1 vfs_read 1'
	expect_stdout_has 'RDX: 0000000000004321'
	expect_stdout_has ' : ksys_read+0x'
	[[ $(tail -n 1 stdout) == 4321 ]] || fail "rax is not the result"
	expect_stderr_has 'kprobe on vfs_read, as fentry will not do: a handler reads its registers'
}

# BTF knows the function, but its only code is do_sysinfo.isra.0, whose parameters cannot be trusted.
test_optional_hook_that_is_only_a_clone_is_left_out() {
	runs_on 6.1 newest
	local reader='probe kernel.function("do_sysinfo")%s { read += $info != 0 }'
	local rest='global read, calls
		probe kernel.function("do_sysinfo") { calls += execname() == "getconf" }
		probe end { println(read, " ", calls) }'
	in_guest copy_btf
	if ! in_guest grep -q ' do_sysinfo\.isra' /proc/kallsyms ||
		! ntap -r btf -l 'kernel.function("do_sysinfo")' >/dev/null 2>&1; then
		skip "this kernel's do_sysinfo is no clone that BTF knows"
	fi
	compile -r btf -e "${reader/\%s/?} $rest"
	try_profile -- getconf _PHYS_PAGES
	expect_status 0
	expect_stdout_has '0 1'
	compile -r btf -e "${reader/\%s/} $rest"
	try_profile -- true
	expect_status 1
	expect_stderr_has 'cannot probe do_sysinfo in vmlinux: the compiler reshaped it as do_sysinfo.isra'
}

# Only attaching shows that the kernel keeps tracers out of notify_die.
test_optional_function_that_the_kernel_refuses_is_left_out() {
	local rest='global reads, others probe end { println(reads > 0, " ", others) }
		probe kernel.function("vfs_read") { reads += execname() == "cat" }'
	in_guest copy_btf
	compile -r btf -e "probe kernel.function(\"notify_die\")?, kernel.function(\"_raw_spin_lock\")? { others++ } $rest"
	try_profile -- cat /dev/null
	expect_stdout '1 0'
	expect_stderr_has 'an optional point is left out: cannot probe notify_die in vmlinux'
	expect_stderr_has 'an optional point is left out: cannot probe _raw_spin_lock in vmlinux'
	compile -r btf -e "probe either = kernel.function(\"notify_die\")? { } probe either { others++ } $rest"
	try_profile -- true
	expect_status 1
	expect_stderr_has 'error: cannot probe notify_die in vmlinux'
}

sleep_together() {
	for _ in {1..16}; do
		sleep 4 &
	done
	wait
}

# On two processors a kretprobe follows ten calls at once.
test_returns_beyond_maxactive_are_flagged() {
	in_guest copy_btf
	compile -r btf -e 'global returns
		probe kernel.function("hrtimer_nanosleep").return { returns += execname() == "sleep" }
		probe end { println(returns) }'
	try_profile --attach kprobe -- sleep_together
	expect_stdout 10
	expect_stderr_has 'skipped a return 6 times at hrtimer_nanosleep'
}

# The handler takes the locks and calls the helpers that it is attached to.
test_functions_beneath_bpf_are_survived() {
	in_guest copy_btf
	compile -r btf -e 'probe kernel.function("_raw_spin_*lock_irq*") { println(1) }'
	try_profile -- true
	expect_status 1
	expect_stderr_has 'nothing that kernel.function("_raw_spin_*lock_irq*") matches can be probed'
	expect_stderr_has 'BPF itself depends on it'
	compile -r btf -e 'global hits
		probe kernel.function("_raw_spin_*lock_irq*")?, kernel.function("__rcu_read_*")?,
		      kernel.function("*htab_map_[lu]*_elem"), kernel.function("copy_from_kernel_nofaul?"),
		      kernel.function("vfs_rea[d]") {
			if (execname() == "cat" && hits[kernel_long(task_current()) & 0]++ == 0) println("hit")
		}'
	try_profile -- cat /dev/null
	expect_stdout hit
	expect_stderr_has 'matches cannot be probed, and are left out: _raw_spin_'
}

# The emulated verifier takes most of a minute to give up.
test_verifier_refuses_a_loop_at_its_line() {
	needs long
	in_guest copy_btf
	compile -r btf -e 'global total
		probe kernel.function("vfs_read") {
			for (i = 0; i < $count; i++)
				total++
			for (i = 0; i < $count; i++)
				for (j = 0; j < $count; j++)
					for (k = 0; k < $count; k++)
						total += j
			total--
		}
		probe end { println(total) }'
	try_profile --attach fentry -- true
	expect_status 1
	expect_stderr_has "<input>:7: the kernel's verifier refused this loop, at vfs_read: it has too many"
}

test_verifier_refusal_without_a_log_names_the_probe() {
	in_guest copy_btf
	compile -r btf -e "$(printf 'global a%d[1] ' {1..70})
		probe kernel.function(\"vfs_read\") { $(printf 'a%d[0]++; ' {1..70}) }
		probe end { $(printf 'print(a%d[0]); ' {1..70}) }"
	try_profile --attach fentry -- true
	expect_stderr_has "<input>:2: the kernel's verifier refused this handler, at vfs_read: a kernel probe can use at most 64"
}

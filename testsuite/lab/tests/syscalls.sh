# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# The syscall aliases and the task library, against programs whose calls are known.

build_known_calls() {
	"${CC:-cc}" -D_GNU_SOURCE -O2 -o known_calls "$NTAP_SRCDIR/testsuite/programs/known_calls.c"
}

test_a_wildcard_shows_each_call_with_its_arguments_and_result() {
	build_known_calls
	compile -e 'global tracing
		probe syscall.* {
			if (pid() != target() || execname() != "known_calls") next
			if (name == "getppid") tracing[tid()] = !tracing[tid()]
			else if (tracing[tid()]) printf("%s(%s)", name, argstr)
		}
		probe nd_syscall.*.return {
			if (tracing[tid()] && name != "getppid") println(" = ", retstr)
		}'
	try_profile -- exec ./known_calls
	expect_stdout \
		'pwrite(40, "/no/such", 8, 0) = 8' \
		'mmap(0x10000000, 4096, PROT_READ, MAP_SHARED|MAP_FIXED, 40, 0) = 0x10000000' \
		'openat(AT_FDCWD, 0x10000000, O_WRONLY|O_CREAT|O_CLOEXEC, 0640) = -2 (ENOENT)' \
		'openat(40, "a\tb", O_RDONLY|O_DIRECTORY) = -20 (ENOTDIR)' \
		'lseek(40, -3, SEEK_END) = 5' \
		'getxattr("/no/such", "user.a", 0x0, 0) = -2 (ENOENT)' \
		'connect(99, {AF_INET, 127.0.0.1, 8080}, 16) = -9 (EBADF)' \
		'bind(99, {AF_INET6, 0000:0000:0000:0000:0000:0000:0000:0001, 53}, 28) = -9 (EBADF)' \
		'tgkill(-1, -1, SIGUSR1) = -22 (EINVAL)' \
		'futex(0x10000000, FUTEX_WAKE_PRIVATE, 1, 0x0, 0x0, 0) = 0' \
		'nanosleep([0.020000000], 0x0) = 0' \
		'execve("/no/such", ["x", "y z"], 0x0) = -2 (ENOENT)'
}

test_variables_entry_values_and_counts_are_right() {
	runs_on 6.1 6.12
	build_known_calls
	compile -e 'global interval, total, any
		function is_ours() { return target_set_pid(pid()) && execname() == "known_calls" }
		probe syscall.openat.return {
			if (is_ours() && flags & 0100)
				printdln(" ", @entry(user_string($filename, "absent")), filename,
					filename_unquoted, dfd_str, mode, errno_str(retval))
		}
		probe syscall.connect { if (is_ours()) printdln(" ", sockfd, uaddr_af, uaddr_ip, uaddr_ip_port) }
		probe syscall.nanosleep.return {
			if (!is_ours()) next
			task = task_current()
			printdln(" ", gettimeofday_ms() - @entry(gettimeofday_ms()) >= 20, task_pid(task) == pid(),
				pid2task(tid()) == task, pid2execname(ppid()), task_cpu(task) == cpu(),
				cmdline_args(1, -1, ","), env_var("KNOWN"), proc_mem_txt(), proc_mem_data() < proc_mem_size(),
				task_open_file_handles(task) > 4, task_fd_lookup(task, 40) != 0, isinstr(pstrace(task), " ntaprun("))
		}
		probe syscall.{close,dup}.return { if (is_ours() && $arg1 == 99) interval[name, retval]++ }
		probe syscall_any { if (is_ours() && syscall_nr == syscall_num("close") && int_arg(1) == 99) any++ }
		probe timer.ms(20), end {
			foreach (count = [call, result] in interval) total[call, result] += count
			delete interval
		}
		probe end { foreach ([call, result] in total) printdln(" ", call, result, total[call, result], any) }'
	try_profile -- exec env KNOWN=yes ./known_calls 5000 '' last
	expect_stdout 'absent "/no/such" /no/such AT_FDCWD 416 ENOENT' '99 AF_INET 127.0.0.1 8080' \
		'1 1 1 ntaprun 1 5000,"",last yes 1 1 1 1 1' 'close -9 10000 10000'
}

test_a_cast_reads_the_struct_that_the_caller_passed() {
	build_known_calls
	compile -e 'probe kernel.syscall("nanosleep") {
			if (pid() != target()) next
			time = @cast($arg1, "__kernel_timespec")
			printdln(" ", time->tv_sec, time->tv_nsec)
		}'
	try_profile -- exec ./known_calls
	expect_stdout '0 20000000'
}

test_a_kernel_function_knows_the_call_that_it_is_in() {
	build_known_calls
	compile -e 'probe kernel.function("hrtimer_nanosleep") { if (pid() == target()) println(syscall_name(syscall_nr())) }'
	try_profile -- exec ./known_calls
	expect_stdout nanosleep
}

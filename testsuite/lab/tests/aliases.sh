# shellcheck shell=bash
# SystemTap's aliases, against workloads whose every event is known.

: "${disk=}"

# ALIASES: VARIABLES, for every alias.
alias_table() {
	local bio='name devname sector size rw opf flags ino vcnt idx bdev bdev_contains p_start_sect q'
	local file='name file pathname ino dev devname pos argstr' result='ret retstr error error_str'
	local ends='name sock family saddr sport daddr dport' call='name ptr call_site caller_function'
	local signal='name sig sig_name sinfo si_code task sig_pid pid_name'
	local irq='irq action handler flags flags_str dev_name dev_id next_irqaction dir thread'
	cat <<-TABLE
		ioblock.request, ioblock_trace.request, ioblock_trace.bounce?: $bio
		ioblock.end, ioblock_trace.end: $bio bytes_done error
		ioscheduler.*, ioscheduler_trace.elv_*: name rq rq_flags q elevator_name disk_major disk_minor
		ioscheduler_trace.*plug*: name rq_queue
		vfs.read: $file buf bytes_to_read
		vfs.write: $file buf bytes_to_write
		vfs.readv: $file vec vlen bytes_to_read
		vfs.writev: $file vec vlen bytes_to_write
		vfs.read.return: $file $result buf bytes_to_read bytes_read
		vfs.write.return: $file $result buf bytes_to_write bytes_written
		vfs.readv.return: $file $result vec vlen bytes_to_read bytes_read
		vfs.writev.return: $file $result vec vlen bytes_to_write bytes_written
		_vfs.generic_file_readonly_mmap: name file pathname vma
		_vfs.generic_block_bmap: name mapping block
		vfs.open: name path pathname cred argstr
		vfs.open.return: name path pathname cred argstr $result
		vfs.*_page_cache: name ino dev devname index nrpages
		vfs.*_page_cache.return: name size units retstr
		scheduler.cpu_off: name task_prev task_next idle
		scheduler.cpu_on: name task_prev idle
		scheduler.ctxswitch: name $(echo {prev,next}{_task,_pid,_tid,_task_name,_priority,tsk_state})
		scheduler.tick: name idle
		scheduler.balance: name
		scheduler.wa*: name task task_pid task_tid task_priority task_cpu task_state
		scheduler.migrate: name task pid priority cpu_from cpu_to
		scheduler.process_fork: name parent_pid child_pid
		scheduler.process_wait: name pid
		scheduler.process_exit, scheduler.process_free: name pid priority
		scheduler.kthread_stop: name thread_pid thread_priority
		scheduler.kthread_stop.return: name return_value
		scheduler.signal_send: name pid signal_number
		kprocess.create: task new_pid new_tid
		kprocess.start: pn()
		kprocess.exec: name filename args
		kprocess.exec_complete: success errno
		kprocess.exit: code
		kprocess.release: task released_pid released_tid
		signal.send: $signal shared
		signal.checkperm: $signal
		signal.handle: name sig sig_name sinfo sig_code sig_mode ka_addr
		signal.do_action: name sig sig_name sigact_addr oldsigact_addr sa_handler sa_mask
		netdev.receive, netdev.rx, netdev.*transmit: dev_name length truesize protocol
		netdev.*register, netdev.open, netdev.close, netdev.get_stats: dev_name
		netdev.change_mtu: dev_name old_mtu new_mtu
		netdev.change_mac: dev_name old_mac new_mac mac_len
		netdev.set_promiscuity: dev_name inc enable disable
		netdev.ioctl: cmd arg
		{tcp,udp}.*msg, {tcp,udp}.*msg.return: $ends size
		{tcp,udp}.disconnect: $ends flags
		{tcp,udp}.disconnect.return, tcp.setsockopt.return: name ret
		tcp.setsockopt: name sock family level optname optstr optlen
		tcp.receive: name family protocol saddr sport daddr dport iphdr tcphdr urg ack psh rst syn fin
		vm.pagefault: name address write_access
		vm.pagefault.return: name fault_type
		vm.write_shared: name address
		vm.mmap, vm.munmap: name address length
		vm.oom_kill: name task
		vm.kmalloc, vm.kmem_cache_alloc: $call bytes_req bytes_alloc gfp_flags gfp_flag_name
		vm.kfree, vm.kmem_cache_free: $call
		irq_handler.entry: $irq thread_fn thread_flags
		irq_handler.exit: $irq thread_fn thread_flags ret
		softirq.*: vec_nr
	TABLE
}

# trace FUNCTION: runs script.nto over it. Leaves the distinct lines in stdout, each after its count.
trace() {
	guest_script workload "$@"
	run in_guest ntaprun -c ./workload script.nto
	expect_status 0
	# An interrupt may allocate memory in the midst of the handler for an allocation.
	! grep -vE 'skipped a probe .* at k(malloc|free|mem_cache)' stderr || fail "it warned"
	LC_ALL=C sort stdout | uniq -c | sed 's/^ *//' >counted
	mv counted stdout
}

a_little_of_everything() {
	reads 1
	socket_traffic
}

test_every_alias_loads_with_all_its_variables() {
	local points variables number=0
	connect
	# A few hits of each are enough to show that its reads succeed.
	alias_table | while IFS=: read -r points variables; do
		echo "probe $points { if (hits[$((number++))]++ < 3) printdln(\" \", pn()${variables// /, }) }"
	done >probes
	split -n l/3 probes part_
	for part in part_*; do
		compile -e "global hits $(<"$part")"
		trace a_little_of_everything
		cat stdout >>seen
	done
	for points in ioblock.end scheduler.{tick,cpu_on} vm.{kmalloc,pagefault} softirq.exit; do
		grep -q " $points " seen || fail "$points never fired"
	done
}

# The last read is split into pieces, and must still count once.
disk_and_file_traffic() {
	reads 5 4096 skip=3
	writes 2 8192 seek=10
	reads 1 1048576 skip=1
	mkdir -p /tmp/mounted
	mount -t tmpfs none /tmp/mounted
	mkdir /tmp/mounted/a
	perl -e '$0 = "files"; open(F, "+>/tmp/mounted/a/b"); syswrite(F, "x" x 100); sysseek(F, 0, 0);
		sysread(F, $a, 70); sysread(F, $a, 70); $a = "x" x 9;
		syscall(20, fileno(F), $v = pack("pQpQ", $a, 4, $a, 5), 2);
		open(G, "</tmp/mounted/a"); sysread(G, $a, 1)'
	umount /tmp/mounted
}

# shellcheck disable=SC2016 # The dollars are ntap's.
test_block_and_file_events_are_exact() {
	connect
	in_guest sh -c "echo 256 | tee /sys/block/nvme*/queue/max_sectors_kb"
	# inode_name() and inode_path() follow the layout of the kernel that they are compiled for.
	mkdir types
	in_guest cp /sys/kernel/btf/vmlinux types
	compile -r ./types -e 'global issued, disk = "'"${disk#/dev/}"'"
	probe ioblock.request { if (devname == disk) printdln(" ", name, bio_rw_str(rw), sector, size) }
	probe ioblock.end { if (devname == disk) printdln(" ", name, bio_rw_str(rw), sector, size, error) }
	probe ioscheduler_trace.elv_issue_request {
		if (block_disk_name(q->disk) == "backing") issued[bio_rw_num(rq_flags)] += $rq->__data_len
	}
	probe end { printdln(" ", "issued", issued[BIO_READ], issued[BIO_WRITE]) }
	probe vfs.open { if (execname() == "files") printdln(" ", name, pathname) }
	probe vfs.write {
		if (execname() == "files")
			printdln(" ", name, bytes_to_write, devname, inode_name($file->f_inode),
				 inode_path($file->f_inode))
	}
	probe vfs.writev.return { if (execname() == "files") printdln(" ", name, bytes_to_write, ret) }
	probe vfs.read.return {
		if (execname() == "files")
			printdln(" ", name, pathname, bytes_to_read, bytes_read, error ? error_str : "ok")
	}'
	trace disk_and_file_traffic
	expect_stdout \
		'1 ioblock.end R 2048 1048576 0' '1 ioblock.end R '{24,32,40,48,56}' 4096 0' \
		'1 ioblock.end W '{160,176}' 8192 0' \
		'1 ioblock.request R 2048 1048576' '1 ioblock.request R '{24,32,40,48,56}' 4096' \
		'1 ioblock.request W '{160,176}' 8192' \
		"1 issued $((5 * 4096 + 1048576)) $((2 * 8192))" \
		'1 vfs.open /tmp/mounted/a'{,/b} \
		'1 vfs.read /tmp/mounted/a 1 0 EISDIR' '1 vfs.read /tmp/mounted/a/b 70 '{30,70}' ok' \
		'1 vfs.write 100 N/A a/b /tmp/mounted/a/b' '1 vfs.writev 9 9'
}

# The child's id is 30000. It fails to run one program, runs another, and is killed.
family_life() {
	perl -e '$0 = "parent"; open(F, ">/proc/sys/kernel/ns_last_pid"); print F 29999; close(F);
		pipe(R, W); exec("/no/such") || exec("/bin/sleep", 60) unless $child = fork; close(W); <R>;
		1 until `cat /proc/$child/stat` =~ /sleep. S/; kill("TERM", $child); waitpid($child, 0)'
}

test_process_events_are_exact() {
	compile -e 'global on, off, switched, faults, handled
	@define child %( 30000 %)
	probe kprocess.create { if (new_pid == @child) printdln(" ", pn(), execname(), new_tid) }
	probe kprocess.start { if (pid() == @child) println(pn()) }
	probe kprocess.exec { if (pid() == @child) printdln(" ", pn(), filename) }
	probe kprocess.exec_complete { if (pid() == @child) printdln(" ", pn(), execname(), success, errno) }
	probe kprocess.exit { if (pid() == @child) printdln(" ", pn(), code) }
	probe kprocess.release { if (released_pid == @child) printdln(" ", pn(), execname()) }
	probe signal.send { if (sig_pid == @child) printdln(" ", pn(), sig_name, pid_name, shared) }
	probe signal.handle { if (pid() == @child) printdln(" ", pn(), sig_name) }
	probe scheduler.process_fork { if (child_pid == @child) printdln(" ", pn(), parent_pid == pid()) }
	probe scheduler.wakeup_new { if (task_pid == @child) println(pn()) }
	probe scheduler.process_wait, scheduler.process_exit { if (pid == @child) println(pn()) }
	probe scheduler.cpu_on { on += pid() == @child }
	probe scheduler.cpu_off { off += pid() == @child }
	probe scheduler.ctxswitch { switched += next_pid == @child }
	probe vm.pagefault { faults += pid() == @child }
	probe vm.pagefault.return { handled += pid() == @child }
	probe end {
		printdln(" ", "balanced", on > 1 && on == off && on == switched, faults && faults == handled)
	}'
	trace family_life
	expect_stdout '1 balanced 1 1' '1 kprocess.create parent 30000' \
		'1 kprocess.exec "'{/bin/sleep,/no/such}'"' \
		'1 kprocess.exec_complete '{'parent 0 -2','sleep 1 0'} \
		'1 kprocess.'{'exit 15','release parent',start} \
		'1 scheduler.'{process_exit,'process_fork 1',process_wait,wakeup_new} \
		'1 signal.handle SIGKILL' '1 signal.send SIGTERM sleep 1'
}

# From port 7001 to 7000: 3 times 1000 bytes by TCP, then 50 by UDP. Nothing listens on IPv6.
socket_traffic() {
	perl -MSocket=:all -e '$0 = "sockets";
		sub at { pack_sockaddr_in($_[0], inet_aton("127.0.0.$_[1]")) }
		sub bound { socket(my $s, AF_INET, shift, 0); setsockopt($s, SOL_SOCKET, SO_REUSEADDR, 1);
			setsockopt($s, SOL_SOCKET, SO_LINGER, pack("ii", 1, 0)); bind($s, at(@_)) or die; $s }
		listen($l = bound(SOCK_STREAM, 7000, 2), 1); $c = bound(SOCK_STREAM, 7001, 3);
		setsockopt($c, IPPROTO_TCP, TCP_NODELAY, 1); connect($c, at(7000, 2)); accept($s, $l);
		syswrite($c, "x" x 1000), sysread($s, $a, 4096) for 1..3;
		$r = bound(SOCK_DGRAM, 7000, 2); connect($u = bound(SOCK_DGRAM, 7001, 3), at(7000, 2));
		syswrite($u, "x" x 50); sysread($r, $a, 4096);
		socket($v, AF_INET6, SOCK_STREAM, 0); bind($v, pack_sockaddr_in6(7001, IN6ADDR_LOOPBACK));
		connect($v, pack_sockaddr_in6(7000, IN6ADDR_LOOPBACK))'
}

network_changes() {
	socket_traffic
	ip link add known address 02:00:00:00:00:01 type dummy
	ip link set known address 02:ab:cd:ef:80:ff mtu 1400 promisc on up
	ip link delete known
}

test_network_events_are_exact() {
	local six=0000:0000:0000:0000:0000:0000:0000:0001
	compile -e 'probe {tcp,udp}.sendmsg, {tcp,udp}.recvmsg.return {
		if (execname() == "sockets") printdln(" ", name, saddr, sport, daddr, dport, size)
	}
	probe tcp.setsockopt { if (execname() == "sockets") printdln(" ", name, optstr, optlen) }
	probe tcp.disconnect { if (family == 10) printdln(" ", name, dport) }
	probe tcp.receive { if (syn || psh) printdln(" ", name, saddr, sport, dport, syn, ack) }
	probe netdev.receive, netdev.rx, netdev.*transmit {
		if (dev_name == "lo" && length > 1000) printf("%s %d %#x\n", pn(), length, ntohs(protocol))
	}
	probe netdev.*register, netdev.open, netdev.close { if (dev_name == "known") println(pn()) }
	probe netdev.change_mtu { printdln(" ", pn(), old_mtu, new_mtu) }
	probe netdev.change_mac { printdln(" ", pn(), old_mac, new_mac) }
	probe netdev.set_promiscuity { printdln(" ", pn(), enable) }'
	trace network_changes
	expect_stdout '1 netdev.change_mac 02:00:00:00:00:01 02:ab:cd:ef:80:ff' \
		'1 netdev.change_mtu 1500 1400' '1 netdev.close' '3 netdev.hard_transmit 1066 0x800' \
		'1 netdev.open' '3 netdev.receive 1052 0x800' '1 netdev.register' '3 netdev.rx 1052 0x800' \
		'1 netdev.set_promiscuity 1' '3 netdev.transmit 1066 0x800' '1 netdev.unregister' \
		'1 tcp.disconnect 7000' '1 tcp.ipv4.receive 127.0.0.2 7000 7001 1 1' \
		'3 tcp.ipv4.receive 127.0.0.3 7001 7000 0 1' '1 tcp.ipv4.receive 127.0.0.3 7001 7000 1 0' \
		'1 tcp.ipv4.setsockopt TCP_NODELAY 4' "1 tcp.ipv6.receive $six 7001 7000 1 0" \
		'3 tcp.recvmsg 127.0.0.2 7000 127.0.0.3 7001 1000' \
		'3 tcp.sendmsg 127.0.0.3 7001 127.0.0.2 7000 1000' \
		'1 udp.recvmsg 127.0.0.2 7000 0.0.0.0 0 50' '1 udp.sendmsg 127.0.0.3 7001 127.0.0.2 7000 50'
}

# Closing the disk drops its pages.
cached_read() {
	dd if="$disk" of=/dev/null bs=1M count=1 status=none
}

test_pages_that_enter_and_leave_the_cache_are_counted() {
	connect
	compile -e 'global pages
		probe vfs.*_page_cache.return { if (execname() == "dd") pages[name] += size }
		probe end {
			printdln(" ", pages["vfs.add_to_page_cache"] >= 256, pages["vfs.remove_from_page_cache"] >= 256)
		}'
	trace cached_read
	expect_stdout '1 1 1'
}

# expect_counted LINE...: what `trace` left, in any order.
expect_counted() {
	local lines
	mapfile -t lines < <(printf '%s\n' "$@" | LC_ALL=C sort -t ' ' -k 2)
	expect_stdout "${lines[@]}"
}

# 30 bytes by each kind of local socket, a receive that finds nothing, and a socket that cannot be.
local_socket_traffic() {
	socket_traffic
	perl -MSocket -e '$0 = "sockets";
		for (SOCK_STREAM, SOCK_DGRAM, SOCK_SEQPACKET) {
			socketpair(my $x, my $y, AF_UNIX, $_, 0); send($x, "x" x 30, 0); recv($y, $a, 99, 0);
			recv($y, $a, 99, MSG_DONTWAIT) if $_ == SOCK_DGRAM
		}
		socket($z, AF_INET, SOCK_STREAM, 17)'
}

test_socket_calls_are_exact() {
	needs long
	compile -e 'function show(name, family, type, a, b) {
		if (execname() == "sockets")
			printdln(" ", name, sock_fam_num2str(family), sock_type_num2str(type), a, b)
	}
	probe socket.send, socket.receive { show(name, family, type, size, success) }
	probe socket.sendmsg, socket.recvmsg {
		if (protocol == 6 && execname() == "sockets")
			printdln(" ", name, sock_prot_num2str(protocol), sock_state_num2str(state), size)
	}
	probe socket.create.return { if (!success) show(name, family, type, protocol, err) }
	probe socket.close { if (protocol == 17) show(name, family, type, protocol, state) }'
	trace local_socket_traffic
	expect_counted '2 socket.close INET DGRAM 17 1' '1 socket.create.return INET STREAM 17 -93' \
		'1 socket.receive INET DGRAM 50 1' '3 socket.receive INET STREAM 1000 1' \
		'1 socket.receive LOCAL '{'DGRAM -11 0',{DGRAM,SEQPACKET,STREAM}' 30 1'} \
		'3 socket.recvmsg TCP CONNECTED 4096' \
		'1 socket.send INET DGRAM 50 1' '3 socket.send INET STREAM 1000 1' \
		'1 socket.send LOCAL '{DGRAM,SEQPACKET,STREAM}' 30 1' '3 socket.sendmsg TCP CONNECTED 1000'
}

# The namespaces 1 and 2, with this one as their router. One hardware address saves asking for any.
route_between_namespaces() {
	local side link=(address 02:00:00:00:00:01 arp off up)
	sysctl -qw net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
	for side in 1 2; do
		ip netns add $side
		ip link add router$side type veth peer name end$side netns $side
		ip -batch - <<-COMMANDS
			link set router$side ${link[*]}
			address add 10.0.$side.1/24 dev router$side
			address add fd0$side::1/64 dev router$side nodad
		COMMANDS
		ip -n $side -batch - <<-COMMANDS
			link set end$side ${link[*]}
			address add 10.0.$side.2/24 dev end$side
			address add fd0$side::2/64 dev end$side nodad
			route add default via 10.0.$side.1
			route add ::/0 via fd0$side::1
		COMMANDS
	done
}

# Nothing listens.
packets_across() {
	ip netns exec 1 bash -c 'echo hi >/dev/udp/10.0.2.2/7000; ! : 2>/dev/null >/dev/tcp/fd02::2/7000'
}

test_packets_pass_each_netfilter_place_once() {
	needs long
	local four='10.0.1.2 10.0.2.2 17 31 0' six
	six="$(echo fd0{1,2}:0000:0000:0000:0000:0000:0000:0002) 6 80 1"
	in_guest route_between_namespaces
	compile -e 'probe netfilter.ip.* {
		if (dport == 7000) printdln(" ", pn(), indev_name . ">" . outdev_name, saddr, daddr, protocol, length, syn)
	}
	probe netfilter.ipv4.local_in {
		if (dport == 7000)
			printdln(" ", pf, substr(data_hex, 0, 8), strlen(data_hex), substr(data_str, strlen(data_str) - 4, 4))
	}'
	trace packets_across
	in_guest sh -c 'ip -all netns delete; sysctl -qw net.ipv4.ip_forward=0 net.ipv6.conf.all.forwarding=0'
	expect_counted '1 ipv4 4500001f 62 hi\n' \
		'1 netfilter.ip.'{'forward router1>router2','local_in end2>','local_out >end1'}" "{"$four","$six"} \
		'1 netfilter.ip.post_routing '{'>end1','router1>router2'}" "{"$four","$six"} \
		'1 netfilter.ip.pre_routing '{'end2>','router1>'}" "{"$four","$six"}
}

# Prints the disk, once the kernel has done with reading it.
add_scsi_disk() {
	modprobe sd_mod
	modprobe scsi_debug delay=0
	wait_until compgen -G '/sys/bus/pseudo/drivers/scsi_debug/adapter0/host*/target*/*/block/*' >/dev/null
	wait_until test -b /dev/sda
	dd if=/dev/sda of=/dev/null count=1 status=none
	echo /dev/sda
}

scsi_traffic() {
	reads 3 4096
	writes 2 8192
	echo offline >/sys/block/sda/device/state
}

test_scsi_commands_are_exact() {
	needs long
	disk=$(in_guest add_scsi_disk)
	compile -e 'global entered
	probe scsi.ioentry { entered[req_addr] = 1; printdln(" ", name, disk_major, disk_minor, req_addr->__data_len) }
	probe scsi.iodispatching { printdln(" ", name, data_direction_str, request_bufflen, entered[req_addr]) }
	probe scsi.iodone { printdln(" ", name, host_no, channel, dev_id, lun, device_state_str) }
	probe scsi.iocompleted { printdln(" ", name, data_direction_str, goodbytes) }
	probe scsi.set_state { printdln(" ", name, old_state_str, state_str) }'
	trace scsi_traffic
	in_guest modprobe -r scsi_debug
	expect_counted '1 scsi.set_state RUNNING OFFLINE' \
		'2 scsi.'{'iocompleted TO_DEVICE 8192','iodispatching TO_DEVICE 8192 1','ioentry 8 0 8192'} \
		'3 scsi.'{'iocompleted FROM_DEVICE 4096','iodispatching FROM_DEVICE 4096 1','ioentry 8 0 4096'} \
		'5 scsi.iodone 0 0 0 0 RUNNING'
}

# A thread, a child that runs another program, and a heap that grows.
thread_and_child() {
	perl -Mthreads -e '$0 = "family"; threads->create(sub { 1 })->join;
		fork or exec "true"; wait; syscall(12, syscall(12, 0) + 1001 * 4096)'
}

test_processes_and_threads_begin_and_end() {
	needs long
	compile -e 'probe process.begin, process.end, process.thread.* {
		if (execname() == "family" || execname() == "true") printdln(" ", pn(), execname())
	}
	probe vm.brk { if (execname() == "family" && length == 1001 * 4096) println(name) }'
	trace thread_and_child
	expect_counted '1 brk' '1 process.'{begin,end}' '{family,true} '1 process.thread.'{begin,end}' family'
}

# serve_nfs PACKAGES: mounts one folder of this guest's from itself, as /tmp/3 and /tmp/4.
serve_nfs() {
	PATH+=:$1/sbin:$1/usr/sbin
	export LD_LIBRARY_PATH=$1/lib/x86_64-linux-gnu:$1/usr/lib/x86_64-linux-gnu
	echo '_rpc:x:999:999::/:' >>/etc/passwd
	mkdir -p /run/rpcbind /var/lib/nfs /tmp/{served,3,4}
	touch /var/lib/nfs/{etab,rmtab}
	modprobe -a nfsd nfsv3 nfsv4
	mount -t nfsd none /proc/fs/nfsd
	mount -t tmpfs none /tmp/served
	sysctl -qw fs.leases-enable=0 # a delegation would make the client try again
	rpcbind
	exportfs -i -o rw,fsid=0,no_root_squash,no_subtree_check 127.0.0.1:/tmp/served
	rpc.mountd
	rpc.nfsd --grace-time 10 --lease-time 10 2
	mount -i -t nfs -o vers=3,wsize=4096,addr=127.0.0.1,mountproto=tcp,nolock 127.0.0.1:/tmp/served /tmp/3
	mount -i -t nfs -o vers=4.1,wsize=4096,addr=127.0.0.1,clientaddr=127.0.0.1 127.0.0.1:/ /tmp/4
	wait_until grep -q Y /proc/fs/nfsd/v4_end_grace
}

# A write that takes two requests is not stable, and so is committed.
nfs_traffic() {
	local version
	for version in 3 4; do
		perl -MFcntl -e 'chdir "/tmp/" . ($v = shift); stat "absent$v"; mkdir "folder$v";
			sysopen(F, "old$v", O_RDWR | O_CREAT) or die; sysseek(F, 4096, 0); syswrite(F, "x" x 8192);
			close F; sysopen(F, "old$v", O_RDONLY | O_DIRECT); sysseek(F, 4096, 0); sysread(F, $a, 100);
			close F; rename "old$v", "new$v"; unlink "new$v"' "$version"
	done
}

test_nfs_requests_are_exact() {
	needs long
	local packages three='3 127.0.0.1: 6 0' four='4 127.0.0.1: 6 0'
	packages=$("$NTAP_SRCDIR/runtime/fetch_packages" amd64 nfs-kernel-server rpcbind libtirpc3 libwrap0) ||
		skip "apt offers no NFS server"
	in_guest serve_nfs "$packages"
	mkdir types
	in_guest cp /sys/kernel/btf/{vmlinux,nfsd} types
	compile -r ./types -e 'probe nfsd.proc.entries, nfsd.entries {
		if (!isinstr(name, "lookup") || isinstr(argstr, "absent"))
			printdln(" ", name, version, substr(client_ip, 0, 10), proto, uid, argstr)
	}
	probe nfsd.proc.lookup.return, nfsd.unlink.return {
		if (isinstr(filename, "absent") || name == "nfsd.unlink.return") printdln(" ", name, filename, retstr)
	}
	probe nfsd.proc4.write { println(d_name(fh->fh_dentry)) }
	probe nfsd.dispatch { if (proc == 14) printdln(" ", name, prog, version) }'
	trace nfs_traffic
	retire_guest
	expect_counted \
		"1 nfsd."{proc3.,}"lookup $three absent3" "1 nfsd."{proc4.,}"lookup $four absent4" \
		'1 nfsd.proc'{'3.lookup.return absent3','4.lookup.return absent4'}' 2' \
		"1 nfsd.create $three folder3" "1 nfsd.proc3.create $three old3" \
		"1 nfsd."{proc4.,}"create $four folder4" \
		"1 nfsd."{proc3.,}"write $three 4096,"{4096,8192} "1 nfsd.proc4.write $four 4096,"{4096,8192} \
		"1 nfsd."{proc3.,}"commit $three 0,0" "1 nfsd."{proc4.,}"commit $four 0,0" \
		"1 nfsd."{proc3.,}"read $three 100,4096" "1 nfsd.proc4.read $four 100,4096" \
		"1 nfsd.proc3.rename $three old3,new3" "1 nfsd.proc4.rename $four old4,new4" \
		"1 nfsd.rename "{"$three old3","$four old4"} \
		"1 nfsd."{proc3.remove,unlink}" $three new3" "1 nfsd."{proc4.remove,unlink}" $four new4" \
		'1 nfsd.unlink.return new'{3,4}' 0' '1 nfsd.dispatch 100003 3' '2 old4'
}

write_through_buffers() {
	dd if=/dev/zero of="$disk" bs=100 count=1 seek=41 conv=fsync status=none
}

# Later kernels write to a block device without these helpers.
test_buffer_helpers() {
	[[ $NTAP_SERIES == 6.1 ]] || skip "only Linux 6.1 uses them for a block device"
	connect
	compile -e 'probe _vfs.block_prepare_write { if (execname() == "dd") printdln(" ", name, write_from, write_upto) }
		probe _vfs.block_write_begin { if (execname() == "dd") printdln(" ", name, pos, len) }
		probe _vfs.block_write_end { if (execname() == "dd") printdln(" ", name, pos, len, copied) }'
	trace write_through_buffers
	expect_stdout '1 _vfs.block_prepare_write 4 104' '1 _vfs.block_write_begin 4100 100' \
		'1 _vfs.block_write_end 4100 100 100'
}

test_node_of_an_address() {
	compile -e 'probe syscall.umask {
			println(addr_to_node(task_current()))
			try { println(addr_to_node(4096)) } catch (why) { println(why) }
			try { println(addr_to_node(@var("high_memory"))) } catch { println("past the end") }
			println("last ", addr_to_node(@var("high_memory") - 1))
		}'
	try_profile -- perl -e 'syscall(95, 0)'
	expect_stdout 0 "0x1000 is not in the kernel's direct map" 'past the end' 'last 0'
}

# shellcheck shell=bash
# shellcheck disable=SC2016 # The $ in scripts is ntap's.
# Hits that the kernel skips: each is handled after all, or counted and told; and nothing else is.

: "${disk=}"

preemption=/sys/kernel/debug/sched/preempt

copy_btf() {
	mkdir -p btf
	(cd /sys/kernel/btf && cp vmlinux "$@" "$OLDPWD/btf")
}

set_preemption() {
	[[ ! -e $preemption ]] || echo "$1" >$preemption
}

# Until the test ends. PREEMPT_RT always does.
preempt_fully() {
	usual_mode=$(in_guest sed -E 's/.*\((.*)\).*/\1/' $preemption) || true
	trap 'in_guest set_preemption "$usual_mode"' EXIT
	in_guest set_preemption full
}

# crowd TASKS WRITES: all on one CPU.
crowd() {
	local task
	for ((task = 0; task < $1; task++)); do
		taskset -c 1 dd if=/dev/zero of=/dev/null bs=7 count="$2" status=none &
	done
	wait
}

# Handlers that take most of a task's time, so that it is in one when it is preempted. The timer
# empties the array meanwhile, which loses a hit unless a drain waits for a preempted handler.
compile_dawdler() {
	in_guest copy_btf
	compile -r btf -e 'global hits, sums
		function dawdle() { for (i = 0; i < 100; i++) sum += gettimeofday_ns(); return sum != 0 }
		probe kernel.function("write_null") { if ($count == 7) hits["call"] += dawdle() }
		probe kernel.function("write_null").return { if ($return == 7) hits["return"] += dawdle() }
		probe kernel.trace("sys_exit") { if ($ret == 7 && execname() == "dd") hits["exit"] += dawdle() }
		probe timer.ms(50), end { foreach (kind in hits) sums[kind] += hits[kind]; delete hits }
		probe end { println(sums["call"], " ", sums["return"], " ", sums["exit"]) }'
}

# skipped_at SITE: the sum of what the warnings say.
skipped_at() {
	sed -nE "s/.*skipped a probe ([0-9]+) times? at $1\..*/\1/p" stderr | awk '{ n += $1 } END { print n + 0 }'
}

test_preempted_probe_hides_no_hit() {
	runs_on 6.1 newest newest-rt
	preempt_fully
	compile_dawdler
	try_profile -v -- crowd 2 6000
	expect_stdout '12000 12000 24000'
	expect_stderr_has 'hits at write_null, which the kernel would have skipped'
	expect_stderr_lacks warning
}

test_hits_that_find_every_stand_in_preempted_are_counted() {
	needs long
	runs_on 6.1 newest-rt
	local calls returns lost
	preempt_fully
	compile_dawdler
	try_profile -- crowd 24 1000
	read -r calls returns _ <stdout
	lost=$(skipped_at write_null)
	((lost > 0)) || exit "$TRY_AGAIN"
	((calls + returns + lost == 48000)) || fail "$calls calls, $returns returns and $lost lost"
}

plug_in_drive() {
	modprobe nvme
	wait_until compgen -G '/sys/bus/pci/drivers/nvme/*/nvme/*/nvme*n1' >/dev/null
}

# Its completions are interrupts, which often come during a probe.
read_drive() {
	local found=(/sys/bus/pci/drivers/nvme/*/nvme/*/nvme*n1)
	disk=/dev/${found[0]##*/} fio_jobs 32 "$1" read:4096
}

test_skipped_kprobes_are_counted() {
	local built answered lost
	in_guest plug_in_drive
	in_guest copy_btf nvme_core
	# The first probe dawdles, so that interrupts come while it runs.
	compile -r btf -e 'global built, answered
		probe module("nvme_core").function("nvme_setup_cmd") {
			for (i = 0; i < 100; i++) sum += gettimeofday_ns()
			built += sum != 0
		}
		probe kernel.function("blk_mq_complete_request_remote") { answered++ }
		probe end { println(built, " ", answered) }'
	try_profile --attach kprobe -- read_drive 6000
	read -r built answered <stdout
	lost=$(skipped_at blk_mq_complete_request_remote)
	((lost > 0)) || exit "$TRY_AGAIN"
	((built == 6000 && answered + lost == 6000)) || fail "$built built, $answered answered, $lost lost"
}

read_both() {
	read_drive 6000
	rm fio.json
	reads 7
}

# The script's own probe is there to be interrupted.
test_skips_of_another_drivers_hits_raise_no_alarm() {
	needs long
	connect
	in_guest plug_in_drive
	compile -e 'profile nvme_tcp_host by op, size
		declare kernel { function blk_mq_start_request(struct request *rq) }
		global started
		probe kernel.function("blk_mq_start_request") { started++ }
		probe end { if (!started) error("nothing was started") }'
	profile -v --attach kprobe -- read_both
	grep -q 'no handler ran for .* at blk_mq_complete_request_remote' stderr || exit "$TRY_AGAIN"
	expect 'host | none_lost, tallies([{op: "read", size: 4096, count: 7}])'
	expect '.losses | equals([])'
}

# The drive's interrupts complete its requests in the midst of the host's probe. Flights start there
# too, but only those that fail unsent.
test_skips_where_only_failures_start_raise_no_alarm() {
	needs long
	connect -d 5
	compile -e 'profile nvme_tcp_host by op, size'
	profile -v -- fio_jobs 8 300
	grep -qE 'hits? at block_rq_complete' stderr || exit "$TRY_AGAIN"
	expect '[.jobs[] | .by + {count}] as $jobs | host | none_lost, tallies($jobs)'
	expect '.losses | equals([])'
}

reload_between_reads() {
	reads 20
	fabric down
	rmmod nvme_tcp
	disk=$(fabric up)
	reads 30 8192
}

test_module_that_is_reloaded_under_kprobes_is_reported() {
	needs long
	connect
	profile --attach kprobe -- reload_between_reads
	expect '[.losses[] | select(.kind == "missing_hook").message | split(",")[0]]
		| equals(["Module nvme_tcp was unloaded"])'
}

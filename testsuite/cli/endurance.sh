# shellcheck shell=bash
# shellcheck disable=SC2016 # eval expands it.
# Many runs, and a long one, leave nothing behind and do not grow.

# shellcheck source=testsuite/lib/live.sh
source "$NTAP_SRCDIR/testsuite/lib/live.sh"

count_programs() {
	grep -c 'bpf_prog_[0-9a-f]*_site_' /proc/kallsyms || true
}

test_a_hundred_runs_leave_nothing() {
	needs long root uprobes btf
	cp stamper mine
	mkdir home tmp
	local before
	before=$(count_programs)
	ntaprun spdk_tcp_stages --no-causes -c "./mine 1; grep -c 'bpf_prog_[0-9a-f]*_site_' /proc/kallsyms >during" >/dev/null
	(($(<during) > before)) || skip "this kernel does not list its BPF programs"
	for _ in {1..100}; do
		HOME=$PWD/home TMPDIR=$PWD/tmp ntaprun spdk_tcp_stages --no-causes --format json -c './mine 10' >>reports
	done
	expect_jsonl 'map(.profiles[].completed) | [length, unique] | equals([200, [10]])' reports
	eventually eval '(($(count_programs) <= before))' || fail "$(count_programs) programs are left"
	[[ -z $(find home tmp -mindepth 1) ]] || fail "left: $(find home tmp -mindepth 1)"
}

resident_kib() {
	awk '$1 == "RssAnon:" { print $2 }' "/proc/$1/status"
}

test_memory_stays_flat_for_twenty_minutes() {
	needs long root uprobes btf
	cp stamper mine
	ntaprun nvme_stages --no-causes --interval 1 --format json -c 'while ./mine 500; do sleep 0.2; done' >reports 2>log &
	local early_kib late_kib
	sleep 60
	early_kib=$(resident_kib $!)
	sleep 1140
	late_kib=$(resident_kib $!)
	kill -TERM $!
	wait $!
	echo "$early_kib KiB after a minute, $late_kib KiB at the end" | tee "${case_folder:?}/note"
	((late_kib <= early_kib * 11 / 10)) || fail "it grew"
	expect_jsonl 'intervals_add_up, (length | within(1150; 1250))' reports
}

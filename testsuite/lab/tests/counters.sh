# shellcheck shell=bash
# The perf.* points, on a program whose events are known.

build_toucher() {
	cat >toucher.c <<-'C'
		#include <sys/mman.h>
		#include <sys/prctl.h>
		#include <time.h>
		#include <unistd.h>
		static void touch(int pages) {
			volatile char *memory = mmap(0, 4096 * pages, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			for (int page = 0; page < pages; page++) memory[4096 * page] = 1;
		}
		int main(void) {
			touch(1);
			prctl(PR_SET_NAME, "touching");
			touch(300);
			prctl(PR_SET_NAME, "napping");
			for (int nap = 0; nap < 20; nap++) usleep(10000);
			prctl(PR_SET_NAME, "spinning");
			for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;) continue;
		}
	C
	cc -static -o toucher toucher.c
}

# Each CPU counts for itself, so the program stays on one.
test_counters_fire_for_known_events() {
	build_toucher
	compile -e 'global faults, tenths, in_user, switches, by_period, by_rate, fallback
		probe perf.sw.page_faults.sample(1) { if (execname() == "touching") { faults++; in_user += user_mode() } }
		probe perf.type(1).config(2).sample(10) { if (execname() == "touching") tenths++ }
		probe perf.sw.context_switches.sample(1) { if (execname() == "napping") switches++ }
		probe perf.sw.cpu_clock.sample(10000000) { if (execname() == "spinning") by_period++ }
		probe perf.sw.cpu_clock.hz(50) { if (execname() == "spinning") by_rate++ }
		probe perf.type(1).config(999)!, perf.sw.task_clock.hz(50) { fallback = pn() }
		probe end {
			printf("{\"faults\": [%d, %d, %d], \"switches\": %d, \"by_period\": %d, \"by_rate\": %d, \"fallback\": \"%s\"}\n",
			       faults, in_user, tenths, switches, by_period, by_rate, fallback)
		}'
	in_guest ntaprun -c 'taskset 1 ./toucher' script.nto >result.json
	expect '(.faults | equals([300, 300, 30])), (.fallback | test("^perf.sw.task_clock"))'
	expect_timing '(.switches | within(20; 30)), (.by_period | within(35; 60)), (.by_rate | within(18; 30))'
}

test_cpu_without_counters_is_an_error() {
	! in_guest compgen -G '/sys/bus/event_source/devices/cpu*' || skip "this guest's CPU has counters"
	compile -e 'global n; probe perf.hw.instructions { n++ }'
	run in_guest ntaprun -T 1 script.nto
	expect_status 1
	expect_stdout
	expect_stderr_has 'this machine has no counter for perf.type(0).config(1)'
	expect_stderr_has 'most virtual machines have none'
}

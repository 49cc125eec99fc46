# shellcheck shell=bash disable=SC2016 # A $ in single quotes is ntap's.
# --counters: a stage that computes is told from one that sleeps, and from one that waits for a CPU.

# In the guest.

# A rival on the same CPU takes half of it.
bake_beside_rival() {
	taskset -c 0 sh -c 'while :; do :; done' &
	taskset -c 0 "$@"
	kill $!
}

# Outside.

compile_worker() {
	cat >worker.c <<-'C'
		#include <sys/mman.h>
		#include <time.h>
		#include <unistd.h>

		#define MARK(name) __attribute__((noipa)) void name(int id) { (void)id; }
		MARK(begin) MARK(computed) MARK(slept) MARK(touched)

		static long cpu_ns(void)
		{
			struct timespec now;

			clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
			return now.tv_sec * 1000000000L + now.tv_nsec;
		}

		int main(void)
		{
			for (int id = 0; id < 5; id++) {
				char *pages = mmap(0, 100 << 12, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

				begin(id);
				for (long until_ns = cpu_ns() + 100000000; cpu_ns() < until_ns;)
					continue;
				computed(id);
				for (int i = 0; i < 4; i++)
					usleep(25000);
				slept(id);
				for (int i = 0; i < 100; i++)
					pages[i << 12] = 1;
				touched(id);
			}
		}
	C
	cc -O1 -g -o worker worker.c
	compile --counters -e '
		pipeline work (id) {
			start process("./worker").function("begin") { id = $id }
			stage compute until process("./worker").function("computed") { id = $id }
			stage sleep.early until process("./worker").function("slept") at hit_ns() - 1000 { id = $id }
			stage sleep.late until process("./worker").function("slept") { id = $id }
			stage touch until process("./worker").function("touched") { id = $id }
		}
		profile work'
}

test_computing_is_told_from_waiting() {
	compile_worker
	profile -- bake_beside_rival ./worker
	local mean='def mean(counter): .counters | counter | .sum / .count; .profiles[0].groups[0] |'
	expect "$mean"' stage("compute", "sleep", "touch").counters.cpu_ns.count | within(4; 5)'
	expect_timing "$mean"' stage("compute") | (mean(.cpu_ns) | within(95 | ms; 115 | ms)),
		(.mean_ns | within(150 | ms; infinite)), (mean(.switches) | within(2; infinite))'
	expect_timing "$mean"' stage("sleep") | (mean(.cpu_ns) | within(1; 15 | ms)), (mean(.switches) | within(4; 6))'
	expect "$mean"' stage("touch") | mean(.page_faults) | within(100; 102)'
	in_guest test -d /sys/bus/event_source/devices/cpu ||
		expect "$mean"' stage("compute").counters | [.cycles, .instructions, .cache_misses] | equals([null, null, null])'
}

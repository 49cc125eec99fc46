#include "runtime/run/load/counters.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/bpf/abi.h"

static bool watches_data(const struct manifest_site *site)
{
	return site->length != 0;
}

static bool aim_breakpoint(struct running_kernel *kernel, const struct manifest_site *site,
			   struct perf_event_attr *counter, struct error *error)
{
	uint64_t address = 0;

	if (site->symbol[0]) {
		const struct kallsyms *symbols = running_symbols(kernel, error);

		if (!symbols ||
		    !kallsyms_address(symbols, KERNEL_PROPER, site->symbol, &address, error))
			return false;
	}
	counter->config = 0;
	counter->bp_type = site->config;
	counter->bp_addr = address + site->offset;
	counter->bp_len = site->length;
	return true;
}

/*
 * Asked for as a frequency, a rate that the kernel would throttle is refused. A counter that is not
 * pinned would take turns with others, and miss events without a word.
 */
bool counter_describe(struct running_kernel *kernel, const struct manifest_site *site,
		      struct perf_event_attr *counter, struct error *error)
{
	bool is_clock = site->kind == SITE_PROFILE;

	*counter = (struct perf_event_attr){
		.type = is_clock ? PERF_TYPE_SOFTWARE : site->type,
		.size = sizeof(struct perf_event_attr),
		.config = is_clock ? PERF_COUNT_SW_CPU_CLOCK : site->config,
		.sample_period = site->hz ?: site->period,
		.freq = site->hz != 0,
		.pinned = !is_clock,
		.disabled = true,
	};
	return !watches_data(site) || aim_breakpoint(kernel, site, counter, error);
}

static bool is_too_fast(const struct manifest_site *site)
{
	return site->hz > running_setting("/proc/sys/kernel/perf_event_max_sample_rate", INT32_MAX);
}

/* Drivers differ in how they say so. */
static bool means_absent(const struct manifest_site *site, int error_number)
{
	return error_number == ENOENT || error_number == ENODEV || error_number == EOPNOTSUPP ||
	       (error_number == EINVAL && !is_too_fast(site));
}

bool counter_exists(struct running_kernel *kernel, const struct manifest_site *site,
		    struct error *error)
{
	struct perf_event_attr counter;
	struct error why = { 0 };

	if (!counter_describe(kernel, site, &counter, &why)) {
		*error = error->cause[0] ? *error : why;
		return false;
	}

	int event = (int)syscall(SYS_perf_event_open, &counter, -1, sched_getcpu(), -1,
				 PERF_FLAG_FD_CLOEXEC);
	int error_number = event < 0 ? errno : 0;

	if (event >= 0)
		close(event);
	if (!means_absent(site, error_number))
		return true;
	if (!error->cause[0])
		counter_explain(site, error_number, error);
	return false;
}

/* A pinned counter for which the CPU has no room reads as empty. */
bool counter_is_running(int event)
{
	uint64_t count;

	if (read(event, &count, sizeof(count)) != 0)
		return true;
	errno = EBUSY;
	return false;
}

void counter_explain(const struct manifest_site *site, int error_number, struct error *error)
{
	if (watches_data(site)) {
		fail(error, "cannot set a hardware breakpoint for %s: %s", site->name,
		     error_number == ENOSPC ? "the CPU's four are in use" : strerror(error_number));
		if (error_number == EINVAL)
			with_help(
				error,
				"the address must be a multiple of the length, and not in the kernel's entry area");
		return;
	}
	if (means_absent(site, error_number)) {
		fail(error, "this machine has no counter for %s", site->name);
		with_help(error,
			  site->type == PERF_TYPE_SOFTWARE
				  ? "ntap -l 'perf.sw.*' lists the kernel's own counters"
				  : "CPUs differ in their counters, and most virtual machines have "
				    "none; perf.sw.cpu_clock works everywhere");
		return;
	}
	fail(error, "cannot sample %s: %s", site->name, strerror(error_number));
	if (error_number == EBUSY || error_number == ENOSPC)
		with_help(error, "the CPU's counters are all in use; probe fewer at once");
	else if (is_too_fast(site))
		with_help(error,
			  "ask for fewer, or raise the sysctl kernel.perf_event_max_sample_rate");
}

void counters_offer(int map, uint32_t cpus)
{
	static const uint64_t configs[NTAP_COUNTED] = {
		[NTAP_PAGE_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS,
		[NTAP_CYCLES] = PERF_COUNT_HW_CPU_CYCLES,
		[NTAP_INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
		[NTAP_CACHE_MISSES] = PERF_COUNT_HW_CACHE_MISSES,
	};

	for (uint32_t counted = NTAP_FIRST_PERF_COUNTED; counted < NTAP_COUNTED; counted++) {
		struct perf_event_attr counter = {
			.type = counted == NTAP_PAGE_FAULTS ? PERF_TYPE_SOFTWARE
							    : PERF_TYPE_HARDWARE,
			.size = sizeof(counter),
			.config = configs[counted],
			.pinned = true,
		};

		for (uint32_t cpu = 0; cpu < cpus; cpu++) {
			uint32_t index = ntap_perf_index(cpu, counted);
			int event = (int)syscall(SYS_perf_event_open, &counter, -1, cpu, -1,
						 PERF_FLAG_FD_CLOEXEC);

			if (event < 0)
				continue;
			bpf_map_update_elem(map, &index, &event, BPF_ANY);
			close(event);
		}
	}
}

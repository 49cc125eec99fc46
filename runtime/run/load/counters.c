#include "runtime/run/load/counters.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/system/kernel/running.h"

/*
 * Asked for as a frequency, a rate that the kernel would throttle is refused. A counter that is not
 * pinned would take turns with others, and miss events without a word.
 */
struct perf_event_attr counter_of(const struct manifest_site *site)
{
	bool is_clock = site->kind == SITE_PROFILE;

	return (struct perf_event_attr){
		.type = is_clock ? PERF_TYPE_SOFTWARE : site->type,
		.size = sizeof(struct perf_event_attr),
		.config = is_clock ? PERF_COUNT_SW_CPU_CLOCK : site->config,
		.sample_period = site->hz ?: site->period,
		.freq = site->hz != 0,
		.pinned = !is_clock,
		.disabled = true,
	};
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

bool counter_exists(const struct manifest_site *site, struct error *error)
{
	struct perf_event_attr counter = counter_of(site);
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

#include "runtime/load/probes.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/base/file.h"
#include "runtime/kernel/access.h"

/*
 * -c follows the command's children, so its breakpoints go into every process that runs the file,
 * and BPF ignores strangers. That would be too dear for a library that the whole machine uses.
 */
static pid_t breakpoint_pid(const struct manifest_site *site, const struct ntap_config *config)
{
	if (!config->target_pid || (config->follows_family && !site->is_library))
		return -1;
	return (pid_t)config->target_pid;
}

static bool keep(struct probe *probe, const struct object *object, struct bpf_link *link)
{
	if (link)
		PUSH(object->arena, probe->links, link);
	return link != NULL;
}

static bool attach_uprobe(struct probe *probe, const struct object *object)
{
	const struct manifest_site *site = probe->site;
	LIBBPF_OPTS(bpf_uprobe_opts, how, .retprobe = site->is_return,
		    .ref_ctr_offset = site->semaphore);

	return keep(probe, object,
		    bpf_program__attach_uprobe_opts(probe->program,
						    breakpoint_pid(site, &object->config),
						    site->owner, site->offset, &how));
}

/* Asked for as a frequency, a rate that the kernel would throttle is refused. */
static bool attach_profile(struct probe *probe, const struct object *object)
{
	struct perf_event_attr clock = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(clock),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_freq = probe->site->hz,
		.freq = true,
		.disabled = true,
	};

	for (uint32_t cpu = 0; cpu < object->config.cpus; cpu++) {
		int event = (int)syscall(SYS_perf_event_open, &clock, -1, cpu, -1,
					 PERF_FLAG_FD_CLOEXEC);

		if (event < 0 && errno == ENODEV) /* it is offline */
			continue;
		if (event < 0)
			return false;
		if (!keep(probe, object, bpf_program__attach_perf_event(probe->program, event))) {
			close(event);
			return false;
		}
	}
	return true;
}

static bool attach(struct probe *probe, const struct object *object)
{
	const struct manifest_site *site = probe->site;

	switch (site->kind) {
	case SITE_TRACEPOINT:
		return keep(probe, object,
			    bpf_program__attach_raw_tracepoint(probe->program, site->name));
	case SITE_KERNEL_FUNCTION:
		return keep(probe, object,
			    object->uses_kprobes
				    ? bpf_program__attach_kprobe(probe->program, site->is_return,
								 site->name)
				    : bpf_program__attach_trace(probe->program));
	case SITE_USER_FUNCTION:
		return attach_uprobe(probe, object);
	case SITE_PROFILE:
		return attach_profile(probe, object);
	}
	return false;
}

static void explain(const struct manifest_site *site, bool uses_kprobes, int error_number,
		    struct error *error)
{
	bool is_user = site->kind == SITE_USER_FUNCTION;
	bool is_kprobe = site->kind == SITE_KERNEL_FUNCTION && uses_kprobes;

	if (site->kind == SITE_PROFILE)
		fail(error, "cannot sample the CPUs %lld times a second: %s", (long long)site->hz,
		     strerror(error_number));
	else
		fail(error, "cannot attach to %s in %s: %s", site->name, site->owner,
		     strerror(error_number));
	if (site->kind == SITE_PROFILE && error_number == EINVAL)
		with_help(error,
			  "ask for fewer, or raise the sysctl kernel.perf_event_max_sample_rate");
	else if (is_user && !file_exists("/sys/bus/event_source/devices/uprobe"))
		with_help(error, "this kernel lacks uprobes (CONFIG_UPROBE_EVENTS)");
	else if (is_kprobe && !file_exists("/sys/bus/event_source/devices/kprobe"))
		with_help(error,
			  "this kernel lacks kprobes (CONFIG_KPROBE_EVENTS); try a tracepoint");
	else if (!check_lockdown(error))
		return;
	else if (error_number == EPERM || error_number == EACCES)
		with_help(error, "run it as root");
	else if (site->kind == SITE_KERNEL_FUNCTION)
		with_help(error,
			  "the kernel does not let every function be probed; try its caller");
}

static struct probes *try_attach(const struct bundle *bundle, const struct plan *plan,
				 const struct run_options *options, bool uses_kprobes,
				 struct error *error)
{
	struct probes *probes = xcalloc(1, sizeof(*probes));

	probes->each = xcalloc(bundle->manifest->sites.count, sizeof(*probes->each));
	probes->object = object_load(bundle, plan, options, uses_kprobes, error);
	if (!probes->object)
		goto failed;
	EACH (site, bundle->manifest->sites) {
		if (!plan->site_is_used[site_index])
			continue;

		struct probe *probe = &probes->each[probes->count++];

		probe->site = site;
		probe->program = object_site_program(probes->object, site, site_index);
		if (!attach(probe, probes->object)) {
			explain(site, uses_kprobes, errno, error);
			goto failed;
		}
	}
	return probes;
failed:
	probes_free(probes);
	return NULL;
}

static bool probes_kernel_functions(const struct manifest *manifest, const struct plan *plan)
{
	EACH (site, manifest->sites)
		if (site->kind == SITE_KERNEL_FUNCTION && plan->site_is_used[site_index])
			return true;
	return false;
}

/* A probe takes up to three. */
static void allow_many_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

struct probes *probes_attach(const struct bundle *bundle, const struct plan *plan,
			     const struct run_options *options, struct error *error)
{
	allow_many_descriptors();

	struct probes *probes =
		try_attach(bundle, plan, options, options->attach == ATTACH_KPROBE, error);

	if (probes || options->attach != ATTACH_AUTO ||
	    !probes_kernel_functions(bundle->manifest, plan))
		return probes;

	/* An object loads only once, so the bundle is opened anew. */
	if (options->verbosity)
		notice("trying kprobes, as fentry failed: %s", error->cause);
	return try_attach(bundle, plan, options, true, error);
}

uint64_t probe_take_misses(struct probe *probe)
{
	struct bpf_prog_info info = { 0 };
	uint32_t size = sizeof(info);
	uint64_t before = probe->misses_seen;

	if (bpf_obj_get_info_by_fd(bpf_program__fd(probe->program), &info, &size) == 0)
		probe->misses_seen = info.recursion_misses;
	return probe->misses_seen - before;
}

void probes_free(struct probes *probes)
{
	if (!probes)
		return;
	for (size_t i = 0; i < probes->count; i++)
		EACH (link, probes->each[i].links)
			bpf_link__destroy(link);
	object_free(probes->object);
	free(probes->each);
	free(probes);
}

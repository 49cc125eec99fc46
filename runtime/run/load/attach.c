#include "runtime/run/load/attach.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/base/file.h"
#include "runtime/run/load/counters.h"
#include "runtime/run/load/programs.h"
#include "runtime/run/load/uprobe_link.h"
#include "runtime/system/kernel/access.h"

#define EVENT_SOURCES "/sys/bus/event_source/devices/"

/*
 * -c follows the command's children, so its breakpoints go into every process that runs the file,
 * and BPF ignores strangers. That would be too dear for a library that the whole machine uses.
 */
static pid_t breakpoint_pid(bool is_library, const struct ntap_config *config)
{
	if (!config->target_pid || (config->follows_family && !is_library))
		return -1;
	return (pid_t)config->target_pid;
}

static bool keep(struct probe *probe, const struct object *object, struct bpf_link *link)
{
	if (link)
		PUSH(object->arena, probe->links, link);
	return link != NULL;
}

static bool attach_place(struct probe *probe, const struct probe_target *target,
			 const struct object *object, struct uprobe_place place)
{
	if (target->uses_uprobe_link) {
		int link = uprobe_link_create(probe->program, &place);

		if (link >= 0)
			PUSH(object->arena, probe->uprobe_links, link);
		return link >= 0;
	}

	LIBBPF_OPTS(bpf_uprobe_opts, how, .retprobe = place.is_return,
		    .ref_ctr_offset = place.semaphore_offset, .bpf_cookie = place.cookie);

	return keep(probe, object,
		    bpf_program__attach_uprobe_opts(probe->program, place.pid, place.path,
						    place.offset, &how));
}

static bool attach_uprobe(struct probe *probe, const struct probe_target *target,
			  const struct object *object)
{
	const struct manifest_site *site = probe->site;
	name_list paths = programs_paths(target->programs, site);

	EACH (path, paths)
		if (!attach_place(probe, target, object,
				  (struct uprobe_place){
					  path, site->offset, site->semaphore,
					  .pid = breakpoint_pid(site->is_library, &object->config),
					  .is_return = site->is_return }))
			return false;
	return true;
}

static bool attach_marks(struct probe *probe, const struct probe_target *target,
			 const struct object *object)
{
	EACH (place, target->places)
		if (!attach_place(probe, target, object,
				  (struct uprobe_place){ place->path, place->mark->offset,
							 place->mark->semaphore_offset,
							 place->cookie,
							 .pid = breakpoint_pid(place->is_library,
									       &object->config) }))
			return false;
	return true;
}

static bool attach_event(struct probe *probe, const struct object *object,
			 struct perf_event_attr *kind, int cpu)
{
	int event = (int)syscall(SYS_perf_event_open, kind, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (event < 0)
		return false;
	if (keep(probe, object, bpf_program__attach_perf_event(probe->program, event))) {
		PUSH(object->arena, probe->events, event);
		return true;
	}

	int error_number = errno;

	close(event);
	errno = error_number;
	return false;
}

static bool attach_sampler(struct probe *probe, const struct probe_target *target,
			   const struct object *object)
{
	struct perf_event_attr counter = target->counter;

	for (int cpu = 0; cpu < (int)object->config.cpus; cpu++)
		if (!attach_event(probe, object, &counter, cpu) && errno != ENODEV /* offline */)
			return false;
	EACH (event, probe->events)
		if (!counter_is_running((int)event))
			return false;
	return probe->links.count > 0;
}

/* The number by which perf_event_open() knows kprobes, or 0. */
static uint32_t kprobe_type(void)
{
	return running_setting(EVENT_SOURCES "kprobe/type", 0);
}

bool kernel_has_kprobes(void)
{
	return kprobe_type() != 0;
}

/* By address, which tells namesakes apart and spares the kernel a search of all its symbols. */
static bool attach_kprobes(struct probe *probe, const struct probe_target *target,
			   const struct object *object)
{
	const char *name =
		same(target->module, KERNEL_PROPER)
			? target->symbol
			: arena_printf(object->arena, "%s:%s", target->module, target->symbol);

	if (!same(target->module, KERNEL_PROPER))
		probe->module_load = running_module_load(target->module);
	EACH (address, target->addresses) {
		struct perf_event_attr kprobe = {
			.type = kprobe_type(),
			.size = sizeof(kprobe),
			.config = probe->site->is_return,
			.kprobe_func = address ? 0 : (uintptr_t)name,
			.kprobe_addr =
				address + probe->site->offset, /* with a name, only the offset */
		};

		if (!attach_event(probe, object, &kprobe, 0))
			return false;
	}
	return true;
}

/* A tracepoint runs its programs in the order of their coming. */
static bool attach_tracepoint(struct probe *probe, const struct object *object)
{
	const char *name = probe->site->name;

	if (!keep(probe, object, bpf_program__attach_raw_tracepoint(probe->program, name)))
		return false;
	EACH (program, probe->stand_ins)
		if (!keep(probe, object, bpf_program__attach_raw_tracepoint(program, name)))
			return false;
	return true;
}

/* A function runs the latest first. */
static bool attach_fentry(struct probe *probe, const struct object *object)
{
	for (size_t i = probe->stand_ins.count; i-- > 0;)
		if (!keep(probe, object, bpf_program__attach_trace(probe->stand_ins.items[i])))
			return false;
	return keep(probe, object, bpf_program__attach_trace(probe->program));
}

static bool attach(struct probe *probe, const struct probe_target *target,
		   const struct object *object)
{
	switch (probe->site->kind) {
	case SITE_TRACEPOINT:
		return attach_tracepoint(probe, object);
	case SITE_KERNEL_FUNCTION:
	case SITE_KERNEL_STATEMENT:
		return probe->is_kprobe ? attach_kprobes(probe, target, object)
					: attach_fentry(probe, object);
	case SITE_USER_FUNCTION:
		return attach_uprobe(probe, target, object);
	case SITE_PROFILE:
	case SITE_COUNTER:
		return attach_sampler(probe, target, object);
	case SITE_RUNNING_MARK:
	case SITE_RUNNING_FUNCTION:
		return attach_marks(probe, target, object);
	case SITE_RING: /* the runtime runs its program */
		return true;
	}
	return false;
}

bool probe_attach(struct probe *probe, const struct probe_target *target,
		  const struct object *object)
{
	if (attach(probe, target, object))
		return true;

	int error_number = errno;

	probe_detach(probe);
	errno = error_number;
	return false;
}

void probe_detach(struct probe *probe)
{
	EACH (link, probe->links)
		bpf_link__destroy(link);
	EACH (link, probe->uprobe_links)
		close((int)link);
	probe->links.count = probe->uprobe_links.count = probe->events.count = 0;
}

void probe_explain(const struct manifest_site *site, int error_number, struct error *error)
{
	if (site->kind == SITE_PROFILE)
		fail(error, "cannot sample the CPUs %lld times a second: %s", (long long)site->hz,
		     strerror(error_number));
	else if (site->kind == SITE_COUNTER)
		counter_explain(site, error_number, error);
	else
		fail(error, "cannot attach to %s in %s: %s", site->name, site->owner,
		     strerror(error_number));
	if (site->kind == SITE_PROFILE && error_number == EINVAL)
		with_help(error,
			  "ask for fewer, or raise the sysctl kernel.perf_event_max_sample_rate");
	else if (is_breakpoint(site) && !file_exists(EVENT_SOURCES "uprobe"))
		with_help(error, "this kernel lacks uprobes (CONFIG_UPROBE_EVENTS)");
	else if (check_lockdown(error) && (error_number == EPERM || error_number == EACCES))
		with_help(error, "%s", perf_denial_help());
}

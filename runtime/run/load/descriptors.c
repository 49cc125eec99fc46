#include "runtime/run/load/descriptors.h"

#include <bpf/libbpf.h>
#include <dirent.h>
#include <sys/resource.h>

#include "runtime/run/load/programs.h"
#include "runtime/run/load/refusal.h"

enum {
	/* For the BTF of each copy and of modules, the output, and what a session waits on. */
	RESERVE = 24
};

static size_t count_open(void)
{
	DIR *folder = opendir("/proc/self/fd");
	size_t count = 0;

	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count;
}

static size_t count_maps(const struct bundle *bundle)
{
	struct bpf_object *bpf = bpf_object__open_mem(bundle->bytes, bundle->size, NULL);
	struct bpf_map *map;
	size_t count = 0;

	if (!bpf)
		return 0;
	bpf_object__for_each_map (map, bpf)
		count++;
	bpf_object__close(bpf);
	return count;
}

void descriptors_raise_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

struct descriptor_needs descriptors_count(const struct bundle *bundle)
{
	refusal_listen(false);
	return (struct descriptor_needs){ count_open(), count_maps(bundle) };
}

/* A program and a link take one each, and a link by way of perf takes another for its event. */
static size_t count_for_site(const struct probe_target *target)
{
	size_t for_uprobe = target->uses_uprobe_link ? 1 : 2;

	switch (target->first->kind) {
	case SITE_TRACEPOINT:
	case SITE_KERNEL_FUNCTION:
	case SITE_KERNEL_STATEMENT:
		return target->uses_kprobe ? 1 + 2 * target->addresses.count
					   : 2 * target_copies(target);
	case SITE_USER_FUNCTION:
		return 1 + for_uprobe * programs_paths(target->programs, target->first).count;
	case SITE_RUNNING_MARK:
	case SITE_RUNNING_FUNCTION:
	case SITE_RING:
		return 1 + for_uprobe * target->places.count;
	case SITE_PROFILE:
	case SITE_COUNTER:
		return 1 + 2 * (size_t)libbpf_num_possible_cpus();
	}
	return 0;
}

bool descriptors_check(struct descriptor_needs needs, target_list targets, struct error *error)
{
	size_t needed = needs.open + RESERVE, copies = 1;
	struct rlimit limit;

	EACH (target, targets) {
		if (target->lack)
			continue;
		needed += target->sites.count * count_for_site(target);
		copies = target_copies(target) > copies ? target_copies(target) : copies;
	}
	needed += copies * needs.maps;
	if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || needed <= limit.rlim_cur)
		return true;
	fail(error, "the limit on open files is %llu, and this script needs up to %zu",
	     (unsigned long long)limit.rlim_cur, needed);
	return with_help(error,
			 "raise the hard limit, with 'ulimit -n %zu' as root or a service's "
			 "LimitNOFILE=; or probe fewer points",
			 needed);
}

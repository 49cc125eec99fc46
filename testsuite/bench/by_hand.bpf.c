/* The jobs of one_probe.ntp and pipeline.ntp, as one would write them for libbpf alone. */
#include <linux/bpf.h>
#include <linux/ptrace.h>

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "testsuite/bench/by_hand.h"

struct flight {
	__u64 stamps[MARKS];
	__u64 size;
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 65536); /* as ntap has */
	__type(key, __u64);
	__type(value, struct flight);
} flights SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, GROUPS);
	__type(key, __u64);
	__type(value, __u32);
} groups SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, GROUPS *MARKS);
	__type(key, __u32);
	__type(value, struct histogram);
} histograms SEC(".maps");

__u64 hits;
__u32 groups_used;

SEC("uprobe") int count(void *context)
{
	(void)context;
	__sync_fetch_and_add(&hits, 1);
	return 0;
}

SEC("uprobe") int mark0(struct pt_regs *context)
{
	__u64 id = PT_REGS_PARM1(context);
	struct flight flight = { .stamps[0] = bpf_ktime_get_ns(), .size = PT_REGS_PARM2(context) };

	bpf_map_update_elem(&flights, &id, &flight, BPF_ANY);
	return 0;
}

static __always_inline struct flight *stamp(__u64 id, int mark)
{
	struct flight *flight = bpf_map_lookup_elem(&flights, &id);

	if (flight)
		flight->stamps[mark] = bpf_ktime_get_ns();
	return flight;
}

#define MIDDLE_MARK(number)                                                                        \
	SEC("uprobe") int mark##number(struct pt_regs *context)                                    \
	{                                                                                          \
		stamp(PT_REGS_PARM1(context), number);                                             \
		return 0;                                                                          \
	}

MIDDLE_MARK(1)
MIDDLE_MARK(2)
MIDDLE_MARK(3)
MIDDLE_MARK(4)
MIDDLE_MARK(5)
MIDDLE_MARK(6)
MIDDLE_MARK(7)

static __always_inline __u32 group_of(__u64 size)
{
	const __u32 *known = bpf_map_lookup_elem(&groups, &size);

	if (known)
		return *known;

	__u32 group = __sync_fetch_and_add(&groups_used, 1);

	bpf_map_update_elem(&groups, &size, &group, BPF_NOEXIST);
	return group;
}

__noinline int add_time(__u32 index, __u64 ns)
{
	struct histogram *histogram = bpf_map_lookup_elem(&histograms, &index);
	__u64 bucket = ntap_bucket(ns);

	barrier_var(bucket);
	if (!histogram || bucket >= NTAP_BUCKETS)
		return 0;
	histogram->buckets[bucket]++;
	histogram->sum_ns += ns;
	if (ns > histogram->max_ns)
		histogram->max_ns = ns;
	if (ns < histogram->min_ns || !histogram->min_ns)
		histogram->min_ns = ns;
	return 0;
}

SEC("uprobe") int mark8(struct pt_regs *context)
{
	__u64 id = PT_REGS_PARM1(context);
	const struct flight *flight = stamp(id, MARKS - 1);

	if (!flight)
		return 0;

	__u32 first = group_of(flight->size) * MARKS;

	add_time(first, flight->stamps[MARKS - 1] - flight->stamps[0]);
	for (int mark = 1; mark < MARKS; mark++)
		add_time(first + mark, flight->stamps[mark] - flight->stamps[mark - 1]);
	bpf_map_delete_elem(&flights, &id);
	return 0;
}

/* The little of the kernel's BPF interface that ntap uses, so that no kernel header is needed. */
#pragma once

#include "runtime/bpf/abi.h"

typedef _Bool bool;
#define true 1
#define false 0
#define NULL ((void *)0)

#ifdef NTAP_ARM
typedef u32 ntap_kernel_ulong;
#else
typedef u64 ntap_kernel_ulong;
#endif

#define SEC(name) __attribute__((section(name), used))

/*
 * A global function is verified once, alone, and its result is an unknown number to its callers.
 * Inlined, each of its outcomes would make the verifier walk the rest of the caller again.
 */
#define NTAP_SHARED __attribute__((noinline))

#define NTAP_ONCE(lvalue) (*(volatile __typeof__(lvalue) *)&(lvalue))

enum {
	BPF_HASH = 1,
	BPF_ARRAY = 2,
	BPF_PERF_EVENT_ARRAY = 4,
	BPF_PERCPU_ARRAY = 6,
	BPF_LRU_HASH = 9,
	BPF_RINGBUF = 27,
	BPF_MAPPABLE = 1 << 10,
	BPF_ANY = 0,
	BPF_NOEXIST = 1,
	BPF_RB_AVAIL_DATA = 0,
	BPF_RB_NO_WAKEUP = 1,
	BPF_RB_FORCE_WAKEUP = 2,
};

/* The loader sets the number of entries where it is 1 here. */
#define NTAP_MAP(name, kind, key_bytes, value_bytes, entries, flags)                               \
	struct {                                                                                   \
		int (*type)[kind];                                                                 \
		int (*key_size)[key_bytes];                                                        \
		int (*value_size)[value_bytes];                                                    \
		int (*max_entries)[entries];                                                       \
		int (*map_flags)[flags];                                                           \
	} name SEC(".maps")

#define NTAP_TABLE(name, bytes) NTAP_MAP(name, BPF_ARRAY, sizeof(u32), bytes, 1, BPF_MAPPABLE)

static void *(*const bpf_map_lookup_elem)(void *map, const void *key) = (void *)1;
static long (*const bpf_map_update_elem)(void *map, const void *key, const void *value,
					 u64 flags) = (void *)2;
static long (*const bpf_map_delete_elem)(void *map, const void *key) = (void *)3;
static u64 (*const bpf_ktime_get_ns)(void) = (void *)5;
static u32 (*const bpf_get_prandom_u32)(void) = (void *)7;
static u32 (*const bpf_get_smp_processor_id)(void) = (void *)8;
static u64 (*const bpf_get_current_pid_tgid)(void) = (void *)14;
static u64 (*const bpf_get_current_uid_gid)(void) = (void *)15;
static long (*const bpf_get_current_comm)(void *to, u32 size) = (void *)16;
static long (*const bpf_get_current_task)(void) = (void *)35;
static long (*const bpf_perf_event_read_value)(void *map, u64 index, void *to,
					       u32 size) = (void *)55;
static u64 (*const bpf_get_current_cgroup_id)(void) = (void *)80;
static long (*const bpf_probe_read_user)(void *to, u32 size, long from) = (void *)112;
static long (*const bpf_probe_read_kernel)(void *to, u32 size, long from) = (void *)113;
static long (*const bpf_probe_read_user_str)(void *to, u32 size, long from) = (void *)114;
static long (*const bpf_probe_read_kernel_str)(void *to, u32 size, long from) = (void *)115;
static u64 (*const bpf_jiffies64)(void) = (void *)118;
static long (*const bpf_get_ns_current_pid_tgid)(u64 device, u64 inode, void *ids,
						 u32 size) = (void *)120;
static u64 (*const bpf_ktime_get_boot_ns)(void) = (void *)125;
static long (*const bpf_ringbuf_output)(void *ring, void *data, u64 size, u64 flags) = (void *)130;
static void *(*const bpf_ringbuf_reserve)(void *ring, u64 size, u64 flags) = (void *)131;
static void (*const bpf_ringbuf_submit)(void *data, u64 flags) = (void *)132;
static u64 (*const bpf_ringbuf_query)(void *ring, u64 what) = (void *)134;
static void *(*const bpf_get_current_task_btf)(void) = (void *)158;
static u64 (*const bpf_get_attach_cookie)(void *context) = (void *)174;
static long (*const bpf_task_pt_regs)(void *task) = (void *)175;

/* The kernel lends its memory-reading helpers only to programs that declare this. */
char ntap_license[] SEC("license") = "GPL";

/* A word of the registers with which the running task entered the kernel. */
NTAP_INLINE long ntap_task_register(long word)
{
	long value;

	bpf_probe_read_kernel(&value, sizeof(value),
			      bpf_task_pt_regs(bpf_get_current_task_btf()) + word * sizeof(value));
	return value;
}

NTAP_INLINE void *ntap_element(void *table, u32 index)
{
	return bpf_map_lookup_elem(table, &index);
}

/*
 * The kernel counts the hits that a kprobe skips, but before Linux 6.7 it tells nobody who made the
 * kprobe with perf. A small BPF program fetches the count, by way of the event's descriptor.
 */
#pragma once

#include "runtime/system/kernel/types.h"

struct kprobe_counter;

/* NULL if this kernel's structs are not the expected ones. */
struct kprobe_counter *kprobe_counter_new(struct supply *supply);
bool kprobe_counter_fits(struct kernel_types *types);
void kprobe_counter_free(struct kprobe_counter *counter);

/* Of one of this process's perf events. The count wraps. */
bool kprobe_count_misses(const struct kprobe_counter *counter, int event, uint32_t *misses);

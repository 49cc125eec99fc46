/* Confines user probes to the command of -c and the processes that it starts. */
#pragma once

#include "runtime/bpf/hit.h"

enum {
	NTAP_MAX_ANCESTORS = 32
};

/* The runtime adopts the command's orphans, so it stays an ancestor of them all. */
NTAP_SHARED int ntap_descends_from_runtime(void)
{
	long task = bpf_get_current_task();

	if (ntap_pid_and_tid() >> 32 == ntap_config.target_pid)
		return true;
#pragma nounroll
	for (int i = 0; i < NTAP_MAX_ANCESTORS; i++) {
		u32 tgid;

		bpf_probe_read_kernel(&task, sizeof(task), task + ntap_config.task_parent_offset);
		bpf_probe_read_kernel(&tgid, sizeof(tgid), task + ntap_config.task_tgid_offset);
		if (tgid == ntap_state.runtime_tgid)
			return true;
		if (tgid <= 1)
			break;
	}
	return false;
}

NTAP_INLINE bool ntap_is_watched_process(void)
{
	return !ntap_config.follows_family || ntap_descends_from_runtime();
}

/* Run once by a runtime inside a PID namespace, which has no other way to learn its own number. */
SEC("raw_tp") int ntap_identify(void *context __attribute__((unused)))
{
	ntap_state.runtime_tgid = bpf_get_current_pid_tgid() >> 32;
	return 0;
}

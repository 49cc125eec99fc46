#include "runtime/kernel/access.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool has_capability(const struct __user_cap_data_struct *sets, unsigned int capability)
{
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

bool check_privileges(struct error *error)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, sets) != 0 || has_capability(sets, CAP_SYS_ADMIN) ||
	    (has_capability(sets, CAP_BPF) && has_capability(sets, CAP_PERFMON)))
		return true;
	fail(error, "no permission to trace: that takes root, or CAP_BPF and CAP_PERFMON");
	return with_help(error, "run it with sudo; compiling alone (-p4) needs no privileges");
}

/* Asks the verifier, since securityfs, which would say so, is often not mounted. */
bool check_lockdown(struct error *error)
{
	enum bpf_prog_type type = BPF_PROG_TYPE_RAW_TRACEPOINT;

	if (libbpf_probe_bpf_prog_type(type, NULL) != 1 ||
	    libbpf_probe_bpf_helper(type, BPF_FUNC_probe_read_kernel, NULL) != 0)
		return true;
	fail(error,
	     "kernel lockdown is set to confidentiality, which forbids reading kernel memory");
	return with_help(error, "boot with lockdown=integrity or without lockdown; "
				"/sys/kernel/security/lockdown shows the mode");
}

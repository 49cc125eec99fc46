#include "runtime/system/kernel/access.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <string.h>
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

static bool can_load(const struct bpf_insn *program, size_t length)
{
	int descriptor =
		bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", program, length, NULL);

	if (descriptor >= 0)
		close(descriptor);
	return descriptor >= 0;
}

/* Asks the verifier, since securityfs, which would say so, is often not mounted. */
bool check_lockdown(struct error *error)
{
	static const struct bpf_insn read_nothing[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_X, .dst_reg = BPF_REG_1, .src_reg = BPF_REG_10 },
		{ .code = BPF_ALU64 | BPF_ADD,
		  .dst_reg = BPF_REG_1,
		  .imm = -8 }, /* SUB is refused */
		{ BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_2, .imm = 8 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_3 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_probe_read_kernel },
		{ BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	size_t length = ARRAY_SIZE(read_nothing);

	/* If even its last two instructions are refused, the trouble is something else. */
	if (can_load(read_nothing, length) || !can_load(read_nothing + length - 2, 2))
		return true;
	fail(error,
	     "kernel lockdown is set to confidentiality, which forbids reading kernel memory");
	return with_help(error, "boot with lockdown=integrity or without lockdown; "
				"/sys/kernel/security/lockdown shows the mode");
}

/* Asks the kernel, since vendors add them to older ones. */
bool check_atomics(struct error *error)
{
	static const struct bpf_insn exchange[] = {
		{ BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_CALL, .imm = 1 }, /* see bpf/arm.h */
		{ .code = BPF_JMP | BPF_EXIT },
		{ BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_1 },
		{ BPF_STX | BPF_MEM | BPF_DW, BPF_REG_10, BPF_REG_1, .off = -8 },
		{ BPF_STX | BPF_ATOMIC | BPF_DW, BPF_REG_10, BPF_REG_1, -8, BPF_XCHG },
		{ BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	size_t length = ARRAY_SIZE(exchange);

	if (can_load(exchange, length) || !can_load(exchange + length - 2, 2))
		return true;
	if (sizeof(void *) == 4) {
		fail(error, "this kernel has no BPF interpreter, and ARM's JIT lacks the atomic "
			    "operations that ntap uses");
		return with_help(error, "build it without CONFIG_BPF_JIT_ALWAYS_ON");
	}
	fail(error, "this kernel is too old: its BPF lacks the atomic operations that ntap uses");
	return with_help(error,
			 "ntap needs Linux 5.15 or later on x86-64, and 5.18 or later on arm64");
}

const char *kernel_shortfall(const char *arch, const char *release)
{
	bool is_arm64 = strcmp(arch, "arm64") == 0;

	if (strverscmp(release, is_arm64 ? "5.18" : "5.15") >= 0)
		return NULL;
	return is_arm64 ? "on arm64 ntap needs Linux 5.18 or later, for BPF's atomic operations"
			: "ntap needs Linux 5.15 or later";
}

const char *perf_denial_help(void)
{
	return "run it as root. CAP_PERFMON is enough for kprobes only if the sysctl "
	       "kernel.perf_event_paranoid is 2 or less";
}

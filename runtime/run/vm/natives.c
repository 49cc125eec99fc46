/* The built-in functions, as they behave in begin, end and timer handlers. */
#include <errno.h>
#include <fnmatch.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/file.h"
#include "runtime/bpf/spelling.h"
#include "runtime/run/vm/string_natives.h"
#include "runtime/system/kernel/namespace.h"

/* The coarse clock moves once a tick. */
static int64_t ticks_per_second(void)
{
	struct timespec tick;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return (1000000000 + tick.tv_nsec / 2) / tick.tv_nsec;
}

static bool find_number(const char *path, const char *label, int64_t *number)
{
	FILE *file = fopen(path, "re");
	char line[256];
	bool is_found = false;

	while (file && !is_found && fgets(line, sizeof(line), file))
		is_found = strncmp(line, label, strlen(label)) == 0;
	if (is_found)
		*number = strtoll(line + strlen(label), NULL, 10);
	if (file)
		fclose(file);
	return is_found;
}

static void push_jiffies(struct vm *vm, int64_t place)
{
	int64_t jiffies;

	if (find_number("/proc/schedstat", "timestamp ", &jiffies) ||
	    find_number("/proc/timer_list", "jiffies: ", &jiffies))
		vm_push_number(vm, jiffies);
	else
		vm_fail(vm, place,
			"jiffies() can read neither /proc/schedstat nor /proc/timer_list; use ktime_get_ns()");
}

static struct tm local_time(void)
{
	time_t now = time(NULL);
	struct tm local = { .tm_zone = "UTC" };

	tzset();
	localtime_r(&now, &local);
	return local;
}

static void push_random(struct vm *vm, int64_t place)
{
	uint64_t limit = vm_pop_number(vm);
	uint32_t bits;

	if (limit > NTAP_MAX_RANDOM)
		vm_fail(vm, place, OUT_OF_RANGE);
	else if (getrandom(&bits, sizeof(bits), 0) != sizeof(bits))
		vm_fail(vm, place, "the kernel gave no random number");
	else
		vm_push_number(vm, (int64_t)(bits * limit >> 32));
}

static int64_t pipelines_running(const struct vm *vm, const char *pattern)
{
	int64_t count = 0;

	EACH (pipeline, vm->manifest->pipelines)
		count += vm->plan && vm->plan->unit_runs[pipeline->unit] &&
			 fnmatch(pattern, pipeline->name, 0) == 0;
	return count;
}

static void push_global_address(struct vm *vm, int64_t place)
{
	const char *name = vm_pop_string(vm);
	uint64_t address = vm_surveyed(vm) ? loaded_program_global(vm_surveyed(vm), name) : 0;
	struct error error;

	if (!address) {
		fail(&error, "the program's symbols do not place its global '%s'", name);
		vm_fail(vm, place, error.cause);
	}
	vm_push_number(vm, (int64_t)address);
}

void vm_call_native(struct vm *vm, enum native native, int64_t place)
{
	switch (native) {
	case NATIVE_EXIT:
		vm->wants_exit = true;
		vm_push_number(vm, 0);
		break;
	case NATIVE_PID:
	case NATIVE_TID:
		vm_push_number(vm, vm_surveyed(vm) ? vm_surveyed(vm)->pid : getpid());
		break;
	case NATIVE_UID:
		vm_push_number(vm, getuid());
		break;
	case NATIVE_CPU:
		vm_push_number(vm, sched_getcpu());
		break;
	case NATIVE_EXECNAME:
		vm_push_string(vm, program_invocation_short_name, 15);
		break;
	case NATIVE_TARGET:
		vm_push_number(vm, vm->target_pid);
		break;
	case NATIVE_PAGE_SIZE:
		vm_push_number(vm, getpagesize());
		break;
	case NATIVE_MONOTONIC_NS:
		vm_push_number(vm, monotonic_ns());
		break;
	case NATIVE_GETTIMEOFDAY_NS:
		vm_push_number(vm, monotonic_ns() + vm->unix_offset_ns);
		break;
	case NATIVE_GID:
		vm_push_number(vm, getgid());
		break;
	case NATIVE_BOOT_NS:
		vm_push_number(vm, clock_ns(CLOCK_BOOTTIME));
		break;
	case NATIVE_JIFFIES:
		push_jiffies(vm, place);
		break;
	case NATIVE_HZ:
		vm_pop_number(vm);
		vm_push_number(vm, ticks_per_second());
		break;
	case NATIVE_UTC_OFFSET:
		vm_push_number(vm, local_time().tm_gmtoff);
		break;
	case NATIVE_ZONE_NAME:
		vm_push_string(vm, local_time().tm_zone, 15);
		break;
	case NATIVE_RANDINT:
		push_random(vm, place);
		break;
	case NATIVE_STRLEN:
		native_strlen(vm);
		break;
	case NATIVE_SUBSTR:
		native_substr(vm);
		break;
	case NATIVE_STRPOS:
		native_strpos(vm);
		break;
	case NATIVE_ISINSTR:
		native_strpos(vm);
		vm_push_number(vm, vm_pop_number(vm) >= 0);
		break;
	case NATIVE_STRINGAT:
		native_stringat(vm, place);
		break;
	case NATIVE_STRTOL:
		native_strtol(vm);
		break;
	case NATIVE_STR_REPLACE:
		native_str_replace(vm);
		break;
	case NATIVE_ISDIGIT:
		native_isdigit(vm);
		break;
	case NATIVE_TOKENIZE:
		native_tokenize(vm);
		break;
	case NATIVE_TEXT_STRN:
		native_text_strn(vm);
		break;
	case NATIVE_MATCHES:
		native_matches(vm, place);
		break;
	case NATIVE_MATCHED:
		native_matched(vm, place);
		break;
	case NATIVE_NGROUPS:
		native_ngroups(vm, place);
		break;
	case NATIVE_FILE_INODE:
		vm_push_number(vm, (int64_t)file_inode(vm_pop_string(vm)));
		break;
	case NATIVE_FILE_EXISTS:
		vm_push_number(vm, file_exists(vm_pop_string(vm)));
		break;
	case NATIVE_FILE_MATCHING:
		native_file_matching(vm);
		break;
	case NATIVE_FILE_TEXT_AFTER:
		native_file_text_after(vm);
		break;
	case NATIVE_CGROUP_PATH:
		native_cgroup_path(vm);
		break;
	case NATIVE_SOURCE:
	case NATIVE_DERIVED:
		vm_take_derivation(vm, native, place);
		break;
	case NATIVE_TASK_CURRENT:
		vm_read_kernel(vm, READ_OWN_TASK, place);
		break;
	case NATIVE_PID_NAMESPACE:
		vm_push_number(vm, (int64_t)own_pid_namespace().inode);
		break;
	case NATIVE_FOUND:
	case NATIVE_GONE:
		vm_take_finding(vm, native, place);
		break;
	case NATIVE_PIPELINES_RUNNING:
		vm_push_number(vm, pipelines_running(vm, vm_pop_string(vm)));
		break;
	case NATIVE_SURVEYED_ADDRESS:
		vm_push_number(vm, vm_surveyed(vm) ? (int64_t)vm_surveyed(vm)->address : 0);
		break;
	case NATIVE_RELEASE:
		vm_push_number(vm, vm_surveyed(vm) ? vm_surveyed(vm)->release : 0);
		break;
	case NATIVE_GLOBAL_ADDRESS:
		push_global_address(vm, place);
		break;
	case NATIVE_RING_ENTRIES:
	case NATIVE_RING:
	case NATIVE_RING_RECORD:
	case NATIVE_RING_YIELDS:
	case NATIVE_RING_REMARK:
	case NATIVE_RING_WARNING:
		vm_take_description(vm, native, place);
		break;
	case NATIVE_COUNT:
		break;
	}
}

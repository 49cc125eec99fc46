#include "compiler/elaborate/builtins.h"

#include "runtime/base/text.h"

#define VALUE(name, native, text) { name, 'n', "", native, FORM_EXPRESSION, .c = (text) }
#define READ(name, bytes, user)                                                                    \
	{ name, 'n', "n", NOT_NATIVE, FORM_READ_NUMBER, .size = (bytes), .flags = (user) }

static const struct builtin builtins[] = {
	{ "exit", 'v', "", NATIVE_EXIT, FORM_EXIT, .flags = BUILTIN_EXITS },

	VALUE("pid", NATIVE_PID, "ntap_pid_and_tid() >> 32"),
	VALUE("tid", NATIVE_TID, "(u32)ntap_pid_and_tid()"),
	VALUE("uid", NATIVE_UID, "(u32)bpf_get_current_uid_gid()"),
	VALUE("cpu", NATIVE_CPU, "bpf_get_smp_processor_id()"),
	VALUE("target", NATIVE_TARGET, "ntap_config.target_pid"),
	VALUE("cgroup_id", NOT_NATIVE, "bpf_get_current_cgroup_id()"),
	VALUE("task_current", NOT_NATIVE, "bpf_get_current_task()"),
	{ "execname", 's', "", NATIVE_EXECNAME, FORM_EXECNAME, .size = 16 },

	VALUE("gettimeofday_ns", NATIVE_GETTIMEOFDAY_NS, "ntap_gettimeofday_ns()"),
	VALUE("ktime_get_ns", NATIVE_MONOTONIC_NS, "bpf_ktime_get_ns()"),
	VALUE("hit_ns", NOT_NATIVE, "ntap_hit_ns(hit)"),

	{ "strlen", 'n', "s", NATIVE_STRLEN, .form = FORM_STRLEN },
	{ "substr", 's', "snn", NATIVE_SUBSTR, .form = FORM_NONE },
	{ "isinstr", 'n', "ss", NATIVE_ISINSTR, .form = FORM_NONE },
	{ "file_exists", 'n', "s", NATIVE_FILE_EXISTS, .form = FORM_NONE },

	READ("kernel_char", 1, 0),
	READ("kernel_short", 2, 0),
	READ("kernel_int", 4, 0),
	READ("kernel_long", 8, 0),
	READ("kernel_pointer", 8, 0),
	READ("user_char", 1, BUILTIN_READS_USER),
	READ("user_short", 2, BUILTIN_READS_USER),
	READ("user_int", 4, BUILTIN_READS_USER),
	READ("user_long", 8, BUILTIN_READS_USER),
	{ "kernel_string", 's', "n", NOT_NATIVE, .form = FORM_READ_STRING },
	{ "kernel_string_n", 's', "nn", NOT_NATIVE, .form = FORM_READ_STRING },
	{ "user_string", 's', "n", NOT_NATIVE, FORM_READ_STRING, .flags = BUILTIN_READS_USER },
	{ "user_string_n", 's', "nn", NOT_NATIVE, FORM_READ_STRING, .flags = BUILTIN_READS_USER },

	{ "@stream_note", 'v', "nn", NOT_NATIVE, FORM_STREAM_NOTE,
	  .flags = BUILTIN_NAMES_LOG | BUILTIN_WRITES_LOG },
	{ "@stream_arrival_ns", 'n', "nn", NOT_NATIVE, FORM_STREAM_ARRIVAL,
	  .flags = BUILTIN_NAMES_LOG },
};

const struct builtin *builtin_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		if (same(builtins[i].name, name))
			return &builtins[i];
	for (const struct builtin *builtin = symbol_builtins; builtin->name; builtin++)
		if (same(builtin->name, name))
			return builtin;
	return NULL;
}

void builtin_add_names(struct arena *arena, name_list *names)
{
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		PUSH(arena, *names, builtins[i].name);
	for (const struct builtin *builtin = symbol_builtins; builtin->name; builtin++)
		PUSH(arena, *names, builtin->name);
}

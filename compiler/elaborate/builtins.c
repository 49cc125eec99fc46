#include "compiler/elaborate/builtins.h"

#include "runtime/base/text.h"

#define VALUE(name, native, text) { name, 'n', "", native, FORM_EXPRESSION, .c = (text) }
#define READ(name, bytes, how)                                                                     \
	{ name,                                                                                    \
	  'n',                                                                                     \
	  "n",                                                                                     \
	  NOT_NATIVE,                                                                              \
	  FORM_READ_NUMBER,                                                                        \
	  .size = (bytes),                                                                         \
	  .flags = (how),                                                                          \
	  .instead = KEEP_IT }
#define READ_STRING(name, parameters, how)                                                         \
	{ name, 's', parameters, NOT_NATIVE, FORM_READ_STRING, .flags = (how), .instead = KEEP_IT }
#define STRINGS(name, result, parameters, native, ...)                                             \
	{ name,	      result,	    parameters,		 native,                                   \
	  FORM_BENCH, "ntap_" name, .header = "strings", __VA_ARGS__ }
#define DESCRIBING(name, parameters, native)                                                       \
	{ name,                                                                                    \
	  'v',                                                                                     \
	  parameters,                                                                              \
	  native,                                                                                  \
	  FORM_NONE,                                                                               \
	  .flags = BUILTIN_HAS_STATE,                                                              \
	  .instead = "it belongs in a probe on running.ring().file()" }

#define USER BUILTIN_READS_USER
#define KEEP_IT "read it in a kernel probe, and keep it in a global"
#define ASK_EARLIER "call it in a begin probe, and keep the answer in a global"
#define CUT_IT "take the string apart with strpos(), substr() or tokenize()"

static const struct builtin builtins[] = {
	{ "exit", 'v', "", NATIVE_EXIT, FORM_EXIT, .flags = BUILTIN_EXITS },

	{ "@change_turns", 'n', "", NOT_NATIVE, FORM_EXPRESSION, "ntap_change_turns(true)",
	  .header = "readings", .flags = BUILTIN_HAS_STATE },

	VALUE("pid", NATIVE_PID, "ntap_pid_and_tid() >> 32"),
	VALUE("tid", NATIVE_TID, "(u32)ntap_pid_and_tid()"),
	VALUE("uid", NATIVE_UID, "(u32)bpf_get_current_uid_gid()"),
	VALUE("gid", NATIVE_GID, "bpf_get_current_uid_gid() >> 32"),
	VALUE("cpu", NATIVE_CPU, "bpf_get_smp_processor_id()"),
	VALUE("target", NATIVE_TARGET, "ntap_config.target_pid"),
	VALUE("_page_size", NATIVE_PAGE_SIZE, "ntap_config.page_bytes"),
	VALUE("cgroup_id", NOT_NATIVE, "bpf_get_current_cgroup_id()"),
	VALUE("task_current", NATIVE_TASK_CURRENT, "ntap_current_task()"),
	VALUE("@pid_namespace", NATIVE_PID_NAMESPACE, "ntap_config.pid_namespace_inode"),
	{ "execname", 's', "", NATIVE_EXECNAME, FORM_EXECNAME, .size = 16 },

	VALUE("gettimeofday_ns", NATIVE_GETTIMEOFDAY_NS, "ntap_gettimeofday_ns()"),
	VALUE("ktime_get_ns", NATIVE_MONOTONIC_NS, "bpf_ktime_get_ns()"),
	VALUE("hit_ns", NOT_NATIVE, "ntap_hit_ns(hit)"),
	VALUE("boot_ns", NATIVE_BOOT_NS, "bpf_ktime_get_boot_ns()"),
	VALUE("jiffies", NATIVE_JIFFIES, "bpf_jiffies64()"),
	{ "@hz", 'n', "n", NATIVE_HZ, FORM_CALL, .c = "(long)" }, /* see tapsets/linux/ticks.ntp */
	{ "local_utc_offset", 'n', "", NATIVE_UTC_OFFSET, FORM_NONE, .instead = ASK_EARLIER },
	{ "local_zone_name", 's', "", NATIVE_ZONE_NAME, FORM_NONE, .size = 16,
	  .instead = ASK_EARLIER },

	{ "randint", 'n', "n", NATIVE_RANDINT, FORM_CALL, "ntap_randint",
	  .flags = BUILTIN_HAS_RANGE },
	{ "file_inode", 'n', "s", NATIVE_FILE_INODE, FORM_NONE, .instead = ASK_EARLIER },
	{ "file_exists", 'n', "s", NATIVE_FILE_EXISTS, FORM_NONE, .instead = ASK_EARLIER },
	{ "file_matching", 's', "s", NATIVE_FILE_MATCHING, FORM_NONE, .instead = ASK_EARLIER },
	{ "file_text_after", 's', "ss", NATIVE_FILE_TEXT_AFTER, FORM_NONE, .instead = ASK_EARLIER },
	{ "cgroup_path", 's', "n", NATIVE_CGROUP_PATH, FORM_NONE, .instead = ASK_EARLIER },
	{ "pipelines_running", 'n', "s", NATIVE_PIPELINES_RUNNING, FORM_NONE,
	  .instead = ASK_EARLIER },

	{ "strlen", 'n', "s", NATIVE_STRLEN, .form = FORM_STRLEN },
	{ "isdigit", 'n', "s", NATIVE_ISDIGIT, FORM_CALL, .c = "ntap_isdigit" },
	STRINGS("substr", 's', "snn", NATIVE_SUBSTR),
	STRINGS("isinstr", 'n', "ss", NATIVE_ISINSTR),
	STRINGS("strpos", 'n', "ss", NATIVE_STRPOS),
	STRINGS("stringat", 'n', "sn", NATIVE_STRINGAT, .flags = BUILTIN_HAS_RANGE),
	STRINGS("strtol", 'n', "sn", NATIVE_STRTOL),
	STRINGS("str_replace", 's', "sss", NATIVE_STR_REPLACE),
	STRINGS("text_strn", 's', "snn", NATIVE_TEXT_STRN),
	{ "tokenize", 's', "s", NATIVE_TOKENIZE, .form = FORM_BENCH }, /* lowered as the next */
	{ "tokenize", 's', "ss", NATIVE_TOKENIZE, FORM_BENCH, "ntap_tokenize", .header = "tokenize",
	  .flags = BUILTIN_HAS_STATE | BUILTIN_TAKES_HIT },

	{ "@pick", 's', "n", NOT_NATIVE, .form = FORM_PICK },
	{ "@matches", 'n', "ss", NATIVE_MATCHES, .form = FORM_MATCH, .flags = BUILTIN_HAS_STATE },
	{ "matched", 's', "n", NATIVE_MATCHED, FORM_NONE, .instead = CUT_IT },
	{ "ngroups", 'n', "", NATIVE_NGROUPS, FORM_NONE, .instead = CUT_IT },

	READ("kernel_char", 1, 0),
	READ("kernel_short", 2, 0),
	READ("kernel_int", 4, 0),
	READ("kernel_int64", 8, 0),
	READ("kernel_long", 8, 0),
	READ("kernel_pointer", 8, 0),
	READ("user_char", 1, USER),
	READ("user_short", 2, USER),
	READ("user_int", 4, USER),
	READ("user_long", 8, USER),
	READ("user_ushort", 2, USER | BUILTIN_UNSIGNED),
	READ("user_ulong", 8, USER | BUILTIN_UNSIGNED),
	READ("user_int8", 1, USER),
	READ("user_int16", 2, USER),
	READ("user_int32", 4, USER),
	READ("user_int64", 8, USER),
	READ("user_uint8", 1, USER | BUILTIN_UNSIGNED),
	READ("user_uint16", 2, USER | BUILTIN_UNSIGNED),
	READ("user_uint32", 4, USER | BUILTIN_UNSIGNED),
	READ("user_uint64", 8, USER | BUILTIN_UNSIGNED),
	READ_STRING("kernel_string", "n", 0),
	READ_STRING("kernel_string", "ns", 0),
	READ_STRING("kernel_string_n", "nn", 0),
	READ_STRING("kernel_string_n", "nns", 0),
	READ_STRING("user_string", "n", USER),
	READ_STRING("user_string", "ns", USER),
	READ_STRING("user_string_n", "nn", USER),
	READ_STRING("user_string_n", "nns", USER),
	STRINGS("user_arguments", 's', "nn", NOT_NATIVE, .flags = USER, .instead = KEEP_IT),

	{ "@found", 'v', "nn", NATIVE_FOUND, FORM_FINDING, .flags = BUILTIN_HAS_STATE },
	{ "@gone", 'v', "n", NATIVE_GONE, FORM_FINDING, .flags = BUILTIN_HAS_STATE },
	{ "@source", 'n', "", NATIVE_SOURCE, FORM_NONE, .instead = ASK_EARLIER },
	{ "@derived", 'v', "s", NATIVE_DERIVED, FORM_NONE, .instead = ASK_EARLIER,
	  .flags = BUILTIN_HAS_STATE },
	DESCRIBING("@ring_entries", "nnnn", NATIVE_RING_ENTRIES),
	DESCRIBING("@ring", "nnnn", NATIVE_RING),
	DESCRIBING("@ring_record", "sn", NATIVE_RING_RECORD),
	DESCRIBING("@ring_yields", "", NATIVE_RING_YIELDS),
	DESCRIBING("@ring_remark", "s", NATIVE_RING_REMARK),
	DESCRIBING("@ring_warning", "s", NATIVE_RING_WARNING),
	{ "@stream_note", 'v', "nn", NOT_NATIVE, FORM_STREAM_NOTE,
	  .flags = BUILTIN_NAMES_LOG | BUILTIN_WRITES_LOG },
	{ "@stream_arrival_ns", 'n', "nn", NOT_NATIVE, FORM_STREAM_ARRIVAL,
	  .flags = BUILTIN_NAMES_LOG },
};

const struct builtin kernel_bytes_builtin = {
	"%m", 's', "nn", NOT_NATIVE, FORM_READ_BYTES, .instead = KEEP_IT
};
const struct builtin user_bytes_builtin = {
	"%#m", 's', "nn", NOT_NATIVE, FORM_READ_BYTES, .flags = USER, .instead = KEEP_IT
};
const struct builtin release_builtin = VALUE("@release", NATIVE_RELEASE, "hit->release");
const struct builtin global_address_builtin = { "@var", 'n', "s", NATIVE_GLOBAL_ADDRESS,
						.form = FORM_NONE };
const struct builtin picked_number_builtin = { "@pick", 'n', "sn", NATIVE_STRTOL,
					       .form = FORM_PICK };

const struct builtin *builtin_overload(const struct builtin *builtin)
{
	for (size_t i = 1; i < ARRAY_SIZE(builtins); i++)
		if (builtin == &builtins[i - 1] && same(builtins[i].name, builtin->name))
			return &builtins[i];
	return NULL;
}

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

const struct builtin *builtin_for_word(const struct builtin *builtin, uint32_t word_bytes)
{
	static const struct builtin narrow[] = {
		READ("kernel_long", 4, 0),
		READ("kernel_pointer", 4, BUILTIN_UNSIGNED),
		READ("user_long", 4, USER),
		READ("user_ulong", 4, USER | BUILTIN_UNSIGNED),
	};

	for (size_t i = 0; word_bytes == 4 && i < ARRAY_SIZE(narrow); i++)
		if (same(narrow[i].name, builtin->name))
			return &narrow[i];
	return builtin;
}

void builtin_add_names(struct arena *arena, name_list *names)
{
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		if (!builtin_overload(&builtins[i]))
			PUSH(arena, *names, builtins[i].name);
	for (const struct builtin *builtin = symbol_builtins; builtin->name; builtin++)
		PUSH(arena, *names, builtin->name);
}

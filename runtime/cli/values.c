/* Checks and stores the values of options. */
#include <math.h>
#include <stdlib.h>

#include "runtime/analysis/quantity.h"
#include "runtime/base/names.h"
#include "runtime/base/number.h"
#include "runtime/cli/table.h"

#define TAKER(name)                                                                                \
	bool name(struct command_line *line __attribute__((unused)),                               \
		  struct typed_option option __attribute__((unused)),                              \
		  void *member __attribute__((unused)),                                            \
		  struct error *error __attribute__((unused)))

static bool wants(struct typed_option option, const char *what, struct error *error)
{
	return fail_usage(error, "%s takes %s, not '%s'", option.name, what, option.value);
}

TAKER(take_flag)
{
	*(bool *)member = true;
	return true;
}

TAKER(take_text)
{
	*(const char **)member = option.value;
	return true;
}

TAKER(take_once)
{
	if (*(const char **)member)
		return fail_usage(error, "%s can be given only once", option.name);
	return take_text(line, option, member, error);
}

TAKER(take_another)
{
	PUSH(line->arena, *(name_list *)member, option.value);
	return true;
}

TAKER(take_count)
{
	int64_t *count = member;

	return (parse_integer(option.value, count) && *count >= 1 && *count <= option.row->most) ||
	       fail_usage(error, "%s takes a whole number from 1 to %lld, not '%s'", option.name,
			  (long long)option.row->most, option.value);
}

TAKER(take_pid)
{
	int64_t pid = 0;
	bool ok = take_count(line, option, &pid, error);

	line->run.load.workload.pid = (pid_t)pid;
	return ok;
}

TAKER(take_verbosity)
{
	line->run.load.verbosity++;
	return true;
}

TAKER(take_setting)
{
	PUSH(line->arena, line->run.inputs.settings, option.value);
	return strchr(option.value, '=') || wants(option, "NAME=VALUE", error);
}

TAKER(take_seconds)
{
	int64_t *ns = member;

	return (parse_duration(option.value, NS_PER_SECOND, ns) && *ns >= 10 * NS_PER_MS) ||
	       wants(option, "seconds or a time, from 10ms to ten years", error) ||
	       with_duration_help(error, option.value);
}

TAKER(take_size)
{
	int64_t *bytes = member;
	enum quantity_kind kind;

	return (parse_quantity(option.value, bytes, &kind) && kind != QUANTITY_TIME &&
		*bytes >= 1 << 20 && *bytes <= 1LL << 50) ||
	       wants(option, "a size of 1M or more, such as 64M or 2G", error);
}

/* No unit is the obvious one for a flight, so it needs one. */
TAKER(take_threshold)
{
	int64_t *ns = &line->run.load.slower_than_ns;

	return (parse_duration(option.value, 0, ns) && *ns >= 1 && *ns <= NS_PER_DAY) ||
	       wants(option, "a time of up to a day with its unit, such as 20ms", error) ||
	       with_duration_help(error, option.value);
}

TAKER(take_word)
{
	name_list words = split_names(line->arena, option.row->value, "|");

	return has_name(words, option.value) ||
	       wants(option, join_names(line->arena, words, ", ", " or "), error);
}

TAKER(take_format)
{
	line->wants_html = same(option.value, "html");
	line->wants_trace = same(option.value, "trace");
	line->run.format = same(option.value, "json")  ? REPORT_JSON
			   : same(option.value, "csv") ? REPORT_CSV
						       : REPORT_TEXT;
	return take_word(line, option, member, error);
}

TAKER(take_attach_mode)
{
	line->run.load.attach = same(option.value, "fentry")   ? ATTACH_FENTRY
				: same(option.value, "kprobe") ? ATTACH_KPROBE
							       : ATTACH_AUTO;
	line->run.load.way = same(option.value, "uprobe") ? WAY_UPROBE
			     : same(option.value, "ring") ? WAY_RING
							  : WAY_AUTO;
	return take_word(line, option, member, error);
}

TAKER(take_supply)
{
	line->run.load.supply = supply_at(line->arena, option.value);
	return true;
}

TAKER(take_address)
{
	return address_parse(option.value, &line->run.listen, error);
}

TAKER(take_condition)
{
	const char *earlier = line->query.where;

	line->query.where =
		earlier ? arena_printf(line->arena, "(%s) && (%s)", earlier, option.value)
			: option.value;
	return true;
}

TAKER(take_fields)
{
	name_list names = split_names(line->arena, option.value, ",");

	line->query.has_by = true;
	EACH (word, names) {
		const char *suffix = strchrnul(word, ':');
		const char *name = arena_strndup(line->arena, word, (size_t)(suffix - word));

		if (*suffix && !same(suffix, CLASS_SUFFIX))
			return fail_usage(error,
					  "%s takes FIELD or FIELD" CLASS_SUFFIX ", not '%s'",
					  option.name, word);
		add_name(line->arena, &line->query.by, name);
		if (*suffix)
			add_name(line->arena, &line->query.classed, name);
	}
	return true;
}

TAKER(take_ratio)
{
	char *end;

	line->fail_above = strtod(option.value, &end);
	return (!*end && isfinite(line->fail_above) && line->fail_above >= 1) ||
	       wants(option, "a ratio of 1 or more, such as 1.2", error);
}

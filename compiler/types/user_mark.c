/* USDT marks as sites, and their arguments as variables. */
#include "compiler/types/user_debug.h"

#include <stdlib.h>

#include "runtime/base/text.h"

user_site_list user_file_marks(struct user_file *file)
{
	user_mark_list marks = user_read_marks(file->debug->arena, file->debug->program.elf);
	user_site_list sites = { 0 };

	EACH (mark, marks) {
		struct user_site *site = user_new_site(file, mark->name, mark->address, NULL);

		if (!site)
			continue;
		site->mark = mark;
		PUSH(file->debug->arena, sites, site);
	}
	return sites;
}

name_list user_mark_argument_names(const struct user_site *site)
{
	struct arena *arena = site->file->debug->arena;
	name_list names = { 0 };

	while (names.count < site->mark->arguments.count)
		PUSH(arena, names, arena_printf(arena, "arg%zu", names.count + 1));
	return names;
}

/* A negative size is that of a signed integer. Returns NULL for a float, whose size ends in f. */
static const struct ctype *read_type(const char **text)
{
	static const struct ctype types[] = {
		{ CTYPE_INTEGER, "long", true, .size = 8 },
		{ CTYPE_INTEGER, "unsigned long", .size = 8 },
		{ CTYPE_INTEGER, "int", true, .size = 4 },
		{ CTYPE_INTEGER, "unsigned int", .size = 4 },
		{ CTYPE_INTEGER, "short", true, .size = 2 },
		{ CTYPE_INTEGER, "unsigned short", .size = 2 },
		{ CTYPE_INTEGER, "signed char", true, .size = 1 },
		{ CTYPE_INTEGER, "unsigned char", .size = 1 },
	};
	char *end;
	long size = strtol(*text, &end, 10);

	if (!strchr(*text, '@'))
		return &types[0];
	*text = end + 1;
	for (size_t i = 0; i < ARRAY_SIZE(types) && *end == '@'; i++)
		if (size == (types[i].is_signed ? -1L : 1L) * types[i].size)
			return &types[i];
	return NULL;
}

bool user_mark_argument(const struct user_site *site, size_t index, struct user_variable *variable,
			struct error *error)
{
	const char *written = site->mark->arguments.items[index], *operand = written;
	struct user_debug *debug = site->file->debug;

	*variable = (struct user_variable){ .type = read_type(&operand) };
	if (!variable->type) {
		fail(error, "$arg%zu of mark '%s' is not an integer or a pointer (%s)", index + 1,
		     site->name, written);
		return with_help(error, "have the program pass it as an integer");
	}
	if (debug->machine->read_operand(debug, operand, variable))
		return true;
	fail(error, "$arg%zu of mark '%s' is at '%s', which a probe cannot find", index + 1,
	     site->name, operand);
	return with_help(error, "a symbol there must be unique, not stripped and not thread-local; "
				"building with -DSTAP_SDT_ARG_CONSTRAINT=nr avoids symbols");
}

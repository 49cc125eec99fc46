/* Probe points on the functions of user programs and libraries. */
#include <stdlib.h>
#include <unistd.h>

#include "compiler/elaborate/elaborator.h"

/* A name with no slash is looked for as a shell would, and then in the current folder. */
static const char *find_program(struct arena *arena, const char *name)
{
	for (const char *folders = strchr(name, '/') ? "" : getenv("PATH") ?: ""; *folders;) {
		int length = (int)strcspn(folders, ":");
		const char *path = arena_printf(arena, "%.*s/%s", length, folders, name);

		if (length && access(path, X_OK) == 0)
			return path;
		folders += length + (folders[length] == ':');
	}
	return name;
}

struct user_file *open_user_file(struct elaborator *elaborator, const char *name,
				 struct error *error)
{
	const char *path = find_program(elaborator->arena, name);
	char *real_path = realpath(path, NULL);
	struct user_file *file = NULL;

	EACH (known, elaborator->user_files)
		if (real_path && same(known->path, real_path))
			file = known;
	free(real_path);
	if (file)
		return file;
	file = user_file_open(elaborator->arena, path, error);
	if (file)
		PUSH(elaborator->arena, elaborator->user_files, file);
	return file;
}

static bool explain_missing(struct user_file *file, const char *name, struct error *absence)
{
	const char *nearest = nearest_name(name, user_file_function_names(file));

	fail(absence, "%s has no function '%s'", file->path, name);
	if (strpbrk(name, "*?["))
		return with_help(absence, "wildcards are not supported; name each function");
	if (nearest)
		return with_help(absence, "did you mean '%s'?", nearest);
	return with_help(absence, "it may be in a library, or stripped, or inlined; build with -g");
}

static bool resolve(struct elaborator *elaborator, const struct ast_point *point,
		    handler_list *handlers, struct error *absence)
{
	const struct ast_node *written_path = point_parameter(point, 0);
	const char *path = written_path ? constant_string(elaborator, written_path)
					: elaborator->input->default_program;
	const char *name = constant_string(elaborator, point_parameter(point, 1));
	bool is_return = point_ends_with(point, "return");

	if (!written_path && !path) {
		fail(absence, "there is no program to probe");
		return with_help(absence, "write process(\"PATH\"), or use -c or -x");
	}

	struct user_file *file = path && name ? open_user_file(elaborator, path, absence) : NULL;

	if (!file)
		return false;

	user_site_list sites = user_file_sites(file, name);

	if (!sites.count)
		return explain_missing(file, name, absence);
	EACH (site, sites) {
		if (site->is_inlined && is_return) {
			fail(absence, "%s is inlined in %s, where it has no return to probe", name,
			     file->path);
			return with_help(absence,
					 "mark it __attribute__((noinline)), or probe its caller");
		}
	}
	EACH (site, sites) {
		if (site->is_inlined && point_ends_with(point, "call"))
			continue;

		struct ir_handler *handler = new_handler(elaborator, HANDLER_PROBE, point->span);

		handler->site.user = site;
		handler->site.place =
			NEW(elaborator->arena, struct manifest_site, SITE_USER_FUNCTION, is_return,
			    file->path, name, file->build_id,
			    is_return ? site->entry_offset : site->probe_offset,
			    .is_library = file->is_library);
		if (is_return) {
			handler->site.entry = arena_copy(elaborator->arena, handler->site.place,
							 sizeof(struct manifest_site));
			handler->site.entry->is_return = false;
			handler->site.entry->offset = (int64_t)site->probe_offset;
		}
		PUSH(elaborator->arena, *handlers, handler);
	}
	return handlers->count ||
	       fail(absence, "%s is always inlined, so it is never called", name);
}

const struct point_kind user_points[] = {
	{ "process().function()", resolve },
	{ "process().function().call", resolve },
	{ "process().function().return", resolve },
	{ "process.function()", resolve },
	{ "process.function().call", resolve },
	{ "process.function().return", resolve },
	{ 0 },
};

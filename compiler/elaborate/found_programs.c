/*
 * A program that ntap merely found may be of any version or build. What it lacks is no mistake in
 * the script, so it is left out with a reason, and the rest of the script runs.
 */
#include "compiler/elaborate/point_user.h"
#include "compiler/types/user_survey.h"

running_list find_running_files(struct elaborator *elaborator, const char *symbol,
				const char *provider)
{
	if (!elaborator->found.survey)
		elaborator->found.survey = user_survey_open(
			elaborator->arena, user_files_of(processes_of(elaborator, 0)));
	return user_survey_find(elaborator->found.survey, symbol, provider);
}

static bool share_folder(const char *path, const char *other)
{
	size_t length = basename(path) - path;

	return basename(other) == other + length && strncmp(path, other, length) == 0;
}

/* A program that is built as several libraries has each type in only some of them. */
struct user_file *file_with_type(struct elaborator *elaborator, struct user_file *probed,
				 const char *type, const char *symbol)
{
	if (user_file_type(probed, type) || probed->declared || !probed->is_library)
		return probed;

	running_list found = find_running_files(elaborator, symbol, NULL);

	EACH (running, found)
		if (share_folder(running->name, probed->name))
			return open_running_file(elaborator, running, &(struct error){ 0 })
				       ?: probed;
	return probed;
}

const struct misfit *misfit_among(misfit_list misfits, const char *path)
{
	for (size_t i = misfits.count; i-- > 0;)
		if (same(misfits.items[i]->path, path))
			return misfits.items[i];
	return NULL;
}

void add_misfit(struct elaborator *elaborator, const char *path, const struct error *why)
{
	PUSH(elaborator->arena, elaborator->found.misfits,
	     NEW(elaborator->arena, struct misfit, path, *why));
}

/* NULL unless the handler is in a found file, or in a spare build of a named one. */
static const char *found_path(const struct ir_handler *handler)
{
	const struct user_site *site = handler ? handler->site.user : NULL;

	return site && (handler->site.place->is_found || site->file->is_spare ||
			site->file->declared)
		       ? site->file->path
		       : NULL;
}

static void retract(struct ir_unit *unit, struct ir_handler *handler)
{
	size_t kept = 0;

	EACH (other, unit->handlers)
		if (other != handler)
			unit->handlers.items[kept++] = other;
	unit->handlers.count = kept;
	handler->kind = HANDLER_NEVER;
	handler->body.code->children.count = 0;
}

void retract_misfits(struct elaborator *elaborator, struct ir_choice *choice, struct ir_unit *unit)
{
	size_t earlier = elaborator->found.misfits.count, kept = 0;
	struct error why = { 0 };

	EACH (point, choice->points) {
		const char *path = found_path(point->handler);

		if (!path || fits_program(elaborator, point->handler->body.code))
			continue;
		fail(&why, "%s does not fit: %s", path, elaborator->refusal.cause);
		add_misfit(elaborator, path, &why);
	}
	if (!why.cause[0])
		return;

	misfit_list misfits = { elaborator->found.misfits.items + earlier,
				elaborator->found.misfits.count - earlier };

	/* One copy of an inlined function would be no use without the others. */
	EACH (point, choice->points)
		if (found_path(point->handler) && misfit_among(misfits, found_path(point->handler)))
			retract(unit, point->handler);
		else
			choice->points.items[kept++] = point;
	choice->points.count = kept;
	if (!kept)
		choice->absence = arena_copy(elaborator->arena, &why, sizeof(why));
}

static void add_found_paths(struct arena *arena, const struct ir_choice *choice, name_list *paths)
{
	if (found_path(choice->handler))
		PUSH(arena, *paths, found_path(choice->handler));
	EACH (point, choice->points)
		add_found_paths(arena, point, paths);
}

static bool is_in_file(const struct ir_choice *choice, const char *path)
{
	EACH (point, choice->points)
		if (is_in_file(point, path))
			return true;
	return found_path(choice->handler) && same(found_path(choice->handler), path);
}

static bool has_required_marks(const struct ir_unit *unit, const char *path)
{
	EACH (hook, unit->hooks)
		if (hook->is_required_mark && !is_in_file(hook->choice, path))
			return false;
	return true;
}

static name_list paths_of_required_marks(struct arena *arena, const struct ir_unit *unit)
{
	name_list paths = { 0 };

	EACH (hook, unit->hooks)
		if (hook->is_required_mark)
			add_found_paths(arena, hook->choice, &paths);
	return paths;
}

/* A file that a mark was not even looked for in is no misfit: a pipeline may span several. */
bool exclude_partial_files(struct elaborator *elaborator, const struct ir_unit *unit)
{
	struct found_programs *found = &elaborator->found;
	name_list paths = paths_of_required_marks(elaborator->arena, unit);
	size_t earlier = found->excluded.count;

	EACH (path, paths) {
		const struct misfit *misfit = misfit_among(found->misfits, path);

		if (misfit && !has_required_marks(unit, path) &&
		    !misfit_among(found->excluded, path))
			PUSH(elaborator->arena, found->excluded, misfit);
	}
	return found->excluded.count > earlier && !elaborator->diagnostics->errors;
}

static bool has_handler_in(const struct ir_unit *unit, const char *path)
{
	EACH (handler, unit->handlers)
		if (found_path(handler) && same(found_path(handler), path))
			return true;
	return false;
}

void note_misfits(struct elaborator *elaborator, struct ir_unit *unit)
{
	misfit_list misfits = elaborator->found.misfits;

	EACH (misfit, misfits)
		if (misfit == misfit_among(misfits, misfit->path) &&
		    !has_handler_in(unit, misfit->path))
			PUSH(elaborator->arena, unit->left_out, misfit->why.cause);
	elaborator->found.misfits = elaborator->found.excluded = (misfit_list){ 0 };
}

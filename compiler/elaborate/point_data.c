/* Probe points on the kernel's data: hardware breakpoints, which the kernel treats as counters. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "compiler/elaborate/elaborator.h"
#include "runtime/base/escape.h"

static bool read_place(struct elaborator *elaborator, const struct ast_node *place,
		       struct manifest_site *site)
{
	if (place->kind != AST_STRING && place->kind != AST_STRING_ARGUMENT)
		return constant_number(elaborator, place, &site->offset);
	site->symbol = constant_string(elaborator, place);
	return site->symbol != NULL;
}

static const char *point_text(struct arena *arena, const struct manifest_site *site)
{
	struct text text = { 0 };

	text_printf(&text, "kernel.data(");
	if (site->symbol[0])
		text_add_escaped(&text, site->symbol, AS_C);
	else
		text_printf(&text, "%#llx", (unsigned long long)site->offset);
	text_printf(&text, ").length(%lld).%s", (long long)site->length,
		    site->config == HW_BREAKPOINT_W ? "write" : "rw");
	return text_finish(&text, arena);
}

static bool resolve(struct elaborator *elaborator, const struct ast_point *point,
		    handler_list *handlers, struct error *absence)
{
	struct manifest_site *site =
		NEW(elaborator->arena, struct manifest_site, SITE_COUNTER, .owner = KERNEL_PROPER,
		    .build_id = "", .type = PERF_TYPE_BREAKPOINT,
		    .config = point_ends_with(point, "write") ? HW_BREAKPOINT_W : HW_BREAKPOINT_RW,
		    .period = 1, .length = 1, .symbol = "");

	if (!read_place(elaborator, point_parameter(point, 1), site) ||
	    (point_parameter(point, 2) &&
	     !constant_number(elaborator, point_parameter(point, 2), &site->length)))
		return false;

	/* There a breakpoint comes before its access, and many kernels would meet it for ever. */
	if (!same(architecture_of(elaborator)->name, "x86_64")) {
		fail(absence, "ntap has no hardware breakpoints on %s",
		     architecture_of(elaborator)->name);
		return with_help(absence, "probe the functions that change the data");
	}
	if (site->length < 1 || site->length > 8 || site->length & (site->length - 1))
		return fail(absence, "a breakpoint watches 1, 2, 4 or 8 bytes");
	if (!site->symbol[0] && !site->offset)
		return fail(absence, "a breakpoint needs an address, or the name of a variable");

	struct ir_handler *handler = new_handler(elaborator, HANDLER_PROBE, point->span);

	handler->point = site->name = point_text(elaborator->arena, site);
	handler->site.place = site;
	PUSH(elaborator->arena, *handlers, handler);
	return true;
}

const struct point_kind data_points[] = {
	{ "kernel.data().write", resolve },
	{ "kernel.data().rw", resolve },
	{ "kernel.data().length().write", resolve },
	{ "kernel.data().length().rw", resolve },
	{ 0 },
};

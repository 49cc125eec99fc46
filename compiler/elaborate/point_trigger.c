/* The probe points whose handlers run in the VM: begin, end and timers. */
#include "compiler/elaborate/elaborator.h"
#include "runtime/base/clock.h"

#define SHORTEST_PERIOD_NS NS_PER_MS

static bool add_trigger(struct elaborator *elaborator, const struct ast_point *point,
			enum trigger_kind kind, int64_t period_ns, handler_list *handlers)
{
	struct ir_handler *handler = new_handler(elaborator, HANDLER_TRIGGER, point->span);

	handler->trigger = (struct manifest_trigger){ kind, .period_ns = period_ns };
	PUSH(elaborator->arena, *handlers, handler);
	return true;
}

static bool resolve_once(struct elaborator *elaborator, const struct ast_point *point,
			 handler_list *handlers, struct error *absence)
{
	(void)absence;
	return add_trigger(elaborator, point,
			   point_ends_with(point, "begin") ? TRIGGER_BEGIN : TRIGGER_END, 0,
			   handlers);
}

static bool resolve_timer(struct elaborator *elaborator, const struct ast_point *point,
			  handler_list *handlers, struct error *absence)
{
	char unit = point->components.items[1]->name[0];
	int64_t unit_ns = unit == 's' ? NS_PER_SECOND : unit == 'm' ? NS_PER_MS : 1000;
	int64_t count, period_ns;

	if (!constant_number(elaborator, point_parameter(point, 1), &count))
		return false;
	if (unit == 'h')
		period_ns = count > 0 ? NS_PER_SECOND / count : 0;
	else if (__builtin_mul_overflow(count, unit_ns, &period_ns) || period_ns > INT64_MAX / 2)
		return fail(absence, "this timer's period is too long");
	if (period_ns < SHORTEST_PERIOD_NS)
		return fail(absence, "a timer's period must be at least 1 ms");
	return add_trigger(elaborator, point, TRIGGER_TIMER, period_ns, handlers);
}

const struct point_kind trigger_points[] = {
	{ "begin", resolve_once },	 { "end", resolve_once },
	{ "timer.s()", resolve_timer },	 { "timer.sec()", resolve_timer },
	{ "timer.ms()", resolve_timer }, { "timer.msec()", resolve_timer },
	{ "timer.us()", resolve_timer }, { "timer.usec()", resolve_timer },
	{ "timer.hz()", resolve_timer }, { 0 },
};

/* The probe points that need no traced code: begin, end, error, never, timers and counters. */
#include <linux/perf_event.h>

#include "compiler/elaborate/elaborator.h"
#include "runtime/base/clock.h"

enum {
	SHORTEST_PERIOD_NS = 100 * 1000,
	PROFILE_HZ = 250,
	MAX_PROFILE_HZ = 10 * 1000,
	COUNTER_PERIOD = 1000 * 1000, /* as in SystemTap */
};

static struct ir_handler *add_handler(struct elaborator *elaborator, const struct ast_point *point,
				      enum handler_kind kind, handler_list *handlers)
{
	struct ir_handler *handler = new_handler(elaborator, kind, point->span);
	struct text text = { 0 };
	int64_t number;

	EACH (component, point->components) {
		text_printf(&text, "%s%s", component_index ? "." : "", component->name);
		if (component->parameter &&
		    constant_number(elaborator, component->parameter, &number))
			text_printf(&text, "(%lld)", (long long)number);
	}
	handler->point = text_finish(&text, elaborator->arena);
	PUSH(elaborator->arena, *handlers, handler);
	return handler;
}

static bool resolve_once(struct elaborator *elaborator, const struct ast_point *point,
			 handler_list *handlers, struct error *absence)
{
	bool is_never = point_ends_with(point, "never");
	struct ir_handler *handler = add_handler(
		elaborator, point, is_never ? HANDLER_NEVER : HANDLER_TRIGGER, handlers);

	(void)absence;
	handler->trigger.kind = point_ends_with(point, "begin") ? TRIGGER_BEGIN
				: point_ends_with(point, "end") ? TRIGGER_END
								: TRIGGER_ERROR;
	return !point_parameter(point, 0) ||
	       constant_number(elaborator, point_parameter(point, 0), &handler->sequence);
}

static bool resolve_timer(struct elaborator *elaborator, const struct ast_point *point,
			  handler_list *handlers, struct error *absence)
{
	char unit = point->components.items[1]->name[0];
	int64_t unit_ns = unit == 's'	? NS_PER_SECOND
			  : unit == 'm' ? NS_PER_MS
			  : unit == 'u' ? 1000
					: 1;
	struct manifest_trigger timer = { TRIGGER_TIMER, .is_in_jiffies = unit == 'j' };
	int64_t count, spread = 0;

	if (!constant_number(elaborator, point_parameter(point, 1), &count) ||
	    (point_ends_with(point, "randomize") &&
	     !constant_number(elaborator, point_parameter(point, 2), &spread)))
		return false;
	if (unit == 'h')
		timer.period_ns = count > 0 ? NS_PER_SECOND / count : 0;
	else if (__builtin_mul_overflow(count, unit_ns, &timer.period_ns) ||
		 timer.period_ns > (timer.is_in_jiffies ? INT32_MAX : INT64_MAX / 4))
		return fail(absence, "this timer's period is too long");
	if (timer.period_ns < (timer.is_in_jiffies ? 1 : SHORTEST_PERIOD_NS))
		return fail(absence, "a timer's period must be at least %s",
			    timer.is_in_jiffies ? "1 jiffy" : "100 us");
	if (spread < 0 || spread >= count)
		return fail(absence, "randomize takes a number from 0 to less than the period");
	timer.spread_ns = spread * unit_ns;
	add_handler(elaborator, point, HANDLER_TRIGGER, handlers)->trigger = timer;
	return true;
}

static bool resolve_profile(struct elaborator *elaborator, const struct ast_point *point,
			    handler_list *handlers, struct error *absence)
{
	int64_t hz = PROFILE_HZ;

	if (point_ends_with(point, "hz") &&
	    !constant_number(elaborator, point_parameter(point, 3), &hz))
		return false;
	if (hz < 1 || hz > MAX_PROFILE_HZ)
		return fail(absence, "timer.profile fires from 1 to %d times a second",
			    MAX_PROFILE_HZ);
	add_handler(elaborator, point, HANDLER_PROBE, handlers)->site.place =
		NEW(elaborator->arena, struct manifest_site, SITE_PROFILE, .owner = KERNEL_PROPER,
		    .name = "timer.profile", .build_id = "", .hz = hz);
	return true;
}

static bool counts_nanoseconds(const struct manifest_site *counter)
{
	return counter->type == PERF_TYPE_SOFTWARE && (counter->config == PERF_COUNT_SW_CPU_CLOCK ||
						       counter->config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool check_counter(const struct manifest_site *counter, bool has_hz, struct error *absence)
{
	if (counter->type < 0 || counter->type > UINT32_MAX)
		return fail(absence, "a counter's type is from 0 to %u", UINT32_MAX);
	if (counter->type == PERF_TYPE_TRACEPOINT) {
		fail(absence, "type %d is for tracepoints, which are no counters",
		     PERF_TYPE_TRACEPOINT);
		return with_help(absence, "use kernel.trace(\"NAME\")");
	}
	if (has_hz)
		return (counter->hz >= 1 && counter->hz <= MAX_PROFILE_HZ) ||
		       fail(absence, "a counter fires from 1 to %d times a second", MAX_PROFILE_HZ);
	if (counts_nanoseconds(counter) && counter->period < SHORTEST_PERIOD_NS)
		return fail(absence,
			    "this counter is of nanoseconds, so a sample takes at least %d",
			    SHORTEST_PERIOD_NS);
	return counter->period >= 1 || fail(absence, "a sample takes at least 1 event");
}

static bool resolve_counter(struct elaborator *elaborator, const struct ast_point *point,
			    handler_list *handlers, struct error *absence)
{
	bool has_hz = point_ends_with(point, "hz");
	struct manifest_site *counter =
		NEW(elaborator->arena, struct manifest_site, SITE_COUNTER, .owner = KERNEL_PROPER,
		    .build_id = "", .period = has_hz ? 0 : COUNTER_PERIOD);

	if (!constant_number(elaborator, point_parameter(point, 1), &counter->type) ||
	    !constant_number(elaborator, point_parameter(point, 2), &counter->config) ||
	    (!point_ends_with(point, "config") &&
	     !constant_number(elaborator, point_parameter(point, 3),
			      has_hz ? &counter->hz : &counter->period)) ||
	    !check_counter(counter, has_hz, absence))
		return false;

	struct ir_handler *handler = add_handler(elaborator, point, HANDLER_PROBE, handlers);

	counter->name = handler->point;
	handler->site.place = counter;
	return true;
}

#define TIMER(unit)                                                                                \
	{ "timer." unit "()", resolve_timer },                                                     \
	{                                                                                          \
		"timer." unit "().randomize()", resolve_timer                                      \
	}

const struct point_kind trigger_points[] = {
	{ "begin", resolve_once },
	{ "begin()", resolve_once },
	{ "end", resolve_once },
	{ "end()", resolve_once },
	{ "error", resolve_once },
	{ "error()", resolve_once },
	{ "never", resolve_once },
	TIMER("s"),
	TIMER("sec"),
	TIMER("ms"),
	TIMER("msec"),
	TIMER("us"),
	TIMER("usec"),
	TIMER("ns"),
	TIMER("nsec"),
	TIMER("jiffies"),
	{ "timer.hz()", resolve_timer },
	{ "timer.profile", resolve_profile },
	{ "timer.profile.tick", resolve_profile },
	{ "timer.profile.freq.hz()", resolve_profile },
	{ "perf.type().config()", resolve_counter },
	{ "perf.type().config().sample()", resolve_counter },
	{ "perf.type().config().hz()", resolve_counter },
	{ 0 },
};

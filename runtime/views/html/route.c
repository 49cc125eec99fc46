#include "runtime/views/html/route.h"

#include <math.h>

#include "runtime/report/blame.h"
#include "runtime/report/units.h"

static const char *const place_classes[PLACES] = {
	"here", "away", "there", "away", "there", "away"
};

/* A stage, or half of one, as a stretch of the flight's time. */
struct leg {
	size_t stage;
	double start_ns, ns;
};

typedef LIST(struct leg *) leg_list;

static enum place place_of(const struct route *route, const struct report_stage *stage)
{
	if (is_unjoined(route->profile, stage))
		return PLACE_UNJOINED;
	if (stage->is_onward)
		return stage->is_other_end ? PLACE_FAR
		       : stage->is_remote  ? PLACE_BEYOND
					   : PLACE_THERE;
	return stage->is_other_end ? PLACE_THERE : stage->is_remote ? PLACE_AWAY : PLACE_HERE;
}

struct route mean_route(struct arena *arena, const struct report_profile *profile,
			const struct report_group *group)
{
	uint64_t *rows_ns = arena_alloc(arena, report_rows(profile) * sizeof(uint64_t));

	for (size_t row = 0; row < report_rows(profile); row++)
		rows_ns[row] =
			group->stages[row].count
				? histogram_mean_over_ns(&group->stages[row], group->total.count)
				: REPORT_NO_SAMPLE;
	return (struct route){ profile, rows_ns, histogram_mean_ns(&group->total),
			       blame_of_group(profile, group).stage };
}

const char *route_classes(struct arena *arena, const struct route *route, size_t row)
{
	const struct report_part *part = part_at(route->profile, row);
	const struct report_stage *stage =
		route->profile->stages.items[stage_of_row(route->profile, row)];

	return arena_printf(arena, "%s%s", place_classes[place_of(route, stage)],
			    part		  ? " part"
			    : stage == route->hot ? " hot"
						  : "");
}

static size_t number_of(struct html *html, const char *name)
{
	EACH (known, html->stages)
		if (same(known, name))
			return known_index + 1;
	PUSH(html->arena, html->stages, name);
	return html->stages.count;
}

void html_number_stages(struct html *html, const struct report_profile *profile,
			const struct report_group *group)
{
	html->stages = (name_list){ 0 };
	EACH (stage, profile->stages)
		if (group->stages[stage_index].count)
			number_of(html, stage->name);
}

void html_stage_label(struct html *html, const char *name)
{
	html_put(html, "<i class='number'>%zu</i><span class='name'>%s</span>",
		 number_of(html, name), html_short(html, name));
}

void html_row_label(struct html *html, const struct report_profile *profile, size_t row)
{
	const struct report_part *part = part_at(profile, row);

	if (part)
		html_put(html, "<span class='name'>%s</span>", html_short(html, part->name));
	else
		html_stage_label(html, profile->stages.items[row]->name);
}

static bool has(const struct route *route, size_t row)
{
	return route->rows_ns[row] != REPORT_NO_SAMPLE;
}

/* The stage that has the way to that end and back, or SIZE_MAX if the end is not known. */
static size_t crossing_to(const struct route *route, enum place end)
{
	enum place way = end == PLACE_FAR ? PLACE_BEYOND : PLACE_AWAY;
	bool has_been_there = false;

	EACH (stage, route->profile->stages) {
		if (has(route, stage_index) && place_of(route, stage) == way && has_been_there)
			return stage_index;
		has_been_there |= has(route, stage_index) && place_of(route, stage) == end;
	}
	return SIZE_MAX;
}

static void add_leg(struct arena *arena, leg_list *legs, size_t stage, double ns)
{
	const struct leg *last = legs->count ? legs->items[legs->count - 1] : NULL;

	PUSH(arena, *legs, NEW(arena, struct leg, stage, last ? last->start_ns + last->ns : 0, ns));
}

/* Only the sum of the way there and back is known, so half is drawn on each side. */
static leg_list legs_of(struct arena *arena, const struct route *route)
{
	size_t near = crossing_to(route, PLACE_THERE), far = crossing_to(route, PLACE_FAR);
	bool has_reached[PLACES] = { 0 };
	leg_list legs = { 0 };

	EACH (stage, route->profile->stages) {
		enum place place = place_of(route, stage);
		size_t crossing = place == PLACE_THERE ? near : place == PLACE_FAR ? far : SIZE_MAX;

		if (!has(route, stage_index))
			continue;
		if (crossing != SIZE_MAX && !has_reached[place])
			add_leg(arena, &legs, crossing, (double)route->rows_ns[crossing] / 2);
		has_reached[place] = true;
		add_leg(arena, &legs, stage_index,
			(double)route->rows_ns[stage_index] /
				(stage_index == near || stage_index == far ? 2 : 1));
	}
	return legs;
}

static void put_extent(struct html *html, double start_ns, double ns, uint64_t full_ns)
{
	double left = percent_of(start_ns, (double)full_ns);

	html_put(html, " style='left:%g%%;width:%g%%'", left,
		 fmin(percent_of(ns, (double)full_ns), 100 - left));
}

/* The style sheet shows as much of the label as there is room for. */
static void put_leg(struct html *html, const struct route *route, const struct leg *leg,
		    uint64_t full_ns)
{
	uint64_t stage_ns = route->rows_ns[leg->stage];
	const struct report_stage *stage = route->profile->stages.items[leg->stage];
	const char *name = html_short(html, stage->name);
	const char *time = units_time(html->arena, stage_ns);

	html_put(html, "<div class='leg %s' title='%s: %s'",
		 route_classes(html->arena, route, leg->stage), name, time);
	put_extent(html, leg->start_ns, leg->ns, full_ns);
	html_put(html, "><p><b>%zu</b><span>%s</span></p><small>%s%s</small></div>",
		 number_of(html, stage->name), name, leg->ns < (double)stage_ns ? "½ of " : "",
		 time);
}

static const char *place_name(const struct report_profile *profile, enum place place)
{
	if (place == PLACE_HERE)
		return profile->pipeline;
	if (!profile->join)
		return "network and other end";
	if (place == PLACE_UNJOINED)
		return "network or other end";
	if (place == PLACE_AWAY || place == PLACE_THERE)
		return place == PLACE_AWAY ? "network" : profile->join->pipeline;

	const struct report_join *beyond =
		profile->join->onward ? profile->join->onward->join : NULL;

	if (!beyond)
		return "beyond the gateway";
	return place == PLACE_BEYOND ? "onward network" : beyond->pipeline;
}

static void put_lane(struct html *html, const struct route *route, leg_list legs, enum place place)
{
	const struct report_profile *profile = route->profile;
	uint64_t sum_ns = 0, all_ns = 0;
	bool is_visited = false;

	EACH (stage, profile->stages) {
		if (!has(route, stage_index))
			continue;
		all_ns += route->rows_ns[stage_index];
		sum_ns += place_of(route, stage) == place ? route->rows_ns[stage_index] : 0;
		is_visited |= place_of(route, stage) == place;
	}
	if (!is_visited)
		return;
	html_put(html,
		 "<div class='lane'><p><b>%s</b> <small>%s · %s</small></p><div class='track'>",
		 html_short(html, place_name(profile, place)), units_time(html->arena, sum_ns),
		 units_percent(html->arena, sum_ns, all_ns ?: 1));
	EACH (leg, legs)
		if (place_of(route, profile->stages.items[leg->stage]) == place)
			put_leg(html, route, leg, route->total_ns);
	html_put(html, "</div></div>\n");
}

static bool has_unjoined(const struct route *route)
{
	EACH (stage, route->profile->stages)
		if (has(route, stage_index) && place_of(route, stage) == PLACE_UNJOINED)
			return true;
	return false;
}

void html_lanes(struct html *html, const struct route *route)
{
	leg_list legs = legs_of(html->arena, route);

	html_put(html, "<figure class='lanes'>");
	for (enum place place = 0; place < PLACES; place++)
		put_lane(html, route, legs, place);
	html_put(html, "<div class='lane'><p></p><div class='ruler'><span>0</span>");
	html_time(html, route->total_ns);
	html_put(
		html,
		"</div></div><figcaption>Time runs from left to right. A stage that is passed twice is "
		"drawn once.%s%s</figcaption></figure>\n",
		crossing_to(route, PLACE_THERE) == SIZE_MAX
			? ""
			: " Only the sum of the way there and back is measured; half is drawn on each side.",
		has_unjoined(route)
			? " The last lane has the remote time of flights with no partner, which cannot be split."
			: "");
}

void html_glossary(struct html *html, const struct route *route)
{
	const struct report_profile *profile = route->profile;
	row_list rows = rows_in_order(html->arena, profile);

	html_put(html, "<ul class='glossary'>");
	EACH (row, rows) {
		const struct report_part *part = part_at(profile, row);

		if (!has(route, row))
			continue;
		html_put(html, "<li class='%s'>", route_classes(html->arena, route, row));
		html_row_label(html, profile, row);
		html_time(html, route->rows_ns[row]);
		html_put(html, "<small>%s</small></li>\n",
			 part ? part->meaning : profile->stages.items[row]->meaning);
	}
	html_put(html, "</ul>\n");
}

void html_stack(struct html *html, const struct route *route, uint64_t full_ns)
{
	leg_list legs = legs_of(html->arena, route);

	html_put(html, "<div class='stack'>");
	EACH (leg, legs)
		put_leg(html, route, leg, full_ns);
	html_put(html, "</div>");
}

static void put_bar(struct html *html, const struct route *route, double start_ns, double ns)
{
	html_put(html, "<i class='bar'");
	put_extent(html, start_ns, ns, route->total_ns);
	html_put(html, "></i>");
}

void html_waterfall(struct html *html, const struct route *route)
{
	const struct report_profile *profile = route->profile;
	leg_list legs = legs_of(html->arena, route);
	row_list rows = rows_in_order(html->arena, profile);
	double part_start_ns = 0;

	html_put(html, "<table class='waterfall'>");
	EACH (row, rows) {
		if (!has(route, row))
			continue;
		html_put(html, "<tr class='%s'><th>", route_classes(html->arena, route, row));
		html_row_label(html, profile, row);
		html_put(html, "</th><td><div class='track'>");
		EACH (leg, legs) {
			if (leg->stage == row) {
				put_bar(html, route, leg->start_ns, leg->ns);
				part_start_ns = leg->start_ns;
			}
		}
		if (part_at(profile, row)) {
			put_bar(html, route, part_start_ns, (double)route->rows_ns[row]);
			part_start_ns += (double)route->rows_ns[row];
		}
		html_put(html, "</div></td><td>");
		html_time(html, route->rows_ns[row]);
		html_put(html, "</td></tr>\n");
	}
	html_put(html, "</table>");
}

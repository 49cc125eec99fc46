/* The flights still in the air: where they wait, and which of them are stuck. */
#include "runtime/base/text.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"
#include "runtime/views/print/text_parts.h"

enum {
	AGE_END = PAGE_INDENT + UNITS_TIME_COLUMNS,
	STAGE_START = AGE_END + PAGE_GAP,
};

/* Of the table of stuck flights. */
struct columns {
	size_t in_stage_end, last_stage_start, fields_start;
	bool fields_fit; /* if not, they go below their flight */
};

static void print_waiting(struct page *page, const struct report_profile *profile)
{
	struct arena *arena = page->arena;
	name_list notes = hang_notes(arena, profile);

	page_end_line(page);
	page_begin_line(page, 0, PAGE_INDENT);
	page_put(page, TONE_STRONG,
		 profile->counts.overdue ? "In flight or overdue:" : "In flight:");
	page_phrase(page, TONE_PLAIN, "%s",
		    units_things(arena, unfinished_count(&profile->counts), profile->flights_word));
	page_end_line(page);
	EACH (stage, profile->stages) {
		if (!stage->waiting)
			continue;
		page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
		page_phrase(page, TONE_PLAIN, "%s waiting in %s,",
			    units_count(arena, stage->waiting), stage->name);
		page_phrase(page, stage->oldest_ns >= REPORT_STUCK_NS ? TONE_ALARM : TONE_PLAIN,
			    "the oldest %s old", hang_age(arena, profile, stage->oldest_ns));
		page_end_line(page);
	}
	EACH (note, notes) {
		page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
		page_words(page, TONE_ALARM, note);
		page_end_line(page);
	}
}

static const char *last_stage_of(const struct report_stuck *stuck)
{
	return stuck->last_stage ? stuck->last_stage : "-";
}

static struct columns columns_for(const struct page *page, const struct report_profile *profile,
				  field_lists all)
{
	size_t stage = strlen("waiting in"), last_stage = strlen("last finished"),
	       widest_fields = 0;
	struct columns columns;

	EACH (stuck, profile->stuck) {
		name_list fields = fields_of_its_own(page->arena, all, stuck_index);
		size_t width = 0;

		EACH (field, fields)
			width += page_width(page, field) + 1;
		widest_fields = width > widest_fields ? width : widest_fields;
		stage = page_widen(page, stage, stuck->stage);
		last_stage = page_widen(page, last_stage, last_stage_of(stuck));
	}
	columns.in_stage_end = STAGE_START + stage + 1 + UNITS_TIME_COLUMNS;
	columns.last_stage_start = columns.in_stage_end + PAGE_GAP;
	columns.fields_start = columns.last_stage_start + last_stage + PAGE_GAP;
	columns.fields_fit = columns.fields_start + widest_fields <= PAGE_COLUMNS;
	return columns;
}

static void print_cells(struct page *page, const struct columns *columns, enum tone tone,
			const char *age, const char *stage, const char *in_stage,
			const char *last_stage)
{
	page_begin_line(page, 0, STAGE_START + PAGE_INDENT);
	page_put_right(page, tone, AGE_END, age);
	page_tab(page, STAGE_START);
	page_put(page, tone, stage);
	page_put_right(page, tone, columns->in_stage_end, in_stage);
	page_tab(page, columns->last_stage_start);
	page_phrase(page, tone, "%s", last_stage);
}

static void print_stuck_flight(struct page *page, const struct columns *columns,
			       const struct report_stuck *stuck, name_list fields)
{
	struct arena *arena = page->arena;

	print_cells(page, columns, TONE_PLAIN, units_time(arena, stuck->age_ns), stuck->stage,
		    units_time(arena, stuck->in_stage_ns), last_stage_of(stuck));
	if (fields.count)
		page_tab(page, columns->fields_fit ? columns->fields_start : page->hang);
	EACH (field, fields)
		page_phrase(page, TONE_PLAIN, "%s", field);
	page_end_line(page);
	print_delays(page, STAGE_START + PAGE_INDENT, stuck->delays, DETAIL_FULL);
}

static void print_stuck(struct page *page, const struct report_profile *profile)
{
	field_lists all = fields_of_stuck(page->arena, profile);
	struct columns columns = columns_for(page, profile, all);

	page_end_line(page);
	page_begin_line(page, 0, PAGE_INDENT);
	page_put(page, TONE_ALARM, "Stuck:");
	page_phrase(page, TONE_PLAIN, "%s in flight for %s or more",
		    units_things(page->arena, profile->stuck_count, profile->flights_word),
		    units_time(page->arena, REPORT_STUCK_NS));
	if (profile->stuck.count < profile->stuck_count)
		page_phrase(page, TONE_PLAIN, "(the oldest %zu are shown)", profile->stuck.count);
	page_end_line(page);
	print_cells(page, &columns, TONE_FAINT, "age", "waiting in", "for", "last finished");
	page_end_line(page);
	EACH (stuck, profile->stuck)
		print_stuck_flight(page, &columns, stuck,
				   fields_of_its_own(page->arena, all, stuck_index));
	print_shared_fields(page, all, (report_field_list){ 0 });
}

void report_print_in_flight(struct page *page, const struct report_profile *profile)
{
	if (unfinished_count(&profile->counts))
		print_waiting(page, profile);
	if (profile->stuck.count)
		print_stuck(page, profile);
}

static void print_waiting_in_short(struct page *page, const struct report_profile *profile)
{
	struct arena *arena = page->arena;
	name_list places = { 0 }, sentences = hang_notes(arena, profile);

	EACH (stage, profile->stages)
		if (stage->waiting)
			PUSH(arena, places,
			     arena_printf(arena, "%s in %s", units_count(arena, stage->waiting),
					  stage->name));
	if (places.count > 1)
		PUSH(arena, sentences,
		     arena_printf(arena, "Waiting: %s.", join_names(arena, places, ", ", " and ")));
	if (sentences.count)
		page_paragraph(page, PAGE_INDENT, 3, TONE_PLAIN,
			       join_names(arena, sentences, " ", " "));
}

static void print_stuck_in_short(struct page *page, const struct report_profile *profile,
				 const struct report_stuck *stuck)
{
	report_field_list fields = fields_to_show(page->arena, stuck->fields);

	page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
	page_limit(page, 2);
	page_phrase(page, TONE_PLAIN, "%s old, in %s%s",
		    hang_age(page->arena, profile, stuck->age_ns), stuck->stage,
		    fields.count ? ":" : "");
	EACH (field, fields)
		if (field->is_known)
			page_phrase(page, TONE_PLAIN, "%s", units_field(page->arena, field));
	page_end_line(page);
	print_delays(page, 2 * PAGE_INDENT, stuck->delays, DETAIL_USUAL);
}

void print_hang_in_short(struct page *page, const struct report_profile *profile,
			 enum detail detail)
{
	page_paragraph(page, 0, 2, TONE_ALARM, hang_alarm(page->arena, profile));
	if (detail == DETAIL_BRIEF)
		return;
	print_waiting_in_short(page, profile);
	if (profile->stuck.count)
		print_stuck_in_short(page, profile, profile->stuck.items[0]);
}

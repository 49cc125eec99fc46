/* A group's slow flights: their means beside the median, and the very slowest one by one. */
#include "runtime/report/fields.h"
#include "runtime/report/tail.h"
#include "runtime/report/units.h"
#include "runtime/views/html/route.h"
#include "runtime/views/html/sections.h"

struct column {
	const char *heading;
	const struct breakdown *mean;
};

typedef LIST(struct column *) column_list;

static column_list columns_of(struct arena *arena, const struct tail *tail)
{
	const struct column all[] = { { "median", tail->median },
				      { "slowest 1%", tail->slowest_percent },
				      { "outliers", tail->outliers },
				      { "slow", tail->slow } };
	column_list columns = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		if (all[i].mean)
			PUSH(arena, columns, arena_copy(arena, &all[i], sizeof(all[i])));
	return columns;
}

static void put_bars(struct html *html, const struct report_profile *profile, column_list columns)
{
	uint64_t longest_ns = 0;

	EACH (column, columns)
		if (column->mean->total_ns > longest_ns)
			longest_ns = column->mean->total_ns;
	html_put(html, "<figure>");
	EACH (column, columns) {
		const struct breakdown *mean = column->mean;

		html_put(html, "<div class='lane'><p><b>%s</b> <small>%s · %s</small></p>",
			 column->heading, units_time(html->arena, mean->total_ns),
			 units_things(html->arena, mean->count,
				      html_short(html, profile->flights_word)));
		html_stack(html,
			   &(struct route){ profile, mean->rows_ns, mean->total_ns,
					    mean->blame.stage },
			   longest_ns);
		html_put(html, "</div>\n");
	}
	html_put(html, "</figure>\n");
}

static void put_row(struct html *html, const struct report_profile *profile, column_list columns,
		    size_t row)
{
	bool is_known = false;

	EACH (column, columns)
		is_known |= column->mean->rows_ns[row] != REPORT_NO_SAMPLE;
	if (!is_known)
		return;
	html_put(html, "<tr class='%s'><th>",
		 route_classes(html->arena, &(struct route){ .profile = profile }, row));
	html_row_label(html, profile, row);
	html_put(html, "</th>");
	EACH (column, columns) {
		const struct breakdown *mean = column->mean;

		if (!part_at(profile, row) && profile->stages.items[row] == mean->blame.stage)
			html_put(html, "<td class='blamed'>▲ ");
		else
			html_put(html, "<td>");
		if (mean->rows_ns[row] == REPORT_NO_SAMPLE)
			html_put(html, "-");
		else
			html_time(html, mean->rows_ns[row]);
		html_put(html, "</td>");
	}
	html_put(html, "</tr>\n");
}

static void put_table(struct html *html, const struct report_profile *profile, column_list columns)
{
	row_list rows = rows_in_order(html->arena, profile);

	html_put(html, "<div class='scroll'><table class='tail'><thead><tr><th>stage</th>");
	EACH (column, columns)
		html_put(html, "<th>%s</th>", column->heading);
	html_put(html, "</tr></thead>\n<tbody>");
	EACH (row, rows)
		put_row(html, profile, columns, row);
	html_put(html, "<tr class='total'><th><span class='name'>total</span></th>");
	EACH (column, columns) {
		html_put(html, "<td>");
		html_time(html, column->mean->total_ns);
		html_put(html, "</td>");
	}
	html_put(html, "</tr></tbody></table></div>\n");
}

void html_tail(struct html *html, struct subject subject)
{
	struct tail tail = tail_of(html->arena, subject.profile, subject.group);
	column_list columns = columns_of(html->arena, &tail);

	html_put(html, "<h3>The tail beside the median</h3>\n<p>");
	html_tail_sentences(html, subject, "The");
	html_put(html, "</p>\n");
	if (columns.count < 2)
		return;
	put_bars(html, subject.profile, columns);
	put_table(html, subject.profile, columns);
	html_put(html, "<p class='aside'>Each column is a mean, so its stages add up. The median's "
		       "is of all that took about as long as p50. ▲ adds most to it.</p>\n");
}

void html_slowest(struct html *html, struct subject subject)
{
	const struct report_group *group = subject.group;
	field_lists all = fields_of_slowest(html->arena, group);

	if (!group->slowest.count)
		return;
	html_put(html, "<h3>The slowest %s</h3>\n",
		 html_short(html, subject.profile->flights_word));
	html_fields(html, "All of them have", fields_in_common(html->arena, all, group->by));
	html_put(html, "<div class='cards slowest'>");
	EACH (flight, group->slowest) {
		struct route route = { subject.profile, flight->rows_ns, flight->total_ns,
				       blame_of_flight(subject.profile, flight->rows_ns).stage };

		html_put(html, "<article><h4>");
		html_time(html, flight->total_ns);
		if (flight->is_failed)
			html_put(html, " <b class='failed'>failed</b>");
		html_put(html, " <small>began %s%s%s</small></h4>\n",
			 units_wall_time(html->arena, flight->start_unix_ns),
			 flight->is_aborted ? ", aborted" : "",
			 flight->is_clamped ? ", clamped" : "");
		html_waterfall(html, &route);
		html_delays(html, flight->delays);
		html_fields(html, "", fields_of_its_own(html->arena, all, flight_index));
		html_put(html, "</article>\n");
	}
	html_put(html, "</div>\n<p class='aside'>Each has its own scale. Lengths are measured, and "
		       "bars are laid end to end in the order of the path above.</p>\n");
}

/* Who waited behind whom. */
#include "runtime/report/neighbours.h"

#include "runtime/views/html/sections.h"

enum {
	MOST_SENTENCES = 8,
	SENTENCE_PARTS = 4, /* they may take this part of the room */
	LEAST_TABLE_BYTES = 8 * KB,
};

static void put_row(struct html *html, const char *const *row, const char *cell)
{
	html_put(html, "<tr>");
	for (size_t i = 0; i < NEIGHBOUR_COLUMNS; i++)
		html_put(html, "<%s class='%s'>%s</%s>", cell,
			 i < NEIGHBOUR_NAME_COLUMNS ? "word" : "", html_short(html, row[i]), cell);
	html_put(html, "</tr>\n");
}

static void put_table(struct html *html, const struct report_resource *resource, size_t bytes)
{
	neighbour_rows rows = neighbours_table(html->arena, resource);
	struct ration ration = html_ration(html, rows.count - 1, bytes);

	html_put(html, "<h3>%s</h3>\n<table class='figures neighbours' style='--columns:4'><thead>",
		 neighbours_caption(html->arena, resource));
	put_row(html, rows.items[0], "th");
	html_put(html, "</thead>\n<tbody>");
	while (ration_next(&ration))
		put_row(html, rows.items[ration.shown + 1], "td");
	html_put(html, "</tbody></table>\n");
	ration_confess(&ration, "rows; --format json has them all");
}

void html_neighbours(struct html *html, const struct report *report, size_t bytes)
{
	name_list sentences = neighbours_sentences(html->arena, report, MOST_SENTENCES);
	size_t most_length = html->text.length + bytes;

	if (!sentences.count)
		return;
	html_put(html, "<section id='neighbours'><h2>Who waited behind whom</h2>\n");

	struct ration ration = html_ration(html, sentences.count, bytes / SENTENCE_PARTS);

	while (ration_next(&ration))
		html_put(html, "<p>%s</p>\n", sentences.items[ration.shown]);
	ration_confess(&ration, "hosts");
	ration = html_ration(html, report->resources.count, html_room(html, most_length));
	while (ration_next(&ration))
		put_table(html, report->resources.items[ration.shown],
			  ration_share(&ration, LEAST_TABLE_BYTES));
	ration_confess(&ration, "tables; --format json has them all");
	html_put(html, "</section>\n");
}

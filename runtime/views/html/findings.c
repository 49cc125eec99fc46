/* What held flights up: a report's findings, and the delays of one flight. */
#include "runtime/report/explanation.h"
#include "runtime/report/units.h"
#include "runtime/views/html/sections.h"

enum {
	DELAYS_BYTES = 4 * KB
};

static void put_headline(struct html *html, const struct report_finding *finding,
			 const char *heading)
{
	html_put(html, "<%s>%s lost ", heading,
		 units_things(html->arena, finding->count + finding->waiting,
			      html_short(html, finding->profile->flights_word)));
	html_time(html, finding_ns(finding));
	html_put(html, " to <mark>%s</mark></%s>\n", html_short(html, finding->words), heading);
}

static void put_finding(struct html *html, const struct report_finding *finding,
			const char *heading)
{
	struct arena *arena = html->arena;
	name_list phrases = evidence_phrases(arena, finding, SIZE_MAX);

	html_put(html, "<section class='verdict finding'><p class='about'>%s · %s</p>\n",
		 html_short(html, finding->profile->pipeline), html_short(html, finding->cause));
	put_headline(html, finding, heading);
	if (finding->count)
		html_put(html,
			 "<div class='share' aria-hidden='true'><i style='width:%g%%'></i></div>\n",
			 percent_of((double)finding->lost_ns,
				    (double)profile_time_ns(finding->profile)));
	html_put(html, "<p>%s. %s</p>\n<dl class='facts'><dt>Evidence</dt><dd>",
		 finding_headline(arena, finding), finding_place(arena, finding));
	EACH (phrase, phrases)
		html_put(html, "<div>%s</div>", phrase);
	html_put(html, "</dd>\n");
	if (finding->advice && *finding->advice)
		html_put(html, "<dt>What to try</dt><dd>%s</dd>\n", finding->advice);
	html_put(html, "</dl></section>\n");
}

void html_findings(struct html *html, const struct report *report, size_t bytes)
{
	struct ration ration = html_ration(html, report->findings.count, bytes);

	while (ration_next(&ration))
		put_finding(html, report->findings.items[ration.shown], ration.shown ? "h2" : "h1");
	ration_confess(&ration, "findings; --format json has them all");
}

void html_unexplained(struct html *html, const struct report *report)
{
	const char *sentence = unexplained_sentence(html->arena, report);

	if (sentence)
		html_put(html, "<p class='unexplained'>%s</p>\n", sentence);
}

void html_delays(struct html *html, delay_list delays)
{
	struct ration ration = html_ration(html, delays.count, DELAYS_BYTES);

	while (ration_next(&ration))
		html_put(html, "<p class='delay'>It %s</p>\n",
			 delay_clause(html->arena, delays.items[ration.shown]));
	ration_confess(&ration, "causes");
}

#include "runtime/report/neighbours.h"

#include "runtime/base/names.h"
#include "runtime/report/units.h"

enum {
	NOTABLE_PARTS = 4 /* so large a part of its time behind others is told, harmful or not */
};

const char *harm_name(enum harm harm)
{
	static const char *const names[] = {
		[HARM_UNKNOWN] = "unknown",
		[HARM_NONE] = "none",
		[HARM_SLOWED] = "slowed",
	};

	return names[harm];
}

static bool is_other(const struct report_host *host, const struct report_neighbour *neighbour)
{
	return neighbour->host != host && !neighbour->host->is_unknown;
}

uint64_t lost_to_others_ns(const struct report_host *host)
{
	uint64_t lost_ns = 0;

	EACH (neighbour, host->neighbours)
		lost_ns += is_other(host, neighbour) ? neighbour->lost_ns : 0;
	return lost_ns;
}

static uint64_t behind_others_ns(const struct report_host *host)
{
	uint64_t behind_ns = 0;

	EACH (neighbour, host->neighbours)
		behind_ns += is_other(host, neighbour) ? neighbour->behind_ns : 0;
	return behind_ns;
}

const struct report_neighbour *chief_neighbour(const struct report_host *host)
{
	const struct report_neighbour *chief = NULL;

	EACH (neighbour, host->neighbours)
		if (is_other(host, neighbour) && (!chief || neighbour->lost_ns > chief->lost_ns))
			chief = neighbour;
	return chief;
}

/* device=nvme0n1 of MACHINE */
static const char *resource_name(struct arena *arena, const struct report_resource *resource)
{
	const char *machine = *resource->machine ? resource->machine : "the target";
	name_list fields = { 0 };

	EACH (field, resource->fields)
		PUSH(arena, fields, units_field(arena, field));
	return fields.count ? arena_printf(arena, "%s of %s", join_names(arena, fields, " ", " "),
					   machine)
			    : machine;
}

static const char *share_behind(struct arena *arena, const struct report_host *host,
				const struct report_neighbour *neighbour)
{
	return units_percent(arena, neighbour->behind_ns, host->stay_ns ?: 1);
}

/* One host at one resource. */
struct plight {
	const struct report_resource *resource;
	const struct report_host *host;
};

/* In a sample, a flight that seems to find none may have found many. */
static const char *what_it_found(struct arena *arena, const struct plight *plight)
{
	const struct report_resource *resource = plight->resource;
	const struct report_host *host = plight->host;
	const struct report_neighbour *chief = chief_neighbour(host);

	if (resource->is_partial)
		return arena_printf(
			arena,
			"On average it found %s %s of that neighbour's %s ahead, and spent at least %s of its time there behind them.",
			resource->sample > 1 ? "about" : "at least",
			units_amount(arena, chief->ahead), resource->flights_word,
			share_behind(arena, host, chief));
	return arena_printf(
		arena,
		"%s of its %s found that neighbour's ahead, %s on average, and it spent %s of its time there behind them.",
		units_percent(arena, chief->count, host->count), resource->flights_word,
		units_amount(arena, chief->ahead * (double)host->count / (double)chief->count),
		share_behind(arena, host, chief));
}

static const char *tell_plight(struct arena *arena, const struct plight *plight)
{
	const struct report_resource *resource = plight->resource;
	const struct report_host *host = plight->host;
	const struct report_neighbour *chief = chief_neighbour(host);
	bool has_help = chief->lost_ns < lost_to_others_ns(host) / 4 * 3;

	if (host->harm != HARM_SLOWED)
		return arena_printf(
			arena,
			"%s was behind %s on %s. %s %s cannot show whether that slowed it down.",
			host->name, chief->host->name, resource_name(arena, resource),
			what_it_found(arena, plight),
			resource->is_partial ? "A recording of only some of them"
					     : "With few quieter moments, the recording");
	return arena_printf(
		arena,
		"%s was slowed down by %s%s on %s: %s took %s there, against %s in quiet moments. %s",
		host->name, chief->host->name, has_help ? " and others" : "",
		resource_name(arena, resource),
		units_things(arena, host->slowed, resource->flights_word),
		units_time(arena, host->slowed_ns), units_time(arena, host->quiet_ns),
		what_it_found(arena, plight));
}

static bool is_notable(const struct report_host *host)
{
	return host->harm == HARM_SLOWED ||
	       (host->harm == HARM_UNKNOWN && !host->is_unknown &&
		behind_others_ns(host) > host->stay_ns / NOTABLE_PARTS);
}

static int compare_plights(const void *first, const void *second)
{
	const struct report_host *a = (*(struct plight *const *)first)->host,
				 *b = (*(struct plight *const *)second)->host;

	return ORDER(lost_to_others_ns(b), lost_to_others_ns(a))
		       ?: ORDER(behind_others_ns(b), behind_others_ns(a))
		       ?: strcmp(a->name, b->name);
}

static const char *tell_peace(struct arena *arena, const struct report *report)
{
	const struct report_resource *first = report->resources.items[0];
	size_t more = report->resources.count - 1;
	bool is_partial = false;

	EACH (resource, report->resources)
		is_partial |= resource->is_partial;
	return arena_printf(arena, "Several hosts used %s%s at once, and none %s by another.",
			    resource_name(arena, first),
			    more ? arena_printf(arena, ", and %zu more,", more) : "",
			    is_partial
				    ? "was seen to be slowed down, in the part that was recorded,"
				    : "was slowed down much");
}

name_list neighbours_sentences(struct arena *arena, const struct report *report, size_t most)
{
	LIST(struct plight *) plights = { 0 };
	name_list sentences = { 0 };

	EACH (resource, report->resources)
		EACH (host, resource->hosts)
			if (is_notable(host))
				PUSH(arena, plights, NEW(arena, struct plight, resource, host));
	SORT(plights, compare_plights);
	EACH (plight, plights)
		if (plight_index < most)
			PUSH(arena, sentences, tell_plight(arena, plight));
	if (plights.count > most)
		PUSH(arena, sentences,
		     arena_printf(arena, "%s more waited behind others.",
				  units_count(arena, plights.count - most)));
	if (report->resources.count && !plights.count)
		PUSH(arena, sentences, tell_peace(arena, report));
	return sentences;
}

const char *neighbours_caption(struct arena *arena, const struct report_resource *resource)
{
	const char *doubt = resource->is_partial ? ", at least: the recording lacks some" : "";

	if (resource->sample > 1)
		doubt = arena_printf(
			arena,
			", from 1 in %s: the numbers ahead are estimates, and the times too short",
			units_count(arena, resource->sample));
	return arena_printf(arena, "%s on %s%s", resource->flights_word,
			    resource_name(arena, resource), doubt);
}

neighbour_rows neighbours_table(struct arena *arena, const struct report_resource *resource)
{
	static const char *const headings[NEIGHBOUR_COLUMNS] = { "host", "behind", "found ahead",
								 "time behind", "lost" };
	neighbour_rows rows = { 0 };

	PUSH(arena, rows, headings);
	EACH (host, resource->hosts) {
		EACH (neighbour, host->neighbours) {
			const char *row[NEIGHBOUR_COLUMNS] = {
				neighbour_index ? "" : host->name,
				neighbour->host == host ? "itself" : neighbour->host->name,
				units_amount(arena, neighbour->ahead),
				share_behind(arena, host, neighbour),
				host->harm == HARM_SLOWED ? units_time(arena, neighbour->lost_ns)
				: host->harm == HARM_NONE ? "-"
							  : "?",
			};

			PUSH(arena, rows, arena_copy(arena, row, sizeof(row)));
		}
	}
	return rows;
}

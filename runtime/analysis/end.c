#include "runtime/analysis/end.h"

#include "runtime/analysis/value_hash.h"

/* A file can hold any stamp. Below this, sums and differences of a few cannot overflow. */
#define STAMP_MASK ((1ULL << 60) - 1)

const struct report *source_totals(struct arena *arena, const struct source *source,
				   uint64_t from_ns, uint64_t to_ns)
{
	struct selection selection = select_everything();

	selection.from_ns = from_ns;
	selection.to_ns = to_ns;
	reader_select(source->reader, &selection);
	return reader_totals(source->reader, arena).report;
}

const char *source_full_name(struct arena *arena, const struct source *source)
{
	return arena_printf(arena, "%s (%s)", source->recording->machine, source->path);
}

static bool is_known(const struct end *end, const struct flight *flight, size_t field)
{
	union flight_value value = flight->fields[field];

	return end->shape->fields.items[field]->width ? *value.text != 0
						      : value.number != NTAP_UNKNOWN;
}

static void read_first_flights(struct end *end, struct reader *reader)
{
	enum {
		MOST_FLIGHTS = 1000
	};
	const struct flight *flight;

	end->unknown_identity = field_bits(end->shape->identity);
	for (int i = 0;
	     i < MOST_FLIGHTS && (!i || end->unknown_identity) && (flight = reader_next(reader));
	     i++) {
		end->has_flights = true;
		EACH (field, end->shape->identity)
			end->unknown_identity &= ~((uint64_t)is_known(end, flight, field) << field);
	}
}

struct end *end_new(struct arena *arena, struct source *source, uint32_t pipeline)
{
	const struct manifest_pipeline *shape =
		source->recording->manifest->pipelines.items[pipeline];
	struct end *end = NEW(arena, struct end, source, pipeline, .shape = shape);
	struct selection selection = select_everything();

	EACH (field, shape->identity)
		end->identity_seeds[field] = hash_string(shape->fields.items[field]->name);
	end->remote_marks = remote_marks(shape);
	EACH (profile, source->recording->manifest->profiles)
		if (profile->pipeline == pipeline && !end->kind_fields.count)
			end->kind_fields = profile->by;
	selection.pipelines = 1U << pipeline;
	reader_select(source->reader, &selection);
	read_first_flights(end, source->reader);
	source->has_flights |= end->has_flights;
	return end;
}

uint64_t field_bits(number_list fields)
{
	uint64_t bits = 0;

	EACH (field, fields)
		bits |= 1ULL << field;
	return bits;
}

struct reader *end_open_fields(const struct end *end, uint64_t fields, struct error *error)
{
	struct reader *reader = reader_open(end->source->path, error);
	struct selection selection = select_everything();

	if (!reader)
		return NULL;
	if (reader_recording(reader)->start_ns != end->source->recording->start_ns) {
		reader_close(reader);
		fail(error, "%s was replaced while it was being read", end->source->path);
		return NULL;
	}
	selection.pipelines = 1U << end->pipeline;
	selection.fields[end->pipeline] &= fields;
	reader_select(reader, &selection);
	return reader;
}

struct reader *end_open(const struct end *end, bool is_brief, struct error *error)
{
	uint64_t brief = field_bits(end->shape->identity) | field_bits(end->kind_fields);

	return end_open_fields(end, is_brief ? brief : UINT64_MAX, error);
}

const struct report_profile *end_profile_in(const struct end *end, const struct report *totals,
					    size_t nth)
{
	const struct recording *recording = end->source->recording;
	size_t place = 0;

	EACH (profile, recording->manifest->profiles) {
		if (totals && profile->pipeline == end->pipeline && nth-- == 0)
			return totals->profiles.items[place];
		place += recording_has_pipeline(recording, profile->pipeline);
	}
	return NULL;
}

bool end_has_all_flights(const struct end *end)
{
	const struct source *source = end->source;

	return source->recording->sample == 1 && !source->totals.lost[end->pipeline] &&
	       !source->damage;
}

struct flight end_flight_with(const struct end *end, report_field_list fields)
{
	struct flight flight = { .pipeline = end->pipeline };

	EACH (shape, end->shape->fields) {
		union flight_value *value = &flight.fields[shape_index];

		*value = shape->width ? (union flight_value){ .text = "" }
				      : (union flight_value){ NTAP_UNKNOWN };
		EACH (field, fields) {
			if (!same(field->name, shape->name))
				continue;
			if (shape->width)
				value->text = field->text ?: "";
			else
				value->number = field->number;
		}
	}
	return flight;
}

uint64_t end_landing_ns(const struct end *end, const struct flight *flight)
{
	return flight_end_ns(end->shape, flight);
}

int64_t end_sending_ns(const struct end *end, const struct flight *flight)
{
	uint64_t began_ns = flight->stamps_ns[0], reached_ns = began_ns;

	for (size_t mark = 1; mark < end->shape->stage_of_mark.count; mark++) {
		if (!flight->stamps_ns[mark])
			continue;
		if (end->remote_marks >> mark & 1)
			break;
		began_ns = reached_ns;
		reached_ns = flight->stamps_ns[mark];
	}
	return (int64_t)(began_ns & STAMP_MASK);
}

/* A sum, so that the two ends may list their fields in any order. */
uint64_t end_identity(const struct end *end, const struct flight *flight)
{
	uint64_t sum = 0;

	EACH (field, end->shape->identity) {
		union flight_value value = flight->fields[field];

		if (!(end->ignored_identity >> field & 1))
			sum += hash_value(end->identity_seeds[field], value,
					  end->shape->fields.items[field]->width);
	}
	return sum;
}

uint64_t end_hash_fields(const struct end *end, number_list fields, const struct flight *flight)
{
	uint64_t hash = 0;
	bool is_set = false;

	EACH (field, fields) {
		union flight_value value = flight->fields[field];
		bool is_text = end->shape->fields.items[field]->width;

		is_set |= is_known(end, flight, field);
		hash = hash_value(hash, value, is_text);
	}
	return is_set ? hash ?: 1 : 0;
}

struct span end_span(const struct end *end, const struct flight *flight, bool is_outer)
{
	int64_t start_ns = (int64_t)(flight->stamps_ns[0] & STAMP_MASK), reached_ns = start_ns;
	struct span span = { end_identity(end, flight), start_ns, start_ns, start_ns,
			     .last_ns = start_ns };
	bool has_waited = false;

	for (size_t mark = 1; mark < end->shape->stage_of_mark.count; mark++) {
		bool is_remote = end->remote_marks >> mark & 1;

		if (!flight->stamps_ns[mark])
			continue;
		if (is_outer && is_remote && !has_waited)
			span.first_ns = reached_ns;
		has_waited |= is_remote;
		reached_ns = (int64_t)(flight->stamps_ns[mark] & STAMP_MASK);
		if (is_remote == is_outer)
			span.last_ns = reached_ns;
	}
	if (is_outer)
		span.to_ns = reached_ns;
	return span;
}

bool end_stayed_home(const struct end *end, const struct flight *flight)
{
	if (!(end->remote_marks & end->shape->summed_marks))
		return false;
	for (size_t mark = 1; mark < end->shape->stage_of_mark.count; mark++)
		if (end->remote_marks >> mark & 1 && flight->stamps_ns[mark])
			return false;
	return true;
}

bool end_next_span(const struct end *end, struct reader *reader, bool is_outer, struct span *span)
{
	const struct flight *flight = reader_next(reader);

	while (flight && is_outer && end_stayed_home(end, flight))
		flight = reader_next(reader);
	if (!flight)
		return false;
	*span = end_span(end, flight, is_outer);
	EACH (field, end->kind_fields)
		span->kind = hash_value(span->kind, flight->fields[field],
					end->shape->fields.items[field]->width);
	return true;
}

enum fate fate_of_single(const struct end *end, uint32_t flags, const struct end *other)
{
	const struct recording *here = end->source->recording, *there = other->source->recording;
	bool is_picked_alike = flags & FLIGHT_SAMPLED && here->sample >= there->sample &&
			       here->sampling_hash == there->sampling_hash;

	if (there->sample > 1 && !is_picked_alike)
		return FATE_NOT_SAMPLED;
	if (other->source->totals.lost[other->pipeline] || other->source->damage)
		return FATE_LOST;
	return FATE_NO_PARTNER;
}

void end_raise_fate(struct end *end, uint64_t ordinal, enum fate fate)
{
	if (ordinal / 2 >= end->fate_bytes) {
		size_t bytes = ordinal / 2 + ordinal / 8 + 4096;

		end->fates = xrealloc(end->fates, bytes);
		memset(end->fates + end->fate_bytes, 0, bytes - end->fate_bytes);
		end->fate_bytes = bytes;
	}

	enum fate old = end_fate(end, ordinal);

	if (fate > old)
		end->fates[ordinal / 2] += (fate - old) << ordinal % 2 * 4;
}

void end_forget_fates(struct end *end)
{
	free(end->fates);
	end->fates = NULL;
	end->fate_bytes = 0;
}

const char *fate_name(enum fate fate)
{
	static const char *const names[FATES] = {
		[FATE_OUTSIDE] = "outside_overlap",
		[FATE_NO_PARTNER] = "no_partner",
		[FATE_LOST] = "lost",
		[FATE_NOT_SAMPLED] = "not_sampled",
		[FATE_AMBIGUOUS] = "ambiguous",
		[FATE_MATCHED] = "matched",
		[FATE_ALONE] = "alone",
	};

	return names[fate];
}

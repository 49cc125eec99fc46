#include "runtime/analysis/stowage.h"

struct stowage stowage_for(const struct manifest_pipeline *shape, uint64_t fields)
{
	struct stowage stowage = { shape, .record_words = 1 + shape->stage_of_mark.count };

	EACH (field, shape->fields) {
		if (!(fields >> field_index & 1))
			continue;
		stowage.field_words[field_index] = stowage.record_words;
		stowage.record_words += field->width + 1; /* a text has room for its NUL */
	}
	return stowage;
}

void stow(const struct stowage *stowage, const struct flight *flight, uint64_t *record)
{
	const struct manifest_pipeline *shape = stowage->shape;

	record[0] = flight->flags;
	memcpy(record + 1, flight->stamps_ns, shape->stage_of_mark.count * sizeof(uint64_t));
	EACH (field, shape->fields) {
		union flight_value value = flight->fields[field_index];
		uint64_t *word = record + stowage->field_words[field_index];

		if (word != record && field->width)
			*(char *)mempcpy(word, value.text, strnlen(value.text, field->width * 8)) =
				0;
		else if (word != record)
			*word = (uint64_t)value.number;
	}
}

void unstow(const struct stowage *stowage, const uint64_t *record, struct flight *flight)
{
	const struct manifest_pipeline *shape = stowage->shape;

	flight->flags = stowed_flags(record);
	memcpy(flight->stamps_ns, record + 1, shape->stage_of_mark.count * sizeof(uint64_t));
	EACH (field, shape->fields) {
		const uint64_t *word = record + stowage->field_words[field_index];

		if (field->width)
			flight->fields[field_index].text = word == record ? "" : (const char *)word;
		else
			flight->fields[field_index].number =
				word == record ? NTAP_UNKNOWN : (int64_t)*word;
	}
}

#include "runtime/system/user/ring_file.h"

#include "runtime/base/text.h"

enum {
	MAX_ENTRY_BYTES = 4096,
	MAX_RING_BYTES = 1 << 30,
	LEAST_ENTRIES = 16,
};

static bool lies_within(uint64_t at, uint64_t bytes, uint64_t whole)
{
	return at <= whole && bytes <= whole - at;
}

bool ring_file_check(const struct ring_file *file, struct error *error)
{
	const struct entry_shape *entry = &file->entry;

	if (file->rings.count &&
	    (entry->bytes > MAX_ENTRY_BYTES || entry->type_bytes > sizeof(uint64_t) ||
	     !lies_within(entry->type_at, entry->type_bytes, entry->bytes) ||
	     !lies_within(entry->ticks_at, sizeof(uint64_t), entry->bytes)))
		return fail(error, "its entries have no room for their type and their time");
	EACH (ring, file->rings) {
		if (ring.entries < LEAST_ENTRIES || ring.entries > MAX_RING_BYTES / entry->bytes)
			return fail(error, "a ring must have from %d entries to 1 GiB of them",
				    LEAST_ENTRIES);
		if (!lies_within(ring.head_at, sizeof(uint64_t), file->bytes) ||
		    !lies_within(ring.first_at, ring.entries * entry->bytes, file->bytes))
			return fail(error, "a ring lies beyond its end");
	}
	return true;
}

bool ring_file_has_type(const struct ring_file *file, const char *format, const char *name)
{
	EACH (type, file->types)
		if (same(type.name, name))
			return same(file->format, format);
	return false;
}

bool have_same_rings(const struct ring_file *a, const struct ring_file *b)
{
	return a->rings.count == b->rings.count &&
	       memcmp(&a->entry, &b->entry, sizeof(a->entry)) == 0 &&
	       (!a->rings.count ||
		memcmp(a->rings.items, b->rings.items, a->rings.count * sizeof(struct ring)) == 0);
}

bool have_same_types(const struct ring_file *a, const struct ring_file *b)
{
	if (a->types.count != b->types.count)
		return false;
	EACH (type, a->types)
		if (type.number != b->types.items[type_index].number ||
		    !same(type.name, b->types.items[type_index].name))
			return false;
	return true;
}

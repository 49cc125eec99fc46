#include "runtime/vm/array.h"

#include <bpf/bpf.h>
#include <search.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "runtime/bpf/abi.h"
#include "runtime/vm/format.h"

enum {
	MAX_ROW_WORDS = (MAX_KEYS + 1) * NTAP_STRING_WORDS
};

struct element {
	TAILQ_ENTRY(element) by_age;
	size_t key_bytes; /* tsearch gives its comparison no context */
	uint64_t *words;  /* the key, then the value */
};

struct array {
	const struct manifest_global *shape;
	size_t key_words, value_words;
	int map;

	void *tree;
	TAILQ_HEAD(, element) elements;
	int64_t count;
};

struct array *array_new(const struct manifest_global *shape, int map)
{
	struct array *array = xcalloc(1, sizeof(*array));

	array->shape = shape;
	array->key_words = total_words(shape->key_widths);
	array->value_words = width_words(shape->width);
	array->map = map;
	TAILQ_INIT(&array->elements);
	return array;
}

void array_free(struct array *array)
{
	if (array)
		tdestroy(array->tree, free);
	free(array);
}

static int compare_elements(const void *first, const void *second)
{
	const struct element *a = first, *b = second;

	return memcmp(a->words, b->words, a->key_bytes);
}

static struct element *find(struct array *array, const uint64_t *key)
{
	struct element wanted = { .key_bytes = array->key_words * 8, .words = (uint64_t *)key };
	struct element **found = tfind(&wanted, &array->tree, compare_elements);

	return found ? *found : NULL;
}

static void remove_element(struct array *array, struct element *element)
{
	tdelete(element, &array->tree, compare_elements);
	TAILQ_REMOVE(&array->elements, element, by_age);
	array->count--;
	free(element);
}

static struct element *add_element(struct array *array, const uint64_t *key)
{
	if (array->count >= array->shape->max_entries) {
		if (!array->shape->wraps || !array->count)
			return NULL;
		remove_element(array, TAILQ_FIRST(&array->elements));
	}

	struct element *element =
		xcalloc(1, sizeof(*element) + (array->key_words + array->value_words) * 8);

	element->key_bytes = array->key_words * 8;
	element->words = memcpy(element + 1, key, element->key_bytes);
	TAILQ_INSERT_TAIL(&array->elements, element, by_age);
	array->count++;
	return tsearch(element, &array->tree, compare_elements) ? element : NULL;
}

bool array_get(struct array *array, const uint64_t *key, uint64_t *value)
{
	if (array->map >= 0)
		return bpf_map_lookup_elem(array->map, key, value) == 0;

	const struct element *element = find(array, key);

	if (element)
		memcpy(value, element->words + array->key_words, array->value_words * 8);
	return element != NULL;
}

bool array_set(struct array *array, const uint64_t *key, const uint64_t *value)
{
	if (array->map >= 0)
		return bpf_map_update_elem(array->map, key, value, BPF_ANY) == 0;

	struct element *element = find(array, key) ?: add_element(array, key);

	if (element)
		memcpy(element->words + array->key_words, value, array->value_words * 8);
	return element != NULL;
}

void array_delete(struct array *array, const uint64_t *key)
{
	struct element *element = find(array, key);

	if (array->map >= 0)
		bpf_map_delete_elem(array->map, key);
	else if (element)
		remove_element(array, element);
}

void array_clear(struct array *array)
{
	struct rows rows = array_rows(array, 0);

	for (size_t i = 0; i < rows.count; i++)
		array_delete(array, rows.words + i * rows.row_words);
	free(rows.words);
}

struct ordering {
	const struct array *array;
	int64_t order;
};

static int compare_values(const uint64_t *a, const uint64_t *b, int64_t width)
{
	if (width)
		return memcmp(a, b, width * 8);
	return ((int64_t)*a > (int64_t)*b) - ((int64_t)*a < (int64_t)*b);
}

/* By the wanted column, and then by the keys, so that the order never depends on chance. */
static int compare_rows(const void *first, const void *second, void *context)
{
	const struct ordering *ordering = context;
	const struct array *array = ordering->array;
	const uint64_t *a = first, *b = second;
	int64_t column = llabs(ordering->order) - 1;
	int by_column = 0, by_keys = 0;

	EACH (width, array->shape->key_widths) {
		int difference = compare_values(a, b, width);

		by_keys = by_keys ?: difference;
		if (column == (int64_t)width_index + 1)
			by_column = difference;
		a += width_words(width);
		b += width_words(width);
	}
	if (column == 0)
		by_column = compare_values(a, b, array->shape->width);
	return (ordering->order < 0 ? -by_column : by_column) ?: by_keys;
}

/* A walk starts again from the top if a probe deletes the key that it stands on. */
static void copy_map(struct array *array, struct text *words)
{
	uint64_t row[MAX_ROW_WORDS];
	const uint64_t *previous = NULL;

	for (int64_t steps = 0; steps < 4 * array->shape->max_entries &&
				bpf_map_get_next_key(array->map, previous, row) == 0;
	     steps++) {
		if (bpf_map_lookup_elem(array->map, row, row + array->key_words) == 0)
			text_add(words, row, (array->key_words + array->value_words) * 8);
		previous = row;
	}
}

static void sort_rows(const struct array *array, struct rows *rows, int64_t order)
{
	if (rows->count)
		qsort_r(rows->words, rows->count, rows->row_words * 8, compare_rows,
			&(struct ordering){ array, order });
}

static void drop_repeats(const struct array *array, struct rows *rows)
{
	size_t kept = 0;

	for (size_t i = 0; i < rows->count; i++) {
		uint64_t *row = rows->words + i * rows->row_words;
		uint64_t *place = rows->words + kept * rows->row_words;

		if (kept && memcmp(row, place - rows->row_words, array->key_words * 8) == 0)
			continue;
		memmove(place, row, rows->row_words * 8);
		kept++;
	}
	rows->count = kept;
}

struct rows array_rows(struct array *array, int64_t order)
{
	struct rows rows = { .row_words = array->key_words + array->value_words };
	const struct element *element;
	struct text words = { 0 };

	if (array->map >= 0)
		copy_map(array, &words);
	TAILQ_FOREACH(element, &array->elements, by_age)
	text_add(&words, element->words, rows.row_words * 8);
	rows.words = (uint64_t *)words.bytes; /* from malloc, so aligned */
	rows.count = words.length / (rows.row_words * 8);
	sort_rows(array, &rows, 0);
	drop_repeats(array, &rows);
	if (order)
		sort_rows(array, &rows, order);
	return rows;
}

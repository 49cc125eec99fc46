/* A string, or any bytes, built piece by piece. A zeroed one is empty. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "runtime/base/arena.h"

struct text {
	char *bytes; /* NULL until something is added; then always ends in a NUL */
	size_t length, capacity;
};

void text_add(struct text *text, const void *bytes, size_t length);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(struct text *text, const char *format, va_list arguments);
void text_repeat(struct text *text, char byte, size_t count);
void text_clear(struct text *text);
void text_free(struct text *text);

/* Moves the contents into the arena, and leaves the text empty. */
char *text_finish(struct text *text, struct arena *arena);

char *text_vformat(struct arena *arena, const char *format, va_list arguments);

/* "a, b and c", if `last_joint` is " and ". */
char *join_names(struct arena *arena, name_list names, const char *joint, const char *last_joint);

/* A number in decimal, far quicker than by printf. It lasts until the end of the block. */
#define DIGITS(number) digits_in((char[DIGITS_ROOM]){ 0 }, number)
#define SIGNED_DIGITS(number) signed_digits_in((char[DIGITS_ROOM]){ 0 }, number)
#define DIGITS_ROOM 24

char *digits_in(char *room, uint64_t number);
char *signed_digits_in(char *room, int64_t number);

/* The words between any of the separators, without the empty ones. */
name_list split_names(struct arena *arena, const char *text, const char *separators);

static inline const char *text_string(const struct text *text)
{
	return text->bytes ? text->bytes : "";
}

static inline bool begins_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static inline bool same(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

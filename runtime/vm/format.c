#include "runtime/vm/format.h"

#include <ctype.h>

static const char *read_size(const char *text, int *size)
{
	for (*size = 0; isdigit((unsigned char)*text); text++)
		if (*size <= MAX_FORMAT_WIDTH)
			*size = *size * 10 + (*text - '0');
	return text;
}

const char *format_conversion(const char *text, struct conversion *conversion)
{
	*conversion = (struct conversion){ .width = -1, .precision = -1 };
	for (; *text && strchr("-+ #0", *text); text++)
		if (!strchr(conversion->flags, *text))
			conversion->flags[strlen(conversion->flags)] = *text;
	if (isdigit((unsigned char)*text))
		text = read_size(text, &conversion->width);
	if (*text == '.')
		text = read_size(text + 1, &conversion->precision);
	text += strspn(text, "l"); /* every number is 64 bits wide anyway */
	if (!*text)
		return text;
	if (strchr("diuoxXpcs%", *text) && conversion->width <= MAX_FORMAT_WIDTH &&
	    conversion->precision <= MAX_FORMAT_WIDTH)
		conversion->letter = *text;
	return text + 1;
}

static void add_padded(struct text *out, const struct conversion *conversion, const char *bytes,
		       int length)
{
	int padding = conversion->width > length ? conversion->width - length : 0;
	bool is_left = strchr(conversion->flags, '-');

	text_repeat(out, ' ', is_left ? 0 : padding);
	text_add(out, bytes, length);
	text_repeat(out, ' ', is_left ? padding : 0);
}

static void add_number(struct text *out, const struct conversion *conversion, uint64_t number)
{
	char specification[16], digits[MAX_FORMAT_WIDTH + 32];
	char character = (char)number;
	int length;

	if (conversion->letter == 'c') {
		add_padded(out, conversion, &character, 1);
	} else if (conversion->letter == 'p') {
		length = snprintf(digits, sizeof(digits), "0x%llx", (unsigned long long)number);
		add_padded(out, conversion, digits, length);
	} else {
		stpcpy(stpcpy(stpcpy(specification, "%"), conversion->flags),
		       (const char[]){ '*', '.', '*', 'l', 'l', conversion->letter, '\0' });
		length = snprintf(digits, sizeof(digits), specification,
				  conversion->width < 0 ? 0 : conversion->width,
				  conversion->precision, (unsigned long long)number);
		text_add(out, digits, length);
	}
}

static void add_string(struct text *out, const struct conversion *conversion, const char *string,
		       size_t room)
{
	if (conversion->precision >= 0 && (size_t)conversion->precision < room)
		room = conversion->precision;
	add_padded(out, conversion, string, (int)strnlen(string, room));
}

void format_apply(const struct manifest_format *format, const uint64_t *arguments, struct text *out)
{
	size_t next = 0;

	for (const char *text = format->text; *text;) {
		const char *percent = strchrnul(text, '%');
		struct conversion conversion;

		text_add(out, text, percent - text);
		if (!*percent)
			break;
		text = format_conversion(percent + 1, &conversion);
		if (conversion.letter == '%')
			text_add(out, "%", 1);
		if (conversion.letter == '%' || !conversion.letter || next == format->widths.count)
			continue;

		int64_t width = format->widths.items[next++];

		if (conversion.letter == 's')
			add_string(out, &conversion, (const char *)arguments, width * 8);
		else
			add_number(out, &conversion, *arguments);
		arguments += width_words(width);
	}
}

size_t total_words(number_list widths)
{
	size_t words = 0;

	EACH (width, widths)
		words += width_words(width);
	return words;
}

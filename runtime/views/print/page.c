#include "runtime/views/print/page.h"

#include "runtime/base/escape.h"
#include "runtime/base/utf8.h"

#define CUT_MARK " ..."

size_t page_width(const struct page *page, const char *text)
{
	return utf8_columns(escape_unprintable(page->arena, text, page->style.unicode));
}

size_t page_widen(const struct page *page, size_t width, const char *name)
{
	size_t needed = page_width(page, name);

	return needed > width && needed <= PAGE_NAME_COLUMNS ? needed : width;
}

void page_begin_line(struct page *page, size_t indent, size_t hang)
{
	page->column = indent;
	page->hang = hang;
}

void page_limit(struct page *page, size_t lines)
{
	page->limit = lines ? page->lines + lines : 0;
}

static void emit(const struct page *page, const char *bytes)
{
	if (page->out)
		fputs(bytes, page->out);
}

static void break_line(struct page *page)
{
	emit(page, "\n");
	page->column = page->written = 0;
	page->lines++;
}

void page_end_line(struct page *page)
{
	break_line(page);
	page->limit = 0;
	page->is_cut = false;
}

static bool is_on_last_line(const struct page *page)
{
	return page->lines + 1 == page->limit;
}

static size_t right_margin(const struct page *page)
{
	return PAGE_COLUMNS - (is_on_last_line(page) ? strlen(CUT_MARK) : 0);
}

static void continue_at(struct page *page, size_t column)
{
	if (page->is_cut)
		return;
	page->is_cut = is_on_last_line(page);
	if (page->is_cut) {
		emit(page, CUT_MARK);
		return;
	}
	break_line(page);
	page->column = column;
}

void page_tab(struct page *page, size_t column)
{
	if (page->written && page->written >= column)
		continue_at(page, column);
	page->column = column;
}

static const char *colour_of(enum tone tone)
{
	switch (tone) {
	case TONE_STRONG:
		return "\033[1m";
	case TONE_FAINT:
		return "\033[2m";
	case TONE_DATA:
		return "\033[36m";
	case TONE_HOT:
		return "\033[1;33m";
	case TONE_ALARM:
		return "\033[1;31m";
	case TONE_PLAIN:
		break;
	}
	return NULL;
}

static void put_character(struct page *page, const char *bytes, size_t length, size_t width)
{
	if (page->column + width > right_margin(page))
		continue_at(page, page->hang);
	if (page->is_cut)
		return;
	if (*bytes != ' ') {
		if (page->out)
			fprintf(page->out, "%*s%.*s", (int)(page->column - page->written), "",
				(int)length, bytes);
		page->written = page->column + width;
	}
	page->column += width;
}

void page_put(struct page *page, enum tone tone, const char *text)
{
	const char *colour = page->style.colour && *text && !page->is_cut ? colour_of(tone) : NULL;

	if (colour)
		emit(page, colour);
	for (text = escape_unprintable(page->arena, text, page->style.unicode); *text;) {
		struct character first = utf8_first(text);

		put_character(page, text, first.length, utf8proc_charwidth(first.code));
		text += first.length;
	}
	if (colour)
		emit(page, "\033[0m");
}

void page_put_right(struct page *page, enum tone tone, size_t column, const char *text)
{
	size_t width = page_width(page, text);

	page_tab(page, column > width ? column - width : 0);
	page_put(page, tone, text);
}

void page_phrase(struct page *page, enum tone tone, const char *format, ...)
{
	struct text phrase = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&phrase, format, arguments);
	va_end(arguments);

	if (page->written && page->column == page->written)
		page->column++;
	if (page->written &&
	    page->column + page_width(page, text_string(&phrase)) > right_margin(page))
		continue_at(page, page->hang);
	page_put(page, tone, text_string(&phrase));
	text_free(&phrase);
}

void page_words(struct page *page, enum tone tone, const char *text)
{
	static const char spaces[] = " \t";

	while (*(text += strspn(text, spaces))) {
		size_t length = strcspn(text, spaces);

		page_phrase(page, tone, "%.*s", (int)length, text);
		text += length;
	}
}

void page_paragraph(struct page *page, size_t indent, size_t lines, enum tone tone,
		    const char *text)
{
	page_begin_line(page, indent, indent + PAGE_INDENT);
	page_limit(page, lines);
	page_words(page, tone, text);
	page_end_line(page);
}

void page_title(struct page *page, const char *name, const char *rest)
{
	const char *dash = page->style.unicode ? "━" : "=";
	struct text rule = { 0 };

	page_begin_line(page, 0, PAGE_INDENT);
	page_phrase(page, TONE_FAINT, "%s%s", dash, dash);
	if (name)
		page_phrase(page, TONE_STRONG, "%s", name);
	if (rest)
		page_phrase(page, TONE_PLAIN, "%s", rest);
	for (size_t column = page->column + 1; column < PAGE_COLUMNS; column++)
		text_printf(&rule, "%s", dash);
	if (rule.length)
		page_phrase(page, TONE_FAINT, "%s", text_finish(&rule, page->arena));
	page_end_line(page);
}

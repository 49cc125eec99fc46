/* Turns a source into tokens, and gives numbers and strings their values. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "compiler/parse/grammar.h"
#include "compiler/parse/scanner.h"
#include "runtime/base/utf8.h"

int scan_flaw(struct scan *scan, struct flaw flaw)
{
	scan->token.flaw = arena_copy(scan->arena, &flaw, sizeof(flaw));
	return T_FLAWED;
}

static int refuse(struct scan *scan, const char *cause, const char *help)
{
	return scan_flaw(scan, (struct flaw){ cause, .help = help });
}

int scan_word(struct scan *scan, const char *word, size_t length, int kind)
{
	if (length > MAX_NAME_LENGTH)
		return refuse(scan,
			      arena_printf(scan->arena, "a name may have at most %d characters",
					   MAX_NAME_LENGTH),
			      NULL);
	scan->token.text = arena_copy(scan->arena, word, length + 1);
	return kind;
}

int scan_number(struct scan *scan, const char *digits)
{
	char *end;

	errno = 0;
	scan->token.number = (int64_t)strtoull(digits, &end, 0);
	if (errno)
		return refuse(scan, "this number does not fit in 64 bits", NULL);
	if (*end)
		return refuse(scan, "this is not a number",
			      "numbers are whole: decimal, 0x hexadecimal or 0 octal");
	return T_NUMBER;
}

/* `*text` is just past a backslash, and is moved past the escape. */
static long read_escape(const char **text)
{
	static const char letters[] = "abefnrtv\\\"'", bytes[] = "\a\b\033\f\n\r\t\v\\\"'";
	const char *letter = strchr(letters, **text);
	bool is_hex = **text == 'x' && isxdigit((unsigned char)(*text)[1]);
	char digits[4] = { 0 }, *end;

	if (letter) {
		++*text;
		return bytes[letter - letters];
	}
	if (!is_hex && (**text < '0' || **text > '7'))
		return '\\';
	strncpy(digits, *text + is_hex, is_hex ? 2 : 3);

	long byte = strtol(digits, &end, is_hex ? 16 : 8);

	*text += is_hex + (end - digits);
	return byte & 0xff;
}

int scan_string(struct scan *scan)
{
	struct span span = scan->token.span;
	const char *next = span.source->text + span.start + 1,
		   *end = span.source->text + span.end - 1;
	char *bytes = arena_alloc(scan->arena, end - next + 1);

	for (scan->token.text = bytes; next < end; bytes++) {
		*bytes = *next++;
		if (*bytes == '\\')
			*bytes = (char)read_escape(&next);
		if (!*bytes)
			return refuse(scan, "a string cannot hold a NUL byte", NULL);
	}
	return T_STRING;
}

#define QUOTES "write strings between straight double quotes: \""
#define INVISIBLE "delete it, or type the line again"

/* What word processors and web pages put in place of ASCII. */
static const struct {
	int32_t first, last;
	const char *name, *help;
} lookalikes[] = {
	{ '\'', '\'', "a single quote", QUOTES },
	{ '`', '`', "a back quote", QUOTES },
	{ 0x00ab, 0x00ab, "an angle quote", "write << for a shift, and \" around a string" },
	{ 0x00ad, 0x00ad, "an invisible soft hyphen", INVISIBLE },
	{ 0x00bb, 0x00bb, "an angle quote", "write >> for a shift, and \" around a string" },
	{ 0x00d7, 0x00d7, "a multiplication sign", "write *" },
	{ 0x037e, 0x037e, "a Greek question mark", "write ;" },
	{ 0x2000, 0x200a, "a typographic space", "write a plain space" },
	{ 0x200b, 0x200f, "a zero-width character", INVISIBLE },
	{ 0x2010, 0x2015, "a Unicode dash", "write - or --" },
	{ 0x2018, 0x201f, "a curly quote", QUOTES },
	{ 0x2026, 0x2026, "an ellipsis", "put the code that it stands for here" },
	{ 0x2028, 0x2029, "a Unicode line separator", "write a plain line break" },
	{ 0x202a, 0x202e, "an invisible mark of direction", INVISIBLE },
	{ 0x202f, 0x202f, "a narrow non-breaking space", "write a plain space" },
	{ 0x2060, 0x2069, "a zero-width character", INVISIBLE },
	{ 0x2192, 0x2192, "an arrow", "write ->" },
	{ 0x2212, 0x2212, "a Unicode minus sign", "write -" },
	{ 0x2217, 0x2217, "a Unicode asterisk", "write *" },
	{ 0x2260, 0x2265, "a mathematical sign", "write !=, ==, <= or >=" },
	{ 0x3000, 0x3000, "an ideographic space", "write a plain space" },
	{ 0xfb00, 0xfb06, "a ligature", "write its letters one by one" },
	{ 0xfeff, 0xfeff, "a zero-width byte order mark", INVISIBLE },
	{ 0xff01, 0xff5e, "a full-width character", "write its ASCII form" },
};

int scan_stray(struct scan *scan, const char *text)
{
	static const char help[] = "outside strings and comments a script is ASCII";
	struct arena *arena = scan->arena;
	int32_t character = utf8_first(text).code;
	const char *code = character < 0x80 ? "" : arena_printf(arena, " (U+%04X)", character);

	for (size_t i = 0; i < ARRAY_SIZE(lookalikes); i++)
		if (character >= lookalikes[i].first && character <= lookalikes[i].last)
			return refuse(scan,
				      arena_printf(arena, "this is %s%s", lookalikes[i].name, code),
				      lookalikes[i].help);
	if (code[0])
		return refuse(scan, arena_printf(arena, "unexpected character%s", code), help);
	if (isgraph((int)character))
		return refuse(scan, arena_printf(arena, "unexpected character '%s'", text), NULL);
	return refuse(
		scan,
		arena_printf(arena, "unexpected character (byte 0x%02x)", (unsigned char)*text),
		help);
}

/*
 * In `a %(b)` a plain bracket closes the `%(`, so it is a remainder. Any other `%(` is the
 * preprocessor's, and its two tokens become one. Open brackets are chained through their numbers.
 */
static void settle_remainders(token_list *tokens)
{
	struct token *items = tokens->items;
	int64_t open = -1;
	size_t kept = 0;

	for (size_t i = 0; i < tokens->count; i++) {
		int kind = items[i].kind;

		if (kind == '(') {
			items[i].number = open;
			open = (int64_t)i;
		} else if (kind == ')' && open >= 0) {
			if (open && items[open - 1].kind == T_PP_OPEN)
				items[open - 1].kind = '%';
			open = items[open].number;
		} else if (kind == T_PP_THEN || kind == T_PP_ELSE || kind == T_PP_CLOSE) {
			open = -1;
		}
	}
	for (size_t i = 0; i < tokens->count; i++) {
		items[kept] = items[i];
		if (items[i].kind == T_PP_OPEN)
			items[kept].span.end = items[++i].span.end;
		kept++;
	}
	tokens->count = kept;
}

token_list scan_source(struct arena *arena, const struct source *source)
{
	struct scan scan = { arena, .token = { .begins_line = true, .span.source = source } };
	struct token *token = &scan.token;
	token_list tokens = { 0 };
	size_t capacity = 0;
	uint32_t last_end = 0;
	bool has_percent_bracket = false;
	void *scanner;

	yylex_init_extra(&scan, &scanner);
	yy_scan_bytes(source->text, (int)source->length, scanner);
	do {
		token->kind = (int16_t)scan_token(scanner);
		/* At the end, a caret goes after the last token and not on a line of its own. */
		if (token->kind == YYEOF)
			token->span.start = token->span.end = last_end;
		else if (token->begins_line)
			token->indent = token->span.start - scan.line_start;
		if (tokens.count == capacity) {
			capacity = 2 * capacity + source->length / 4 + 1;
			tokens.items = xrealloc(tokens.items, capacity * sizeof(*token));
		}
		tokens.items[tokens.count++] = *token;
		has_percent_bracket |= token->kind == T_PP_OPEN;
		last_end = token->span.end;
		token->follows_space = token->begins_line = false;
	} while (token->kind != YYEOF);
	yylex_destroy(scanner);
	if (has_percent_bracket)
		settle_remainders(&tokens);
	return tokens;
}

/* What words, numbers and strings mean. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "compiler/parse/grammar.h"

struct keyword {
	const char *word;
	int token;
};

static const struct keyword reserved[] = {
	{ "probe", T_PROBE },	    { "global", T_GLOBAL },
	{ "function", T_FUNCTION }, { "if", T_IF },
	{ "else", T_ELSE },	    { "while", T_WHILE },
	{ "for", T_FOR },	    { "in", T_IN },
	{ "foreach", T_FOREACH },   { "limit", T_LIMIT },
	{ "break", T_BREAK },	    { "next", T_NEXT },
	{ "continue", T_CONTINUE }, { "return", T_RETURN },
	{ "delete", T_DELETE },	    { 0 },
};

/* The words that ntap adds are keywords only where a phrase of their own could begin. */
static const struct keyword *const contextual[] = {
	[IN_FILE] = (const struct keyword[]){ { "pipeline", T_PIPELINE },
					      { "profile", T_PROFILE },
					      { "by", T_BY },
					      { "declare", T_DECLARE },
					      { "private", T_PRIVATE },
					      { 0 } },
	[IN_PIPELINE] = (const struct keyword[]){ { "field", T_FIELD },
						  { "identity", T_IDENTITY },
						  { "flights", T_FLIGHTS },
						  { "start", T_START },
						  { "stage", T_STAGE },
						  { "abort", T_ABORT },
						  { "note", T_NOTE },
						  { "optional", T_OPTIONAL },
						  { "remote", T_REMOTE },
						  { "again", T_AGAIN },
						  { "until", T_UNTIL },
						  { "at", T_AT },
						  { 0 } },
	[IN_DECLARATIONS] = (const struct keyword[]){ { "enum", T_ENUM },
						      { "function", T_FUNCTION },
						      { "trace", T_TRACE },
						      { 0 } },
};

static int find_keyword(const struct keyword *keywords, const char *word)
{
	for (; keywords->word; keywords++)
		if (same(keywords->word, word))
			return keywords->token;
	return T_NAME;
}

static bool phrase_may_begin(int previous)
{
	static const int endings[] = {
		YYEMPTY,
		T_NAME,
		T_NUMBER,
		T_STRING,
		T_CONTEXT,
		T_NUMBER_ARGUMENT,
		T_STRING_ARGUMENT,
		')',
		']',
		'{',
		'}',
		';',
		'?',
		'!',
		'%',
		T_OPTIONAL,
		T_REMOTE,
		T_AGAIN,
	};

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (previous == endings[i])
			return true;
	return false;
}

int token_for_word(struct parser *parser, struct span span, const char *word)
{
	bool is_outside_code = parser->braces == (parser->context != IN_FILE) && !parser->brackets;
	int previous = parser->previous_token, token = T_NAME;

	if (strlen(word) > MAX_NAME_LENGTH) {
		parser_fail(parser, span, NULL, "a name may have at most %d characters",
			    MAX_NAME_LENGTH);
		return YYerror;
	}
	if (previous == T_ARROW || (is_outside_code && previous == '.'))
		return T_NAME;
	if (previous == T_UNTIL && same(word, "last"))
		return T_LAST;
	if (is_outside_code && phrase_may_begin(previous))
		token = find_keyword(contextual[parser->context], word);
	if (token != T_NAME)
		return token;
	if (parser->context == IN_DECLARATIONS)
		return same(word, "struct") || same(word, "union") ? T_STRUCT : T_NAME;
	return find_keyword(reserved, word);
}

void token_passed(struct parser *parser, int token)
{
	if (token == T_PIPELINE || token == T_DECLARE)
		parser->next_context = token == T_PIPELINE ? IN_PIPELINE : IN_DECLARATIONS;
	if (token == '{' && parser->braces++ == 0)
		parser->context = parser->next_context;
	if (token == '}' && --parser->braces == 0)
		parser->context = parser->next_context = IN_FILE;
	parser->brackets += (token == '(' || token == '[') - (token == ')' || token == ']');
	parser->previous_token = token;
	parser->last_end = parser->offset;
	parser->at_line_start = false;
}

int token_for_number(struct parser *parser, struct span span, const char *digits, int64_t *number)
{
	char *end;

	errno = 0;
	*number = (int64_t)strtoull(digits, &end, 0);
	if (errno)
		parser_fail(parser, span, NULL, "this number does not fit in 64 bits");
	else if (*end)
		parser_fail(parser, span, "numbers are whole: decimal, 0x hexadecimal or 0 octal",
			    "this is not a number");
	return parser->has_failed ? YYerror : T_NUMBER;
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

int token_for_string(struct parser *parser, struct span span, const char **text)
{
	const char *next = span.source->text + span.start + 1,
		   *end = span.source->text + span.end - 1;
	char *bytes = arena_alloc(parser->arena, end - next + 1);

	for (*text = bytes; next < end; bytes++) {
		*bytes = *next++;
		if (*bytes == '\\')
			*bytes = (char)read_escape(&next);
		if (!*bytes) {
			parser_fail(parser, span, NULL, "a string cannot hold a NUL byte");
			return YYerror;
		}
	}
	return T_STRING;
}

int token_for_stray(struct parser *parser, struct span span, const char *text)
{
	if (same(text, "\u201c") || same(text, "\u201d"))
		parser_fail(parser, span, "write strings between straight quotes: \"",
			    "this is a curly quote");
	else if (same(text, "'") || same(text, "\u2018") || same(text, "\u2019"))
		parser_fail(parser, span, "write strings between double quotes: \"",
			    "this is a single quote");
	else if (isgraph((unsigned char)text[0]))
		parser_fail(parser, span, NULL, "unexpected character '%s'", text);
	else
		parser_fail(parser, span, "outside strings and comments a script is ASCII",
			    "unexpected character (byte 0x%02x)", (unsigned char)text[0]);
	return YYerror;
}

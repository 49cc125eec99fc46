/* A recursive descent. After a mistake it jumps to the pattern's end, and so unwinds. */
#include <ctype.h>
#include <string.h>

#include "runtime/bpf/abi.h"
#include "runtime/regex/tree.h"

struct reader {
	struct arena *arena;
	const char *at;
	int depth; /* of parentheses */
	const char *mistake, *way_out;
};

static const struct {
	const char *name;
	int (*has)(int byte);
} named_classes[] = {
	{ "[:alnum:]", isalnum }, { "[:alpha:]", isalpha }, { "[:blank:]", isblank },
	{ "[:cntrl:]", iscntrl }, { "[:digit:]", isdigit }, { "[:graph:]", isgraph },
	{ "[:lower:]", islower }, { "[:print:]", isprint }, { "[:punct:]", ispunct },
	{ "[:space:]", isspace }, { "[:upper:]", isupper }, { "[:xdigit:]", isxdigit },
};

static struct regex *make(struct reader *reader, enum regex_kind kind)
{
	return NEW(reader->arena, struct regex, kind, .size = 1);
}

static struct regex *refuse(struct reader *reader, const char *mistake, const char *way_out)
{
	if (!reader->mistake) {
		reader->mistake = mistake;
		reader->way_out = way_out;
	}
	reader->at = "";
	return make(reader, REGEX_EMPTY);
}

static bool take(struct reader *reader, const char *text)
{
	if (strncmp(reader->at, text, strlen(text)) != 0)
		return false;
	reader->at += strlen(text);
	return true;
}

static struct regex *checked(struct reader *reader, struct regex *regex)
{
	if (regex->size <= MAX_REGEX_SIZE)
		return regex;
	return refuse(reader, "is too large once its repeats are written out",
		      "use * or +, and test the length with strlen()");
}

static struct regex *pair(struct reader *reader, enum regex_kind kind, const struct regex *left,
			  const struct regex *right)
{
	return checked(reader, NEW(reader->arena, struct regex, kind, left, right,
				   .size = left->size + right->size + (kind == REGEX_EITHER)));
}

static void add_class(struct regex *set, int (*has)(int byte))
{
	for (int byte = 1; byte < 128; byte++)
		set->bytes[byte] |= has(byte) != 0;
}

static struct regex *invert(struct regex *set)
{
	for (int byte = 1; byte < 256; byte++)
		set->bytes[byte] = !set->bytes[byte];
	return set;
}

static bool at_class(const char *text)
{
	return text[0] == '[' && text[1] && strchr(":.=", text[1]);
}

static bool at_range(const char *text)
{
	return text[0] == '-' && text[1] && text[1] != ']';
}

static void read_named_class(struct reader *reader, struct regex *set)
{
	for (size_t i = 0; i < ARRAY_SIZE(named_classes); i++) {
		if (take(reader, named_classes[i].name)) {
			add_class(set, named_classes[i].has);
			return;
		}
	}
	refuse(reader, "has an unknown class",
	       "the classes are [:alnum:], alpha, blank, cntrl, digit, graph, lower, print, punct, space, upper and xdigit");
}

/* member: class | byte | byte '-' byte */
static void read_member(struct reader *reader, struct regex *set)
{
	if (at_class(reader->at)) {
		read_named_class(reader, set);
	} else {
		unsigned char first = *reader->at++, last = first;

		if (at_range(reader->at) && !at_class(reader->at + 1)) {
			last = reader->at[1];
			reader->at += 2;
		}
		if (last < first)
			refuse(reader, "has a range that runs backwards",
			       "put the lower end first");
		for (int byte = first; byte <= last; byte++)
			set->bytes[byte] = true;
	}
	if (at_range(reader->at))
		refuse(reader, "has a '-' that is not between two characters",
		       "to match a '-', put it last in the brackets");
}

/* set: '[' '^'? member+ ']' */
static struct regex *read_set(struct reader *reader)
{
	struct regex *set = make(reader, REGEX_BYTE);
	bool is_inverted = take(reader, "^");

	do {
		if (!*reader->at)
			return refuse(reader, "has a '[' with no ']'",
				      "to match a '[', write \\\\[");
		read_member(reader, set);
	} while (!take(reader, "]"));
	return is_inverted ? invert(set) : set;
}

static struct regex *read_escape(struct reader *reader)
{
	struct regex *set = make(reader, REGEX_BYTE);
	unsigned char byte = *reader->at;

	if (!byte)
		return refuse(reader, "ends in a backslash", "to match one, write \\\\\\\\");
	reader->at++;
	if (strchr("wWsS", byte)) {
		add_class(set, tolower(byte) == 'w' ? isalnum : isspace);
		set->bytes['_'] = tolower(byte) == 'w';
		return isupper(byte) ? invert(set) : set;
	}
	if (isalnum(byte) || strchr("<>`'", byte))
		return refuse(
			reader,
			arena_printf(reader->arena, "has \\%c, which POSIX does not define", byte),
			"use a set, such as [0-9] or [^[:alnum:]]; nothing can refer back to a group");
	set->bytes[byte] = true;
	return set;
}

static struct regex *read_choices(struct reader *reader);

static struct regex *read_group(struct reader *reader)
{
	reader->depth++;

	struct regex *inside = read_choices(reader);

	reader->depth--;
	return take(reader, ")")
		       ? inside
		       : refuse(reader, "has a '(' with no ')'", "to match a '(', write \\\\(");
}

/* atom: '(' choices ')' | set | '\' byte | '.' | byte */
static struct regex *read_atom(struct reader *reader)
{
	unsigned char byte = *reader->at++;

	if (byte == '(')
		return read_group(reader);
	if (byte == '[')
		return read_set(reader);
	if (byte == '\\')
		return read_escape(reader);
	if (strchr("*+?{", byte))
		return refuse(
			reader,
			arena_printf(reader->arena, "has a '%c' with nothing to repeat", byte),
			"any text is .* here; to match the character itself, put \\\\ before it");

	struct regex *set = make(reader, REGEX_BYTE);

	if (byte == '.')
		return invert(set);
	set->bytes[byte] = true;
	return set;
}

static int read_count(struct reader *reader, int otherwise)
{
	int count = 0;

	if (!isdigit((unsigned char)*reader->at))
		return otherwise;
	for (; isdigit((unsigned char)*reader->at); reader->at++)
		if (count <= MAX_REGEX_SIZE)
			count = count * 10 + (*reader->at - '0');
	return count;
}

/* repeat: '*' | '+' | '?' | '{' count '}' | '{' count? ',' count? '}' */
static struct regex *read_repeat(struct reader *reader, const struct regex *repeated)
{
	char sign = *reader->at++;
	int least = sign == '+', most = sign == '?' ? 1 : UNBOUNDED;

	if (sign == '{') {
		bool is_empty = *reader->at == '}';

		least = read_count(reader, 0);
		most = take(reader, ",") ? read_count(reader, UNBOUNDED) : least;
		if (is_empty || !take(reader, "}") || (most != UNBOUNDED && most < least))
			return refuse(reader, "has a bad count in braces",
				      "write {N}, {N,} or {N,M}; to match a '{', write \\\\{");
	}

	size_t copies = most == UNBOUNDED ? least + 1 : most;

	return checked(reader,
		       NEW(reader->arena, struct regex, REGEX_REPEAT, repeated, .least = least,
			   .most = most, .size = (copies ?: 1) * (repeated->size + 1)));
}

/* piece: '^' | '$' | atom repeat* */
static struct regex *read_piece(struct reader *reader)
{
	if (take(reader, "^"))
		return make(reader, REGEX_BEGIN);
	if (take(reader, "$"))
		return make(reader, REGEX_END);

	struct regex *piece = read_atom(reader);

	while (*reader->at && strchr("*+?{", *reader->at))
		piece = read_repeat(reader, piece);
	return piece;
}

/* choices: piece* ('|' choices)? */
static struct regex *read_choices(struct reader *reader)
{
	struct regex *branch = make(reader, REGEX_EMPTY);

	while (*reader->at && *reader->at != '|' && (*reader->at != ')' || !reader->depth))
		branch = pair(reader, REGEX_BOTH, branch, read_piece(reader));
	return take(reader, "|") ? pair(reader, REGEX_EITHER, branch, read_choices(reader))
				 : branch;
}

const struct regex *regex_parse(struct arena *arena, const char *pattern, struct error *error)
{
	struct reader reader = { arena, .at = pattern };

	if (strlen(pattern) >= NTAP_STRING_BYTES)
		refuse(&reader, "has more than 255 bytes", "split it, and join the tests with ||");

	const struct regex *regex = read_choices(&reader);

	if (!reader.mistake)
		return regex;
	fail(error, "the regular expression %s", reader.mistake);
	with_help(error, "%s", reader.way_out);
	return NULL;
}

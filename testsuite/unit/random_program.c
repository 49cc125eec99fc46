#include "testsuite/unit/random_program.h"

#include "runtime/base/text.h"
#include "testsuite/unit/rounds.h"

enum {
	FUNCTIONS = 3, /* f0, f1 and so on; the odd ones return strings */
	DEPTH = 3,
};

/*
 * The grammar. In a form, each of these capitals stands for a random piece:
 *
 *	N a number	V a number's place	K a constant	O an operator	C a comparison
 *	S a string	T a string's place	L a literal	U an update	F, G a call of each
 *	B statements	W a loop's body		I its counter	X a way out
 */
/* clang-format off */
static const char *const plain_numbers[] = { "a", "b", "c", "x", "y", "g", "h", "K", "K" };
static const char *const plain_strings[] = { "s", "t", "text", "L", "L" };
static const char *const number_places[] = {
	"a", "x", "x", "y", "g", "h", "by_number[N & 3]", "by_both[N % 2, S]",
};
static const char *const string_places[] = { "s", "s", "t", "text", "texts[N & 1]", "synonyms[S]" };
static const char *const operators[] = { "+", "-", "*", "&", "|", "^", "<<", ">>" };
static const char *const updates[] = { "+=", "-=", "*=", "&=", "|=", "^=", "<<=", ">>=" };
static const char *const comparisons[] = { "==", "!=", "<", "<=", ">", ">=" };

static const char *const numbers[] = {
	"(N O N)", "(N O N)", "(N O N)", "(N C N)", "(S C S)", "(-N)", "(~N)", "(!N)",
	"(N / divisor(N))", "(N % divisor(N))", "(N / -7)", "(N % 8)",
	"(N && N)", "(N || N)", "(N ? N : N)",
	"(V = N)", "(V U N)", "(V /= divisor(N))", "(V %= divisor(N))", "(V++)", "(--V)",
	"V", "((N & 3) in by_number)", "([N % 2, S] in by_both)", "(S in synonyms)",
	"strlen(S)", "shown(N)", "F", "F",
	"([N % 2, *] in by_both)", "@count(pile)", "@sum(piles[N & 1])", "@hist_log(pile)[N & 127]",
};

static const char *const strings[] = {
	"(S . S)", "(S . S)", "(N ? S : S)", "(T = S)", "(T .= S)", "T", "G",
};

static const char *const simple_statements[] = {
	"V = N;", "V = N;", "V U N;", "V++;", "T = S;", "T .= S;", "N;",
	"delete by_number[N & 3];", "delete by_both[N % 2, S];", "delete synonyms[S];",
	"delete x;", "delete g;", "delete s;", "delete text;",
	"printf(\"%d %#x %5u\\n\", N, N, N);", "printf(\"%s|%-9.3s|%d\\n\", S, S, N);",
	"println(N, S, N);", "if (N) X;",
	"pile <<< N;", "piles[N & 1] <<< N;", "delete piles[N & 1];", "delete by_both[*, S];",
	"delete synonyms;", "if (@count(pile)) println(@min(pile), \" \", @max(pile));",
};

static const char *const compound_statements[] = {
	"if (N) {B}", "if (N) {B} else {B}",
	"for (I = 0; I < (c & 3); I++) {W}", "I = N & 7; while (I-- > 0) {W}",
	"try {B x = N / (a & 1); B} catch (t) {B}", "try { if (N) error(S); B} catch (s) {B}",
	"foreach (I in fixed limit 3) {W}",
};
/* clang-format on */

static const char preamble[] =
	"global g, h = -5, text = \"first\"\n"
	"global by_number[4], by_both[2000], texts[2], synonyms[2000]\n"
	"global pile, piles, fixed\n"
	"probe begin { fixed[-5] = fixed[9] = fixed[0] = fixed[4] = 1 }\n"
	"function divisor(n) { return n ? n : -1 }\n"
	"function shown(n) { printf(\"<%d>\", n); return n }\n"
	"probe begin { by_number[0] = by_both[0, \"\"] = 1; texts[0] = synonyms[\"\"] = \"a\" }\n"
	"probe end {\n"
	"	println(g, \" \", h, \" \", text)\n"
	"	print(@hist_log(pile))\n"
	"	foreach (k in piles) println(k, \" \", @avg(piles[k]), \" \", @percentile(piles[k], 50))\n"
	"	foreach (n = k in by_number) println(k, \" \", n)\n"
	"	foreach (n = [k, s] in by_both) println(k, \" \", s, \" \", n)\n"
	"	foreach (s = k in texts) println(k, \" \", s)\n"
	"	foreach (s = t in synonyms) println(t, \" \", s)\n"
	"}\n";

struct author {
	struct arena *arena;
	struct text out;
	int functions; /* those written so far, which can be called without recursion */
	int loops;     /* around what is being written */
	const char *way_out;
};

long long random_number(void)
{
	static const long long edges[] = { 0,	1,	   2,	       63,	  64,
					   255, INT32_MAX, UINT32_MAX, INT64_MAX, INT64_MAX - 1 };
	long long number = one_in(4) ? random_below(INT64_MAX) : PICK(edges);

	number += number < INT64_MAX && one_in(4);
	return one_in(3) ? ~number : number;
}

const char *number_literal(struct arena *arena, long long number)
{
	if (number == INT64_MIN)
		return "(1 << 63)";
	return arena_printf(arena, number < 0 ? "(%lld)" : "%lld", number);
}

/* Alike but for their ends, which lie at the edges of words and of the limit. */
static void write_literal(struct text *out)
{
	static const int lengths[] = { 0, 0, 0, 1, 2, 6, 7, 8, 15, 16, 126, 127, 253 };
	static const char *const endings[] = { "", "a", "b", "é" };

	text_printf(out, "\"");
	text_repeat(out, 'a', PICK(lengths));
	text_printf(out, "%s\"", PICK(endings));
}

static void expand(struct author *author, const char *form, int depth);

static void write_call(struct author *author, bool returns_string, int depth)
{
	int choices = (author->functions + !returns_string) / 2;

	if (choices)
		text_printf(&author->out, "f%d", 2 * (int)random_below(choices) + returns_string);
	expand(author, choices ? "(N, S, N)" : returns_string ? "S" : "N", depth);
}

static void write_statements(struct author *author, int64_t count, int depth)
{
	for (; count > 0; count--) {
		bool is_compound = depth > 1 && one_in(3);

		text_printf(&author->out, "\n\t");
		expand(author, is_compound ? PICK(compound_statements) : PICK(simple_statements),
		       depth);
	}
}

static void write_piece(struct author *author, char letter, int depth)
{
	static const char *const loop_exits[] = { "break", "continue" };
	bool is_plain = depth <= 0 || one_in(4);

	switch (letter) {
	case 'N':
		expand(author, is_plain ? PICK(plain_numbers) : PICK(numbers), depth - 1);
		break;
	case 'S':
		expand(author, is_plain ? PICK(plain_strings) : PICK(strings), depth - 1);
		break;
	case 'V':
		expand(author, PICK(number_places), depth - 1);
		break;
	case 'T':
		expand(author, PICK(string_places), depth - 1);
		break;
	case 'K':
		text_printf(&author->out, "%s", number_literal(author->arena, random_number()));
		break;
	case 'L':
		write_literal(&author->out);
		break;
	case 'O':
		expand(author, PICK(operators), 0);
		break;
	case 'U':
		expand(author, PICK(updates), 0);
		break;
	case 'C':
		expand(author, PICK(comparisons), 0);
		break;
	case 'F':
	case 'G':
		write_call(author, letter == 'G', depth);
		break;
	case 'B':
	case 'W':
		author->loops += letter == 'W';
		write_statements(author, 1 + random_below(3), depth - 1);
		author->loops -= letter == 'W';
		break;
	case 'I':
		text_printf(&author->out, "i%d", author->loops);
		break;
	case 'X':
		expand(author, author->loops && !one_in(4) ? PICK(loop_exits) : author->way_out,
		       depth);
		break;
	default:
		text_add(&author->out, &letter, 1);
	}
}

static void expand(struct author *author, const char *form, int depth)
{
	for (; *form; form++)
		write_piece(author, *form, depth);
}

const char *random_program(struct arena *arena)
{
	struct author author = { .arena = arena };

	text_printf(&author.out, "%s", preamble);
	for (; author.functions < FUNCTIONS; author.functions++) {
		bool returns_string = author.functions % 2;

		author.way_out = returns_string ? "return S" : "return N";
		text_printf(&author.out, "function f%d:%s(a:long, s:string, b:long) {",
			    author.functions, returns_string ? "string" : "long");
		expand(&author, "\n\tc = a ^ b; x = 0; y = K; t = L;", 0);
		write_statements(&author, random_below(3), DEPTH - 1);
		expand(&author, "\n\tX\n}\n", 1);
	}
	author.way_out = "next";
	expand(&author, "probe input {\n\tx = 0; y = K; s = L; t = \"\";", 0);
	write_statements(&author, 3 + random_below(4), DEPTH);
	expand(&author, "\n\tprintf(\"%d %d %d %d %d %s %s\\n\", a, b, c, x, y, s, t)\n}\n", 0);
	return text_finish(&author.out, arena);
}

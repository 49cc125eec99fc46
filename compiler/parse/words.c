/* What a token means where it stands: few words are keywords everywhere. */
#include <ctype.h>

#include "compiler/parse/grammar.h"

struct keyword {
	const char *word;
	int token;
};

static const struct keyword reserved[] = {
	{ "probe", T_PROBE },	{ "global", T_GLOBAL }, { "function", T_FUNCTION },
	{ "if", T_IF },		{ "else", T_ELSE },	{ "while", T_WHILE },
	{ "for", T_FOR },	{ "in", T_IN },		{ "foreach", T_FOREACH },
	{ "break", T_BREAK },	{ "next", T_NEXT },	{ "continue", T_CONTINUE },
	{ "return", T_RETURN }, { "delete", T_DELETE }, { 0 },
};

/* The words that ntap adds are keywords only where a phrase of their own could begin. */
static const struct keyword *const contextual[] = {
	[IN_FILE] = (const struct keyword[]){ { "pipeline", T_PIPELINE },
					      { "extend", T_EXTEND },
					      { "profile", T_PROFILE },
					      { "by", T_BY },
					      { "declare", T_DECLARE },
					      { "private", T_PRIVATE },
					      { 0 } },
	[IN_PIPELINE] = (const struct keyword[]){ { "field", T_FIELD },
						  { "identity", T_IDENTITY },
						  { "flights", T_FLIGHTS },
						  { "client", T_CLIENT },
						  { "polls", T_POLLS },
						  { "nested", T_NESTED },
						  { "tracks", T_TRACKS },
						  { "shared", T_SHARED },
						  { "forwards", T_FORWARDS },
						  { "help", T_HELP },
						  { "start", T_START },
						  { "stage", T_STAGE },
						  { "abort", T_ABORT },
						  { "note", T_NOTE },
						  { "withdraw", T_WITHDRAW },
						  { "fail", T_FAIL },
						  { "by", T_BY },
						  { "names", T_NAMES },
						  { "survey", T_SURVEY },
						  { "cause", T_CAUSE },
						  { "advice", T_ADVICE },
						  { "before", T_BEFORE },
						  { "optional", T_OPTIONAL },
						  { "remote", T_REMOTE },
						  { "again", T_AGAIN },
						  { "until", T_UNTIL },
						  { "at", T_AT },
						  { "wait", T_WAIT },
						  { "since", T_SINCE },
						  { 0 } },
	[IN_DECLARATIONS] = (const struct keyword[]){ { "enum", T_ENUM },
						      { "function", T_FUNCTION },
						      { "trace", T_TRACE },
						      { "syscall", T_SYSCALL },
						      { "global", T_GLOBAL },
						      { "releases", T_RELEASES },
						      { 0 } },
};

static int find_keyword(const struct keyword *keywords, const char *word)
{
	for (; keywords->word; keywords++)
		if (keywords->word[0] == word[0] && same(keywords->word, word))
			return keywords->token;
	return T_NAME;
}

/* Keywords are declared between T_PROBE and T_SYSCALL. */
static bool is_keyword(int kind)
{
	return kind >= T_PROBE && kind <= T_SYSCALL;
}

int keyword_in(enum word_context context, const struct token *token)
{
	if (token->kind != T_NAME && !is_keyword(token->kind))
		return token->kind;

	int kind = find_keyword(contextual[context], token->text);

	if (kind != T_NAME)
		return kind;
	if (context == IN_DECLARATIONS)
		return same(token->text, "struct") || same(token->text, "union") ? T_STRUCT
										 : T_NAME;
	return find_keyword(reserved, token->text);
}

bool begins_item(int kind)
{
	return kind == T_PROBE || kind == T_GLOBAL || kind == T_FUNCTION || kind == T_PRIVATE ||
	       kind == T_PIPELINE || kind == T_EXTEND || kind == T_PROFILE || kind == T_DECLARE;
}

bool ends_phrase(int kind)
{
	switch (kind) {
	case YYEMPTY:
	case T_FLAWED:
	case T_NAME:
	case T_NUMBER:
	case T_STRING:
	case T_CONTEXT:
	case T_DOLLARS:
	case T_NUMBER_ARGUMENT:
	case T_STRING_ARGUMENT:
	case T_STEP:
	case T_BREAK:
	case T_CONTINUE:
	case T_NEXT:
	case T_RETURN:
	case T_ELSE:
	case ')':
	case ']':
	case '{':
	case '}':
	case ';':
		return true;
	default:
		return false;
	}
}

static bool clause_may_begin(int previous)
{
	return ends_phrase(previous) || previous == '?' || previous == '!' || previous == '%' ||
	       previous == T_OPTIONAL || previous == T_REMOTE || previous == T_AGAIN ||
	       previous == T_CLIENT || previous == T_POLLS || previous == T_NESTED;
}

int innermost_bracket(const struct parser *parser)
{
	return parser->place.depth ? parser->brackets[parser->place.depth - 1].kind : 0;
}

static bool is_in_loop_head(const struct parser *parser)
{
	return parser->place.depth && parser->brackets[parser->place.depth - 1].before == T_FOREACH;
}

static bool begins_points(int kind)
{
	return kind == T_PROBE || kind == T_START || kind == T_ABORT || kind == T_NOTE ||
	       kind == T_WITHDRAW || kind == T_WITHIN || kind == T_UNTIL || kind == T_LAST;
}

bool expects_component(const struct parser *parser)
{
	int previous = parser->previous.kind, bracket = innermost_bracket(parser);

	if (!parser->place.is_in_point || bracket == '(' || bracket == '[')
		return false;
	return begins_points(previous) || previous == '.' || previous == ',' || previous == '=' ||
	       previous == T_UPDATE || previous == T_CHOICES;
}

static bool is_piece_of_component(const struct token *token)
{
	const char *text = token->span.source->text + token->span.start;

	return token->kind == T_NAME || token->kind == T_NUMBER || token->kind == '*' ||
	       (token->kind == T_FLAWED && isdigit((unsigned char)*text));
}

/* Words, digits and stars with no space between them are one name. */
static void read_component(struct parser *parser, struct token *name)
{
	struct arena *arena = parser->arena;

	name->text = name->kind == T_NAME ? name->text : span_text(arena, name->span);
	name->kind = T_NAME;
	while (strlen(name->text) <= MAX_NAME_LENGTH) {
		struct token piece = pasted_token(parser);

		if (piece.follows_space || !is_piece_of_component(&piece)) {
			unread_token(parser, piece);
			return;
		}
		name->text = arena_printf(arena, "%s%s", name->text, span_text(arena, piece.span));
		name->span = span_join(name->span, piece.span);
	}
	parser_fail(parser, name->span, NULL, "a name may have at most %d characters",
		    MAX_NAME_LENGTH);
	name->kind = YYerror;
}

/* As in the declaration `global int trace`. */
static bool follows_type(const struct parser *parser)
{
	return parser->place.context == IN_DECLARATIONS && parser->previous.kind == T_NAME &&
	       (parser->before_previous == T_GLOBAL || parser->before_previous == T_STRUCT);
}

static int kind_of_word(struct parser *parser, const struct token *token)
{
	const struct place *place = &parser->place;
	int previous = parser->previous.kind, code_depth = place->context != IN_FILE;
	const char *word = token->text;

	if (previous == T_ARROW || previous == T_SYSCALL)
		return T_NAME;
	if (previous == T_SURVEY && same(word, "in"))
		return T_WITHIN;
	if (place->context == IN_DECLARATIONS && previous == T_NUMBER && same(word, "in"))
		return T_IN;
	if (previous == '*' && parser->before_previous == '.' && same(word, "until"))
		return T_UNTIL;
	if (place->depth == code_depth && (previous == '.' || follows_type(parser)))
		return T_NAME;
	if (place->depth == code_depth && clause_may_begin(previous))
		return keyword_in(place->context, token);
	if (place->context == IN_DECLARATIONS)
		return keyword_in(IN_DECLARATIONS, token) == T_STRUCT ? T_STRUCT : T_NAME;
	if (place->awaits_catch && same(word, "catch"))
		return T_CATCH;
	if (place->awaits_limit && previous != T_IN && is_in_loop_head(parser) &&
	    same(word, "limit"))
		return T_LIMIT;
	if (word[0] == 't' && same(word, "try") && ends_phrase(previous) &&
	    peek_token(parser).kind == '{')
		return T_TRY;
	return find_keyword(reserved, word);
}

/* A pattern is a string, so before anything else the two characters are two operators. */
static void split_unless_match(struct parser *parser, struct token *token)
{
	struct token next = pasted_token(parser),
		     tilde = { '~', .indent = token->indent, .span = token->span };

	unread_token(parser, next);
	if (next.kind == T_STRING || next.kind == T_STRING_ARGUMENT || next.kind == T_FLAWED)
		return;
	token->kind = token->kind == T_MATCH ? '=' : '!';
	if (next.follows_space && ends_phrase(parser->previous.kind)) {
		report_warning(parser->diagnostics, token->span,
			       "this is read as '%c' and '~', since no pattern follows",
			       token->kind);
		add_help(parser->diagnostics, "a pattern must be a string in quotes");
	}
	token->span.end--;
	tilde.span.start++;
	unread_token(parser, tilde);
}

static void interpret(struct parser *parser, struct token *token)
{
	if (expects_component(parser)) {
		if (parser->previous.kind == T_UNTIL && token->kind == T_NAME &&
		    same(token->text, "last"))
			token->kind = T_LAST;
		else if (is_piece_of_component(token))
			read_component(parser, token);
		else if (token->kind == '{')
			token->kind = T_CHOICES;
	} else if (token->kind == T_NAME) {
		token->kind = (int16_t)kind_of_word(parser, token);
	} else if (token->kind == T_STEP && token->begins_line) {
		token->kind = T_LEADING_STEP;
	} else if (token->kind == T_MATCH || token->kind == T_MISMATCH) {
		split_unless_match(parser, token);
	}
}

static void open_bracket(struct parser *parser, const struct token *token)
{
	struct place *place = &parser->place;

	if (place->depth == MAX_BRACKETS) {
		stop_too_deep(parser, token->span);
		return;
	}
	parser->brackets[place->depth++] =
		(struct bracket){ token->kind, parser->previous.kind, token->indent, token->span };
	if (token->kind != '{')
		return;
	place->is_in_point = place->awaits_limit = false;
	if (place->braces++ == 0)
		place->context = place->next_context;
}

/* Brackets that do not pair up come here only while a mistake is being skipped. */
static void close_brace(struct parser *parser, const struct token *token)
{
	struct place *place = &parser->place;

	while (innermost_bracket(parser) == '(' || innermost_bracket(parser) == '[')
		place->depth--;
	if (!place->depth)
		return;

	const struct bracket *open = &parser->brackets[--place->depth];

	if (open->kind == T_CHOICES)
		return;
	if (place->depth && !place->suspect.source && token->begins_line && !token->span.trail &&
	    token->indent < open->indent && token->indent <= open[-1].indent)
		place->suspect = open->span;
	place->awaits_catch = open->before == T_TRY;
	place->is_in_point = false;
	if (--place->braces == 0)
		*place = (struct place){ 0 };
}

static void pass_token(struct parser *parser, const struct token *token)
{
	struct place *place = &parser->place;
	int kind = token->kind;

	place->awaits_catch = false;
	if (kind == '(' || kind == '[' || kind == '{' || kind == T_CHOICES)
		open_bracket(parser, token);
	else if (kind == '}')
		close_brace(parser, token);
	else if (kind == ')' || kind == ']')
		place->depth -=
			innermost_bracket(parser) == '(' || innermost_bracket(parser) == '[';
	else if (kind == T_IN)
		place->awaits_limit |= is_in_loop_head(parser);
	else if (kind == ';' || (is_keyword(kind) && kind != T_IF))
		place->is_in_point = begins_points(kind) && (kind != T_PROBE || !place->depth);

	if (kind == T_LIMIT || innermost_bracket(parser) == '{')
		place->awaits_limit = false;
	if (kind == T_PIPELINE || kind == T_EXTEND || kind == T_DECLARE)
		place->next_context = kind == T_DECLARE ? IN_DECLARATIONS : IN_PIPELINE;
	if (is_keyword(kind) && !place->depth && begins_item(kind))
		parser->item_has_error = false;
	parser->before_previous = parser->previous.kind;
	parser->previous = *token;
}

int next_token(struct parser *parser)
{
	parser->has_just_resumed = parser->token.kind == YYEMPTY;
	pass_token(parser, &parser->token);
	parser->token = pasted_token(parser);
	interpret(parser, &parser->token);
	return parser->token.kind;
}

void resume_at_token(struct parser *parser, int depth)
{
	struct place *place = &parser->place;
	struct token token = parser->token;

	for (; place->depth > depth; place->depth--)
		place->braces -= innermost_bracket(parser) == '{';
	place->is_in_point = place->awaits_limit = false;
	if (!depth)
		*place = (struct place){ 0 };
	if (is_keyword(token.kind))
		token.kind = T_NAME;
	unread_token(parser, token);
	parser->token.kind = YYEMPTY;
}

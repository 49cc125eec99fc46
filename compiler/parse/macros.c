/*
 * @define, and the use of macros. A use is replaced by the body, with the arguments' tokens in
 * place of the parameters, and that is read again. The body's tokens get a trail that leads to the
 * use; the arguments' keep their own. So a macro is recursive if it is in its own name's trail.
 */
#include "compiler/parse/grammar.h"

enum {
	MAX_MACROS = 1024, /* in a file */
	MAX_MACRO_PARAMETERS = 32,
	MAX_MACRO_DEPTH = 32,
};

static const char form[] = "write @define NAME %( ... %), or @define NAME(A, B) %( ... %)";

static struct macro *find_in(macro_list macros, const char *name)
{
	EACH (macro, macros)
		if (macro->name[0] == name[0] && same(macro->name, name))
			return macro;
	return NULL;
}

/* The body of a library macro does not see the macros of the file that uses it. */
static const struct macro *find_macro(const struct parser *parser, const struct token *use)
{
	const struct source *source = use->span.source;
	bool is_in_library = source->is_tapset && source != parser->file->source;
	const struct macro *own = is_in_library ? NULL : find_in(parser->macros, use->text + 1);

	return own ?: find_in(parser->environment->library, use->text + 1);
}

const char *nearest_macro(struct parser *parser, const char *name)
{
	name_list names = { 0 };

	EACH (macro, parser->macros)
		PUSH(parser->arena, names, macro->name);
	EACH (macro, parser->environment->library)
		PUSH(parser->arena, names, macro->name);
	return nearest_name(name, names);
}

static int parameter_position(const struct macro *macro, const char *name)
{
	EACH (parameter, macro->parameters)
		if (same(parameter, name))
			return (int)parameter_index;
	return -1;
}

static void read_parameters(struct parser *parser, struct macro *macro)
{
	struct token token;

	do {
		token = read_token(parser);
		if (token.kind != T_NAME)
			stop_at_token(parser, token, "a parameter's name", form);
		else if (parameter_position(macro, token.text) >= 0)
			parser_stop(parser, token.span, NULL, "there are two parameters named '%s'",
				    token.text);
		else if (macro->parameters.count == MAX_MACRO_PARAMETERS)
			parser_stop(parser, token.span, NULL,
				    "a macro may have at most %d parameters", MAX_MACRO_PARAMETERS);
		else
			PUSH(parser->arena, macro->parameters, token.text);
		token = read_token(parser);
	} while (token.kind == ',');
	if (token.kind != ')')
		stop_at_token(parser, token, "',' or ')'", form);
}

static void read_body(struct parser *parser, struct macro *macro, struct span opening)
{
	for (int depth = 1;;) {
		struct token token = read_token(parser);

		depth += (token.kind == T_PP_OPEN) - (token.kind == T_PP_CLOSE);
		if (!depth)
			return;
		if (token.kind == YYEOF ||
		    (token.kind == T_OPERATOR && same(token.text, "@define"))) {
			parser_stop(parser, opening, "end the macro's body with %)",
				    "this '%%(' is not closed%s",
				    token.kind == YYEOF ? "" : " before the next @define");
			return;
		}
		PUSH(parser->arena, macro->body, token);
	}
}

static void check_name(struct parser *parser, const struct macro *macro)
{
	const struct macro *earlier = find_in(parser->macros, macro->name);

	if (earlier)
		parser_stop(parser, macro->span, NULL, "macro '%s' is already defined, on line %u",
			    macro->name, span_position(earlier->span).line);
	else if (same(macro->name, "define"))
		parser_stop(parser, macro->span, NULL, "a macro cannot be named 'define'");
	else if (parser->macros.count == MAX_MACROS)
		parser_stop(parser, macro->span, NULL, "a file may define at most %d macros",
			    MAX_MACROS);
}

void define_macro(struct parser *parser, struct token keyword)
{
	struct token token = read_token(parser);

	if (keyword.span.trail)
		parser_stop(parser, keyword.span, "define it in the script itself",
			    "a macro cannot be defined here");
	if (token.kind != T_NAME) {
		stop_at_token(parser, token, "the macro's name", form);
		return;
	}

	struct macro *macro = NEW(parser->arena, struct macro, .name = token.text, token.span);

	check_name(parser, macro);
	token = read_token(parser);
	if (token.kind == '(') {
		read_parameters(parser, macro);
		token = read_token(parser);
	}
	if (token.kind != T_PP_OPEN)
		stop_at_token(parser, token, "'%('", form);
	read_body(parser, macro, token.span);
	PUSH(parser->arena, parser->macros, macro);
}

/* Returns the token that ends it. */
static struct token read_argument(struct parser *parser, token_list *argument)
{
	for (int depth = 0;;) {
		struct token token = read_token(parser);
		int kind = token.kind;

		if (kind == YYEOF || (!depth && (kind == ',' || kind == ')')) ||
		    !count_inserted(parser, 1, token.span))
			return token;
		if (kind == '(' || kind == '[' || kind == '{')
			depth++;
		else if (depth && (kind == ')' || kind == ']' || kind == '}'))
			depth--;
		PUSH(parser->arena, *argument, token);
	}
}

/* Widens the use's span to take them in, and returns how many there are. */
static size_t read_arguments(struct parser *parser, struct token *use, token_list *arguments)
{
	struct token token = read_token(parser);
	struct span opening = token.span;
	token_list surplus = { 0 };
	size_t count = 0;

	if (token.kind != '(') {
		unread_token(parser, token);
		return 0;
	}
	do {
		token = read_argument(parser,
				      count < MAX_MACRO_PARAMETERS ? &arguments[count] : &surplus);
		count++;
	} while (token.kind == ',');
	if (token.kind != ')')
		parser_stop(parser, opening, NULL, "this '(' is never closed");
	use->span = span_join(use->span, token.span);
	return count;
}

static bool may_expand(struct parser *parser, const struct macro *macro, struct span use)
{
	int depth = 0;

	for (const struct trail *trail = use.trail; trail; trail = trail->outer, depth++)
		if (trail->name == macro->name)
			parser_stop(parser, use, "a function may call itself, but a macro may not",
				    "macro '%s' uses itself", macro->name);
	if (depth >= MAX_MACRO_DEPTH)
		parser_stop(parser, use, NULL, "macros are nested more than %d deep",
			    MAX_MACRO_DEPTH);
	return !parser->has_stopped;
}

static void substitute(struct parser *parser, const struct macro *macro, struct token use,
		       const token_list *arguments)
{
	const struct trail *trail =
		NEW(parser->arena, struct trail, "macro", macro->name, use.span, use.span.trail);
	token_list result = { 0 };

	EACH (token, macro->body) {
		int position =
			token.kind == T_OPERATOR ? parameter_position(macro, token.text + 1) : -1;

		if (!count_inserted(parser, 1 + (position < 0 ? 0 : arguments[position].count),
				    use.span))
			return;
		if (position < 0) {
			token.span.trail = trail;
			PUSH(parser->arena, result, token);
			continue;
		}
		EACH (given, arguments[position]) {
			if (!given_index) {
				given.follows_space = token.follows_space;
				given.begins_line = token.begins_line;
			}
			PUSH(parser->arena, result, given);
		}
	}
	insert_tokens(parser, result, use);
}

static void refuse_arguments(struct parser *parser, const struct macro *macro, struct token use,
			     size_t count)
{
	struct arena *arena = parser->arena;
	size_t wanted = macro->parameters.count;

	use.kind = T_FLAWED;
	use.flaw = NEW(arena, struct flaw,
		       .cause = arena_printf(arena, "macro '%s' takes %zu argument%s, not %zu",
					     macro->name, wanted, wanted == 1 ? "" : "s", count),
		       arena_printf(arena, "write @%s(%s)", macro->name,
				    join_names(arena, macro->parameters, ", ", ", ")));
	unread_token(parser, use);
}

static void expand(struct parser *parser, const struct macro *macro, struct token use)
{
	token_list arguments[MAX_MACRO_PARAMETERS] = { 0 };
	size_t count = macro->parameters.count ? read_arguments(parser, &use, arguments) : 0;

	if (count != macro->parameters.count)
		refuse_arguments(parser, macro, use, count);
	else if (may_expand(parser, macro, use.span))
		substitute(parser, macro, use, arguments);
}

struct token expanded_token(struct parser *parser)
{
	for (;;) {
		struct token token = read_token(parser);
		const struct macro *macro =
			token.kind == T_OPERATOR ? find_macro(parser, &token) : NULL;

		if (!macro)
			return token;
		expand(parser, macro, token);
	}
}

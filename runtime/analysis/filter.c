#include "runtime/analysis/filter.h"

#include <ctype.h>

#include "runtime/analysis/quantity.h"
#include "runtime/base/escape.h"
#include "runtime/base/names.h"
#include "runtime/base/number.h"

enum {
	MOST_LEVELS = 64,
	SHOWN_COLUMNS = 72, /* of the text, on each side of a mistake */
};

/* A comparison is the set of orders that make it true. */
enum order {
	LESS = 1,
	EQUAL = 2,
	GREATER = 4,
};

enum operand_kind {
	OPERAND_CONSTANT,
	OPERAND_FIELD,
	OPERAND_ROW,
	OPERAND_TOTAL,
	OPERAND_FAILED,
	OPERAND_STUCK,
	OPERAND_CAUSE,
	OPERAND_ABSENT, /* another view has it */
	OPERAND_WORD,	/* none has: it is text if it is compared with some */
};

struct operand {
	enum operand_kind kind;
	bool is_text;
	bool is_by_name; /* a number that is compared as the name of its value */
	enum quantity_kind quantity;
	const char *name; /* NULL for a constant */
	size_t index;
	union flight_value value;
	const char *from, *to; /* in the text */
};

enum filter_kind {
	FILTER_COMPARISON,
	FILTER_NOT,
	FILTER_ALL,
	FILTER_ANY,
};

struct filter {
	enum filter_kind kind;
	LIST(const struct filter *) terms;
	struct operand left, right;
	unsigned int orders;
	const struct view *view;
};

struct parser {
	struct arena *arena;
	const char *option, *text, *at;
	const struct view *view;
	view_list all;
	int levels;
	struct error *error;
};

static bool refuse(struct parser *parser, const char *from, const char *to, const char *cause)
{
	struct arena *arena = parser->arena;
	const char *first =
		from - parser->text > SHOWN_COLUMNS ? from - SHOWN_COLUMNS : parser->text;
	const char *before =
		escape_unprintable(arena, arena_strndup(arena, first, from - first), false);
	const char *rest = arena_strndup(arena, from, strnlen(from, SHOWN_COLUMNS));
	struct text marks = { 0 };

	text_repeat(&marks, ' ', strlen(before));
	text_repeat(&marks, '^', 1);
	text_repeat(&marks, '~', to > from + 1 ? strnlen(rest, to - from) - 1 : 0);
	return fail_usage(parser->error, "%s: %.200s\n      %s%s\n      %s", parser->option,
			  escape_unprintable(arena, cause, false), before,
			  escape_unprintable(arena, rest, false), text_finish(&marks, arena));
}

static bool take(struct parser *parser, const char *token)
{
	parser->at += strspn(parser->at, " \t\n");
	if (strncmp(parser->at, token, strlen(token)) != 0)
		return false;
	parser->at += strlen(token);
	return true;
}

static enum quantity_kind quantity_of(const struct manifest_field *field)
{
	const char *unit = strrchr(field->name, '_');

	if (field->unit == UNIT_BYTES)
		return QUANTITY_SIZE;
	return unit && same(unit, "_ns") ? QUANTITY_TIME : QUANTITY_PLAIN;
}

static bool find_name(const struct view *view, const char *name, struct operand *operand)
{
	if ((operand->index = view_field(view, name)) != NOWHERE) {
		const struct manifest_field *field = view->fields.items[operand->index];

		operand->kind = OPERAND_FIELD;
		operand->is_text = field->width;
		operand->quantity = quantity_of(field);
		return true;
	}
	if ((operand->index = view_row(view, name)) != NOWHERE || same(name, "total")) {
		operand->kind = operand->index == NOWHERE ? OPERAND_TOTAL : OPERAND_ROW;
		operand->quantity = QUANTITY_TIME;
		return true;
	}
	operand->kind = same(name, "failed")  ? OPERAND_FAILED
			: same(name, "stuck") ? OPERAND_STUCK
			: same(name, "cause") ? OPERAND_CAUSE
					      : OPERAND_WORD;
	return operand->kind != OPERAND_WORD;
}

static void resolve(const struct parser *parser, const char *name, struct operand *operand)
{
	operand->name = name;
	if (find_name(parser->view, name, operand))
		return;
	EACH (view, parser->all) {
		if (find_name(view, name, operand)) {
			operand->kind = OPERAND_ABSENT;
			return;
		}
	}
	operand->kind = OPERAND_WORD;
	operand->is_text = true;
	operand->value.text = name;
}

/* operand: NAME | NUMBER [UNIT] | "TEXT" | 'TEXT' */
static bool parse_operand(struct parser *parser, struct operand *operand)
{
	const char *from = parser->at + strspn(parser->at, " \t\n"), *to = from + (*from == '-');

	if (*from == '"' || *from == '\'') {
		to = strchr(from + 1, *from);
		if (!to)
			return refuse(parser, from, from, "this quote is never closed");
		*operand = (struct operand){ .is_text = true, .from = from, .to = to + 1 };
		operand->value.text = arena_strndup(parser->arena, from + 1, to - from - 1);
		parser->at = operand->to;
		return true;
	}
	while (isalnum((unsigned char)*to) || *to == '_' || *to == '.')
		to++;
	*operand = (struct operand){ .from = from, .to = parser->at = to };

	const char *word = arena_strndup(parser->arena, from, to - from);

	if (from == to)
		return refuse(parser, from, to, "expected a field, a stage, a number or a text");
	if (isalpha((unsigned char)*from) || *from == '_')
		resolve(parser, word, operand);
	else if (!parse_quantity(word, &operand->value.number, &operand->quantity))
		return refuse(parser, from, to, "this is not a whole number, a size or a time") ||
		       with_help(
			       parser->error,
			       "write one like 42, 0x2a, 4K or 1.5M; a time ends in ns, us, ms, s, min or h");
	return true;
}

static bool is_mistaken_name(const struct operand *operand, const struct operand *other)
{
	return operand->kind == OPERAND_WORD &&
	       (!other->is_text || other->kind == OPERAND_WORD || other->kind == OPERAND_CONSTANT);
}

static bool is_literal(const struct operand *operand)
{
	return operand->kind == OPERAND_CONSTANT || operand->kind == OPERAND_WORD;
}

static bool is_flag(const struct operand *operand)
{
	return operand->kind == OPERAND_FAILED || operand->kind == OPERAND_STUCK;
}

static name_list names_of_values(const struct parser *parser, const struct operand *operand)
{
	name_list names = { 0 };

	if (is_flag(operand)) {
		PUSH(parser->arena, names, "true");
		PUSH(parser->arena, names, "false");
	}
	EACH (view, parser->all) {
		size_t field = is_literal(operand) ? NOWHERE : view_field(view, operand->name);

		if (operand->kind == OPERAND_CAUSE)
			EACH (cause, view->layout->causes)
				add_name(parser->arena, &names, cause);
		if (field == NOWHERE)
			continue;
		EACH (named, view->fields.items[field]->names)
			add_name(parser->arena, &names, named->name);
	}
	return names;
}

static bool is_named_by(const struct parser *parser, const struct operand *number,
			const struct operand *name)
{
	return is_literal(name) && name->is_text && !number->is_text &&
	       names_of_values(parser, number).count;
}

static bool check_value_name(struct parser *parser, const struct filter *filter,
			     struct operand *number, const struct operand *name)
{
	struct arena *arena = parser->arena;
	name_list names = names_of_values(parser, number);

	number->is_by_name = number->is_text = true;
	if (!has_name(names, name->value.text))
		return refuse(parser, name->from, name->to,
			      arena_printf(arena, "%s has no value named '%s'", number->name,
					   name->value.text)) ||
		       with_help(parser->error, "there are: %s",
				 escape_unprintable(arena, join_names(arena, names, ", ", ", "),
						    false));
	return filter->orders == EQUAL || filter->orders == (LESS | GREATER) ||
	       refuse(parser, filter->left.from, filter->right.to, "names have no order") ||
	       with_help(parser->error, "compare with == or !=, or with a number");
}

/* `other` is a field, a stage or the total. */
static bool check_unit(struct parser *parser, const struct operand *constant,
		       const struct operand *other)
{
	const char *from = constant->from, *to = constant->to;
	enum quantity_kind unit = constant->quantity;

	if (unit == QUANTITY_PLAIN || unit == other->quantity ||
	    (unit == QUANTITY_MULTIPLE && other->quantity != QUANTITY_TIME))
		return true;
	if (other->quantity == QUANTITY_TIME)
		return refuse(parser, from, to, "this compares a time with a size") ||
		       with_duration_help(parser->error,
					  arena_strndup(parser->arena, from, to - from));
	if (other->quantity == QUANTITY_SIZE)
		return refuse(parser, from, to, "this compares a time with a size") ||
		       with_help(parser->error,
				 "a size is a number of bytes, or ends in K, M or G");
	return refuse(parser, from, to,
		      arena_printf(parser->arena, "%s has no unit, but this has one",
				   other->name)) ||
	       with_help(parser->error,
			 "write the plain number; K, M and G after it are powers of 1024");
}

static bool check_known(struct parser *parser, const struct operand *operand)
{
	bool is_known = operand->kind != OPERAND_FAILED;

	if (operand->kind == OPERAND_CAUSE && !names_of_values(parser, operand).count)
		return refuse(parser, operand->from, operand->to, "no pipeline here has causes");
	EACH (view, parser->all)
		EACH (end, view->ends)
			is_known |= end->shape->counts_failures;
	return is_known ||
	       refuse(parser, operand->from, operand->to,
		      "this recording is from an older ntap, and does not say which flights failed") ||
	       with_help(parser->error, "compare the field that tells, as in 'status != 0'");
}

/* Beside a field, as in `state == failed`, it is the field's value. */
static void take_as_word(struct operand *operand, const struct operand *other)
{
	if ((is_flag(operand) || operand->kind == OPERAND_CAUSE) && !is_literal(other)) {
		operand->kind = OPERAND_WORD;
		operand->is_text = true;
		operand->value.text = operand->name;
	}
}

static bool check_comparison(struct parser *parser, struct filter *filter)
{
	struct operand *left = &filter->left, *right = &filter->right;

	take_as_word(left, right);
	take_as_word(right, left);

	const struct operand *word = is_mistaken_name(left, right)   ? left
				     : is_mistaken_name(right, left) ? right
								     : NULL;

	if (!check_known(parser, left) || !check_known(parser, right))
		return false;
	if (is_named_by(parser, left, right))
		return check_value_name(parser, filter, left, right);
	if (is_named_by(parser, right, left))
		return check_value_name(parser, filter, right, left);
	if (word)
		return refuse(parser, word->from, word->to,
			      arena_printf(parser->arena, "there is no field or stage '%s'",
					   word->value.text)) ||
		       with_help(parser->error, "there are: %s",
				 views_names(parser->arena, parser->all, true));
	if (left->is_text != right->is_text)
		return refuse(parser, left->from, right->to, "this compares a text with a number");
	if (is_literal(left) != is_literal(right))
		return is_literal(left) ? check_unit(parser, left, right)
					: check_unit(parser, right, left);
	if (left->quantity && right->quantity &&
	    (left->quantity == QUANTITY_TIME) != (right->quantity == QUANTITY_TIME))
		return refuse(parser, left->from, right->to, "this compares a time with a size");
	return true;
}

/* comparison: "failed" | "stuck" | "cause" | operand ("==" | "!=" | "<=" | ">=" | "<" | ">" | "=")
 * operand */
static const struct filter *parse_comparison(struct parser *parser)
{
	static const struct {
		const char *token;
		unsigned int orders;
	} signs[] = { { "==", EQUAL },	      { "!=", LESS | GREATER },
		      { "<=", LESS | EQUAL }, { ">=", GREATER | EQUAL },
		      { "<", LESS },	      { ">", GREATER },
		      { "=", EQUAL } };
	struct filter *filter =
		NEW(parser->arena, struct filter, .kind = FILTER_COMPARISON, .view = parser->view);

	if (!parse_operand(parser, &filter->left))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(signs) && !filter->orders; i++)
		filter->orders = take(parser, signs[i].token) ? signs[i].orders : 0;
	if (!filter->orders && (is_flag(&filter->left) || filter->left.kind == OPERAND_CAUSE)) {
		filter->orders = GREATER; /* than the constant 0 */
		return check_known(parser, &filter->left) ? filter : NULL;
	}

	bool ok = (filter->orders ||
		   refuse(parser, parser->at, parser->at, "expected ==, !=, <, <=, > or >=")) &&
		  parse_operand(parser, &filter->right) && check_comparison(parser, filter);

	return ok ? filter : NULL;
}

static const struct filter *parse_list(struct parser *parser, enum filter_kind kind);

/* term: "!" term | "(" any ")" | comparison */
static const struct filter *parse_term(struct parser *parser)
{
	bool is_negated = take(parser, "!");
	const struct filter *term = NULL;

	if (!is_negated && !take(parser, "("))
		return parse_comparison(parser);
	if (++parser->levels > MOST_LEVELS)
		refuse(parser, parser->at - 1, parser->at, "this is nested more than 64 deep");
	else
		term = is_negated ? parse_term(parser) : parse_list(parser, FILTER_ANY);
	parser->levels--;
	if (term && is_negated) {
		struct filter *negation = NEW(parser->arena, struct filter, .kind = FILTER_NOT);

		PUSH(parser->arena, negation->terms, term);
		return negation;
	}
	if (term &&
	    (take(parser, ")") || refuse(parser, parser->at, parser->at, "expected &&, || or )")))
		return term;
	return NULL;
}

/* any: all ("||" all)*    all: term ("&&" term)* */
static const struct filter *parse_list(struct parser *parser, enum filter_kind kind)
{
	struct filter *list = NEW(parser->arena, struct filter, .kind = kind);

	do {
		const struct filter *term =
			kind == FILTER_ANY ? parse_list(parser, FILTER_ALL) : parse_term(parser);

		if (!term)
			return NULL;
		PUSH(parser->arena, list->terms, term);
	} while (take(parser, kind == FILTER_ANY ? "||" : "&&"));
	return list->terms.count == 1 ? list->terms.items[0] : list;
}

const struct filter *filter_parse(struct arena *arena, const char *option, const char *text,
				  const struct view *view, view_list all, struct error *error)
{
	struct parser parser = { arena, option, text, text, view, all, .error = error };
	const struct filter *filter = parse_list(&parser, FILTER_ANY);

	if (filter &&
	    (!*parser.at || refuse(&parser, parser.at, parser.at, "expected &&, || or the end")))
		return filter;
	return NULL;
}

static union flight_value flag_value(const struct operand *operand, bool is_set)
{
	return operand->is_by_name ? (union flight_value){ .text = is_set ? "true" : "false" }
				   : (union flight_value){ .number = is_set };
}

/* Returns whether it is known. */
static bool evaluate(const struct view *view, const struct operand *operand,
		     const struct journey *journey, union flight_value *value)
{
	switch (operand->kind) {
	case OPERAND_CONSTANT:
	case OPERAND_WORD:
		*value = operand->value;
		return true;
	case OPERAND_FIELD:
		*value = journey->fields[operand->index];
		if (!operand->is_by_name)
			return operand->is_text || value->number != NTAP_UNKNOWN;
		if (value->number == NTAP_UNKNOWN)
			return false;
		value->text = view_meaning(view, journey, operand->index) ?: "";
		return true;
	case OPERAND_FAILED:
		*value = flag_value(operand, journey->is_failed);
		return journey->pairing->end->shape->counts_failures;
	case OPERAND_STUCK:
		*value = flag_value(operand, journey->total_ns >= REPORT_STUCK_NS);
		return true;
	case OPERAND_CAUSE:
		value->number = (int64_t)journey->delays.count;
		return true;
	case OPERAND_ROW:
		value->number = (int64_t)journey->rows_ns[operand->index];
		return journey->rows_ns[operand->index] != REPORT_NO_SAMPLE;
	case OPERAND_TOTAL:
		value->number = (int64_t)journey->total_ns;
		return true;
	case OPERAND_ABSENT:
		break;
	}
	return false;
}

static bool has_cause(const struct journey *journey, const char *name)
{
	EACH (delay, journey->delays)
		if (same(delay->cause, name))
			return true;
	return false;
}

/* The name in `cause == NAME` or `cause != NAME`, or NULL. */
static const char *cause_asked_for(const struct filter *filter)
{
	if (filter->left.kind == OPERAND_CAUSE && filter->left.is_by_name)
		return filter->right.value.text;
	return filter->right.kind == OPERAND_CAUSE && filter->right.is_by_name
		       ? filter->left.value.text
		       : NULL;
}

static bool compare(const struct filter *filter, const struct journey *journey)
{
	union flight_value left, right;

	if (cause_asked_for(filter))
		return has_cause(journey, cause_asked_for(filter)) == (filter->orders == EQUAL);
	if (!evaluate(filter->view, &filter->left, journey, &left) ||
	    !evaluate(filter->view, &filter->right, journey, &right))
		return false;

	int order = filter->left.is_text
			    ? strcmp(left.text, right.text)
			    : (left.number > right.number) - (left.number < right.number);

	return filter->orders & (order < 0 ? LESS : order ? GREATER : EQUAL);
}

bool filter_passes(const struct filter *filter, const struct journey *journey)
{
	switch (filter->kind) {
	case FILTER_COMPARISON:
		return compare(filter, journey);
	case FILTER_NOT:
		return !filter_passes(filter->terms.items[0], journey);
	case FILTER_ALL:
	case FILTER_ANY:
		break;
	}

	bool decisive = filter->kind == FILTER_ANY;

	EACH (term, filter->terms)
		if (filter_passes(term, journey) == decisive)
			return decisive;
	return !decisive;
}

/* Of a comparison that holds only for flights with something unusual: the least that it takes. */
static struct filter_floor floor_of_comparison(const struct filter *filter)
{
	const struct operand *left = &filter->left, *right = &filter->right;
	struct filter_floor floor = { .total_ns = UINT64_MAX };
	bool wants_more =
		!(filter->orders & LESS) && right->kind == OPERAND_CONSTANT && !right->is_text;
	bool wants_any = wants_more && filter->orders == GREATER && right->value.number >= 0;

	if (wants_more && (left->kind == OPERAND_TOTAL || left->kind == OPERAND_ROW) &&
	    right->value.number > 0)
		floor.total_ns = right->value.number;
	else if (wants_any && left->kind == OPERAND_STUCK)
		floor.total_ns = REPORT_STUCK_NS;
	else if (wants_any && left->kind == OPERAND_FAILED)
		floor.takes_failed = true;
	else if (left->kind == OPERAND_CAUSE &&
		 (wants_any || (left->is_by_name && filter->orders == EQUAL)))
		floor.takes_delayed = true;
	else
		floor.total_ns = 0;
	return floor;
}

struct filter_floor filter_floor(const struct filter *filter)
{
	struct filter_floor floor = { .total_ns = filter->kind == FILTER_ANY ? UINT64_MAX : 0 };

	if (filter->kind == FILTER_COMPARISON)
		return floor_of_comparison(filter);
	EACH (term, filter->terms) {
		struct filter_floor own = filter_floor(term);

		if (filter->kind == FILTER_ALL && own.total_ns > floor.total_ns)
			floor = own;
		if (filter->kind != FILTER_ANY)
			continue;
		floor.total_ns = own.total_ns < floor.total_ns ? own.total_ns : floor.total_ns;
		floor.takes_failed |= own.takes_failed;
		floor.takes_delayed |= own.takes_delayed;
	}
	return floor;
}

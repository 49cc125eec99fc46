/* <<<, and the operators that read what it has gathered. A cell keeps only what they need. */
#include "compiler/elaborate/lower.h"
#include "runtime/bpf/cells.h"

enum {
	MAX_LINEAR_BUCKETS = 1024,
	RANGE = NTAP_PART_MIN | NTAP_PART_MAX,
};

static const struct figure {
	const char *name;
	enum extractor extractor;
	unsigned int parts;

} figures[] = {
	{ "@count", EXTRACT_COUNT, 0 },
	{ "@sum", EXTRACT_SUM, NTAP_PART_SUM },
	{ "@min", EXTRACT_MIN, NTAP_PART_MIN },
	{ "@max", EXTRACT_MAX, NTAP_PART_MAX },
	{ "@avg", EXTRACT_AVERAGE, NTAP_PART_SUM },
	{ "@variance", EXTRACT_VARIANCE, NTAP_PART_SUM | NTAP_PART_SQUARES | RANGE },
	{ "@percentile", EXTRACT_PERCENTILE, RANGE },
};

static const struct figure *find_figure(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		if (same(figures[i].name, name))
			return &figures[i];
	return NULL;
}

static bool make_statistic(struct scope *scope, struct ir_variable *variable, struct span span)
{
	if (!variable->item) {
		ERROR(span, "'%s' is not a global, and only globals can be statistics",
		      variable->name);
		HELP("declare it: global %s", variable->name);
		return false;
	}
	if (variable->item->global.initial) {
		ERROR(span, "'%s' is given a first value, so it cannot be a statistic",
		      variable->name);
		return false;
	}
	if (!variable->global->is_statistic) {
		variable->global->is_statistic = true;
		variable->global->cell_words = NTAP_CELL_HEAD_WORDS;
		variable->type = (struct value_type){ VALUE_NUMBER, .decided = span };
	}
	return true;
}

struct ir_node *lower_accumulation(struct scope *scope, const struct ast_node *node)
{
	struct ir_node *made = lower_target(scope, PART(0), IR_ACCUMULATE);
	struct ir_node *value = lower_expression(scope, PART(1));

	if (!made || !make_statistic(scope, made->variable, PART(0)->span))
		return placeholder(scope, node->span);
	add_child(scope, made, value);
	return made;
}

static struct ir_node *lower_statistic(struct scope *scope, const struct ast_node *node,
				       enum extractor extractor)
{
	const struct ast_node *name =
		PART(0)->kind == AST_INDEX ? PART(0)->children.items[0] : PART(0);

	if (name->kind != AST_NAME) {
		ERROR(PART(0)->span, "%s takes a global that <<< adds to", node->text);
		return NULL;
	}

	struct ir_node *made = lower_place(scope, PART(0), IR_STATISTIC);

	if (!made || !make_statistic(scope, made->variable, name->span))
		return NULL;
	made->span = node->span;
	made->text = node->text;
	made->extractor = extractor;
	made->variable->is_read = true;
	return made;
}

/* Gives the node the number of the histogram among those of its cell. */
static bool use_histogram(struct scope *scope, struct ir_node *node,
			  struct manifest_histogram wanted)
{
	struct manifest_global *global = node->variable->global;

	EACH (known, global->histograms) {
		node->number = (int64_t)known_index;
		if (known->kind == wanted.kind && known->buckets == wanted.buckets &&
		    known->low == wanted.low && known->step == wanted.step)
			return true;
	}
	if (global->cell_words + wanted.buckets >= MAX_CELL_WORDS) { /* one may count writers */
		ERROR(node->span, "the histograms of '%s' have more than %d buckets in all",
		      global->name, MAX_CELL_WORDS - NTAP_CELL_HEAD_WORDS - 1);
		return false;
	}
	node->number = (int64_t)global->histograms.count;
	wanted.word = global->cell_words;
	global->cell_words += wanted.buckets;
	PUSH(scope->elaborator->arena, global->histograms,
	     arena_copy(scope->elaborator->arena, &wanted, sizeof(wanted)));
	return true;
}

/* SystemTap's second argument of @variance buys precision. Here it is exact without. */
struct ir_node *lower_extractor(struct scope *scope, const struct ast_node *node)
{
	const struct figure *figure = find_figure(node->text);

	if (!figure) {
		ERROR(node->span, "a histogram is not a value");
		HELP("print it, index it, or walk it with foreach");
		return NULL;
	}
	struct ir_node *made = lower_statistic(scope, node, figure->extractor);

	if (!made)
		return NULL;
	made->variable->parts |= figure->parts;
	if (figure->extractor != EXTRACT_PERCENTILE)
		return made;
	with_arguments(scope, node, 1, made);
	if (node->children.count == 2)
		add_child(scope, made, NUMBER(100));
	return use_histogram(
		       scope, made,
		       (struct manifest_histogram){ HISTOGRAM_FINE, .buckets = NTAP_FINE_BUCKETS })
		       ? made
		       : NULL;
}

bool is_histogram(const struct ast_node *node)
{
	return node->kind == AST_CALL &&
	       (same(node->text, "@hist_log") || same(node->text, "@hist_linear"));
}

static bool describe_linear(struct scope *scope, const struct ast_node *node,
			    struct manifest_histogram *histogram)
{
	struct elaborator *elaborator = scope->elaborator;
	int64_t high;

	if (!constant_number(elaborator, PART(1), &histogram->low) ||
	    !constant_number(elaborator, PART(2), &high) ||
	    !constant_number(elaborator, PART(3), &histogram->step))
		return false;
	if (histogram->step < 1 || high < histogram->low) {
		ERROR(node->span,
		      "@hist_linear takes a low end, a high end, and a step of 1 or more");
		return false;
	}

	uint64_t steps = ((uint64_t)high - histogram->low) / histogram->step;

	if (steps > MAX_LINEAR_BUCKETS) {
		ERROR(node->span, "a linear histogram may have at most %d steps",
		      MAX_LINEAR_BUCKETS);
		HELP("take longer steps, or use @hist_log");
		return false;
	}
	histogram->kind = HISTOGRAM_LINEAR;
	histogram->buckets =
		(int64_t)steps + 3; /* the high end has one, as has all beyond each end */
	return true;
}

struct ir_node *lower_histogram(struct scope *scope, const struct ast_node *node,
				enum extractor extractor, struct ir_node *bucket)
{
	struct manifest_histogram histogram = { HISTOGRAM_LOG, .buckets = NTAP_LOG_BUCKETS };
	size_t arguments = same(node->text, "@hist_linear") ? 4 : 1;

	if (!check_argument_count(scope, node, arguments, arguments) ||
	    (arguments > 1 && !describe_linear(scope, node, &histogram)))
		return placeholder(scope, node->span);

	struct ir_node *made = lower_statistic(scope, node, extractor);

	if (!made || !use_histogram(scope, made, histogram))
		return placeholder(scope, node->span);
	if (bucket)
		add_child(scope, made, bucket);
	return made;
}

enum extractor sort_extractor(struct scope *scope, struct ir_variable *array,
			      const struct ast_node *node)
{
	const struct figure *figure = node->text ? find_figure(node->text) : NULL;

	if (node->text && (!figure || figure->extractor == EXTRACT_PERCENTILE)) {
		ERROR(PART(0)->span, "a foreach cannot sort by %s", node->text);
		HELP("it can by @count, @sum, @min, @max, @avg and @variance");
		return EXTRACT_COUNT;
	}
	if (!figure || !make_statistic(scope, array, PART(0)->span))
		return EXTRACT_COUNT;
	array->parts |= figure->parts;
	return figure->extractor;
}

/* Prints a syntax tree as a script, with brackets that show how it was understood. */
#include "compiler/parse/ast.h"
#include "runtime/base/escape.h"
#include "runtime/system/kernel/types.h"

const char *arithmetic_symbol(enum arithmetic operation)
{
	static const char *const symbols[ARITHMETIC_COUNT] = {
		"+",  "-",  "*",  "/",	"%", "&",  "|", "^",
		"<<", ">>", "==", "!=", "<", "<=", ">", ">=",
	};

	return symbols[operation];
}

static void print_node(struct text *out, const struct ast_node *node, int depth);

static void print_from(struct text *out, const struct ast_node *node, size_t first)
{
	for (size_t i = first; i < node->children.count; i++) {
		text_printf(out, "%s", i > first ? ", " : "");
		print_node(out, node->children.items[i], 0);
	}
}

/* In a template a digit is that child, '@' the node's text, '#' its operator, and '*N' the rest. */
static void print_template(struct text *out, const struct ast_node *node, int depth,
			   const char *template)
{
	for (const char *next = template; *next; next++) {
		if (*next == '*')
			print_from(out, node, *++next - '0');
		else if (*next >= '0' && *next <= '9')
			print_node(out, node->children.items[*next - '0'], depth);
		else if (*next == '@')
			text_printf(out, "%s", node->text);
		else if (*next == '#')
			text_printf(out, "%s", arithmetic_symbol(node->operation));
		else
			text_add(out, next, 1);
	}
}

static const char *template_of(const struct ast_node *node)
{
	static const char *const templates[] = {
		[AST_CONTEXT] = "$@",
		[AST_ARITHMETIC] = "(0 # 1)",
		[AST_JOIN] = "(0 . 1)",
		[AST_AND] = "(0 && 1)",
		[AST_OR] = "(0 || 1)",
		[AST_CONDITIONAL] = "(0 ? 1 : 2)",
		[AST_ASSIGN] = "(0 = 1)",
		[AST_UPDATE] = "(0 #= 1)",
		[AST_APPEND] = "(0 .= 1)",
		[AST_INDEX] = "0[*1]",
		[AST_IN] = "([*1] in 0)",
		[AST_CALL] = "@(*0)",
		[AST_MEMBER] = "0->@",
		[AST_ADDRESS] = "(&0)",
		[AST_FOR] = "for (0; 1; 2) 3",
		[AST_BREAK] = "break",
		[AST_CONTINUE] = "continue",
		[AST_NEXT] = "next",
		[AST_RETURN] = "return 0",
		[AST_DELETE] = "delete 0",
		[AST_NAME] = "@",
		[AST_ACCUMULATE] = "(0 <<< 1)",
		[AST_MATCH] = "(0 =~ 1)",
	};
	struct ast_node *const *children = node->children.items;

	if (node->kind == AST_POST_STEP)
		return node->number > 0 ? "(0++)" : "(0--)";
	if (node->kind == AST_IF)
		return children[2] ? "if (0) 1 else 2" : "if (0) 1";
	if (node->kind == AST_TRY)
		return children[1] ? "try 0 catch (1) 2" : "try 0 catch 2";
	return templates[node->kind];
}

static void print_block(struct text *out, const struct ast_node *block, int depth)
{
	text_printf(out, "{\n");
	EACH (statement, block->children) {
		text_repeat(out, '\t', depth + 1);
		print_node(out, statement, depth + 1);
		text_printf(out, ";\n");
	}
	text_repeat(out, '\t', depth);
	text_printf(out, "}");
}

/* Prints nothing for a part that was left out. */
static void print_part(struct text *out, const char *before, const struct ast_node *node,
		       const char *after, int depth)
{
	if (!node)
		return;
	text_printf(out, "%s", before);
	print_node(out, node, depth);
	text_printf(out, "%s", after);
}

static void print_sorted(struct text *out, const struct ast_node *node, const char *statistic)
{
	print_node(out, node, 0);
	if (statistic)
		text_printf(out, " %s", statistic);
	if (node->number)
		text_printf(out, "%s", node->number > 0 ? "+" : "-");
}

static void print_foreach(struct text *out, const struct ast_node *loop, int depth)
{
	struct ast_node *const *children = loop->children.items;

	text_printf(out, "foreach (");
	if (children[LOOP_VALUE]) {
		print_sorted(out, children[LOOP_VALUE], NULL);
		text_printf(out, " = ");
	}
	for (size_t i = LOOP_FIRST_KEY; i < loop->children.count; i++) {
		text_printf(out, "%s", i == LOOP_FIRST_KEY ? "[" : ", ");
		print_sorted(out, children[i], NULL);
	}
	text_printf(out, "] in ");
	print_sorted(out, children[LOOP_ARRAY], loop->text);
	print_part(out, " limit ", children[LOOP_LIMIT], "", depth);
	print_part(out, ") ", children[LOOP_BODY], "", depth);
}

static void print_pretty(struct text *out, const struct ast_node *node)
{
	print_node(out, node->children.items[0], 0);
	text_repeat(out, '$', node->number);
}

static void print_argument(struct text *out, const struct ast_node *node)
{
	text_printf(out, "%s", node->kind == AST_NUMBER_ARGUMENT ? "$" : "@");
	if (node->number)
		text_printf(out, "%lld", (long long)node->number);
	else
		text_printf(out, "#");
}

static void print_node(struct text *out, const struct ast_node *node, int depth)
{
	if (!node)
		return;

	if (node->kind == AST_NUMBER)
		text_printf(out, "%lld", (long long)node->number);
	else if (node->kind == AST_STRING)
		text_add_escaped(out, node->text, AS_C);
	else if (node->kind == AST_NUMBER_ARGUMENT || node->kind == AST_STRING_ARGUMENT)
		print_argument(out, node);
	else if (node->kind == AST_ANY)
		text_printf(out, "*");
	else if (node->kind == AST_PRETTY)
		print_pretty(out, node);
	else if (node->kind == AST_FOREACH)
		print_foreach(out, node, depth);
	else if (node->kind == AST_BLOCK)
		print_block(out, node, depth);
	else
		print_template(out, node, depth, template_of(node));
}

static void print_names(struct text *out, const char *before, ast_name_list names)
{
	EACH (name, names) {
		text_printf(out, "%s%s", name_index ? ", " : before, name->text);
		print_part(out, ":", name->annotation, "", 0);
	}
}

static void print_points(struct text *out, ast_point_list points)
{
	EACH (point, points) {
		text_printf(out, "%s", point_index ? ", " : "");
		EACH (component, point->components) {
			text_printf(out, "%s%s", component_index ? "." : "", component->name);
			print_part(out, "(", component->parameter, ")", 0);
		}
		text_printf(out, "%s", point->is_optional ? "?" : point->is_sufficient ? "!" : "");
		print_part(out, " if (", point->condition, ")", 0);
	}
}

static void print_probe(struct text *out, const struct ast_item *item)
{
	const struct ast_node *body = item->probe.body, *epilogue = item->probe.epilogue;

	text_printf(out, "probe ");
	if (item->kind == ITEM_ALIAS)
		text_printf(out, "%s %s ", item->name->text, epilogue && !body ? "+=" : "=");
	print_points(out, item->probe.points);
	print_part(out, " ", body, "", 0);
	print_part(out, body ? ", " : " ", epilogue, "", 0);
}

static void print_wait_head(struct text *out, const struct ast_mark *wait)
{
	text_printf(out, "\n\twait %s%s%s", wait->stage->text,
		    wait->takes_stages ? ".*"
		    : wait->part       ? "."
				       : "",
		    wait->part ? wait->part->text : "");
	if (wait->awaited)
		text_printf(out, " for %s%s", wait->awaited->text,
			    wait->may_lack_awaited ? "?" : "");
	else
		text_printf(out, " until ");
}

static void print_mark(struct text *out, const struct ast_mark *mark)
{
	unsigned int flags = mark->flags;

	if (flags & MARK_WAIT)
		print_wait_head(out, mark);
	else if (mark->stage)
		text_printf(out, "\n\t%s%sstage %s%s%s until %s",
			    flags & MARK_AGAIN	    ? "again "
			    : flags & MARK_OPTIONAL ? "optional "
						    : "",
			    flags & MARK_REMOTE ? "remote " : "", mark->stage->text,
			    mark->part ? "." : "", mark->part ? mark->part->text : "",
			    flags & MARK_LAST ? "last " : "");
	else
		text_printf(out, "\n\t%s ",
			    flags & MARK_START	    ? "start"
			    : flags & MARK_NOTE	    ? "note"
			    : flags & MARK_WITHDRAW ? "withdraw"
						    : "abort");
	print_points(out, mark->points);
	print_part(out, flags & MARK_WAIT ? " since " : " at ", mark->at, "", 1);
	print_part(out, " ", mark->body, "", 1);
}

static void print_naming(struct text *out, const struct ast_naming *naming)
{
	text_printf(out, "\n\tnames %s {", naming->field->text);
	EACH (pair, naming->pairs) {
		print_part(out, " ", pair->children.items[0], " = ", 1);
		print_part(out, "", pair->children.items[1], ",", 1);
	}
	text_printf(out, " }");
}

static void print_dotted(struct text *out, const char *before, const struct ast_name *name,
			 const struct ast_name *part)
{
	text_printf(out, "%s%s%s%s", before, name->text, part ? "." : "", part ? part->text : "");
}

static void print_rows(struct text *out, ast_row_list rows)
{
	EACH (row, rows)
		print_dotted(out, row_index ? ", " : " in ", row->stage, row->part);
}

static void print_cause(struct text *out, const struct ast_cause *cause)
{
	print_dotted(out, "\n\tcause ", cause->name, cause->variant);
	if (cause->words) {
		text_printf(out, " ");
		text_add_escaped(out, cause->words, AS_C);
	}
	print_rows(out, cause->rows);
	print_names(out, " by ", cause->by);
}

static void print_advice(struct text *out, const struct ast_advice *advice)
{
	print_dotted(out, "\n\tadvice ", advice->row->stage, advice->row->part);
	text_printf(out, " ");
	text_add_escaped(out, advice->text, AS_C);
}

static void print_pipeline(struct text *out, const struct ast_item *item)
{
	text_printf(out, "%s %s", item->kind == ITEM_PIPELINE ? "pipeline" : "extend",
		    item->name->text);
	print_names(out, " (", item->pipeline.keys);
	text_printf(out, "%s {", item->pipeline.keys.count ? ")" : "");
	if (item->pipeline.flights_word) {
		text_printf(out, "\n\tflights ");
		text_add_escaped(out, item->pipeline.flights_word, AS_C);
		text_printf(out, ", ");
		text_add_escaped(out, item->pipeline.rate_word, AS_C);
	}
	if (item->pipeline.help) {
		text_printf(out, "\n\thelp ");
		text_add_escaped(out, item->pipeline.help, AS_C);
	}
	print_names(out, "\n\tfield ", item->pipeline.fields);
	EACH (derived, item->pipeline.derivations)
		text_printf(out, "\n\tfield %s = %s(%s)", derived->name->text,
			    derived->function->text, derived->source->text);
	print_names(out, "\n\tidentity ", item->pipeline.identity);
	print_names(out, item->pipeline.nests ? "\n\tnested tracks " : "\n\ttracks ",
		    item->pipeline.tracks);
	print_names(out, "\n\tshared ", item->pipeline.shared);
	print_rows(out, item->pipeline.shared_rows);
	print_names(out, " by ", item->pipeline.sharers);
	print_names(out, "\n\tforwards ", item->pipeline.forwarded);
	print_rows(out, item->pipeline.forward_rows);
	print_names(out, " by ", item->pipeline.forwarders);
	if (item->pipeline.is_client)
		text_printf(out, "\n\tclient");
	print_names(out, " by ", item->pipeline.servers);
	if (item->pipeline.polls)
		text_printf(out, "\n\tpolls");
	print_rows(out, item->pipeline.poll_rows);
	EACH (mark, item->pipeline.marks) {
		if (mark->before)
			print_dotted(out, "\n\tbefore ", mark->before->stage, mark->before->part);
		print_mark(out, mark);
	}
	EACH (naming, item->pipeline.namings)
		print_naming(out, naming);
	EACH (cause, item->pipeline.causes)
		print_cause(out, cause);
	EACH (advice, item->pipeline.advice)
		print_advice(out, advice);
	print_part(out, "\n\tfail if ", item->pipeline.failure, "", 1);
	if (item->pipeline.reason)
		text_printf(out, " by %s", item->pipeline.reason->text);
	if (item->pipeline.survey)
		text_printf(out, "\n\tsurvey%s", item->pipeline.surveyed.count ? " in " : "");
	print_points(out, item->pipeline.surveyed);
	print_part(out, " ", item->pipeline.survey, "", 1);
	text_printf(out, "\n}");
}

static void print_numbers(struct text *out, ast_number_list numbers)
{
	EACH (number, numbers)
		text_printf(out, "%s %lld", number_index ? "" : " =", (long long)number);
}

static void print_members(struct text *out, const char *open, ast_member_list members,
			  const char *close)
{
	text_printf(out, "%s", open);
	EACH (member, members) {
		const struct ast_type *type = member->type;

		text_printf(out, "%s%s", member_index ? ", " : "",
			    type->is_struct ? "struct " : "");
		if (type->body)
			print_members(out, "{ ", type->body->members, " } ");
		else
			text_printf(out, "%s ", type->name);
		text_repeat(out, '*', type->pointers);
		text_printf(out, "%s", member->name->text);
		if (type->is_array)
			text_printf(out, "[%lld]", (long long)type->count);
		if (member->bits)
			text_printf(out, ":%lld", (long long)member->bits);
		print_numbers(out, member->places);
		if (member->witness)
			text_printf(out, " in %s", member->witness->text);
	}
	text_printf(out, "%s", close);
}

static void print_declaration(struct text *out, const struct ast_item *item, const char *keyword,
			      const char *open, const char *close)
{
	if (item->declared.symbol) {
		text_printf(out, "declare running(\"");
		text_add_escaped(out, item->declared.symbol, AS_C);
		text_printf(out, "\")");
	} else if (same(item->declared.module, KERNEL_PROPER)) {
		text_printf(out, "declare kernel");
	} else {
		text_printf(out, "declare module(\"%s\")", item->declared.module);
	}
	text_printf(out, " { %s %s", keyword,
		    item->kind >= ITEM_KERNEL_GLOBAL ? "" : item->name->text);
	print_numbers(out, item->declared.values);
	EACH (release, item->declared.releases) {
		text_printf(out, "%s\"", release_index ? ", " : "");
		text_add_escaped(out, release, AS_C);
		text_printf(out, "\"");
	}
	print_members(out, open, item->declared.members, close);
	text_printf(out, " }");
}

static void print_item(struct text *out, const struct ast_item *item)
{
	const char *name = item->name->text;

	switch (item->kind) {
	case ITEM_GLOBAL:
		text_printf(out, "global %s%s", name, item->global.wraps ? "%" : "");
		print_part(out, "[", item->global.size, "]", 0);
		print_part(out, " = ", item->global.initial, "", 0);
		break;
	case ITEM_FUNCTION:
		text_printf(out, "function %s", name);
		print_part(out, ":", item->name->annotation, "", 0);
		text_printf(out, "(");
		print_names(out, "", item->function.parameters);
		text_printf(out, ")");
		print_part(out, ":", item->function.priority, "", 0);
		print_part(out, " ", item->function.body, "", 0);
		break;
	case ITEM_PROBE:
	case ITEM_ALIAS:
		print_probe(out, item);
		break;
	case ITEM_PIPELINE:
	case ITEM_EXTENSION:
		print_pipeline(out, item);
		break;
	case ITEM_PROFILE:
		text_printf(out, "profile %s%s", name, item->profile.is_optional ? "?" : "");
		print_names(out, " by ", item->profile.by);
		print_part(out, " if ", item->profile.filter, "", 0);
		break;
	case ITEM_STRUCT:
		print_declaration(out, item, "struct", " { ", " }");
		break;
	case ITEM_ENUMERATOR:
		print_declaration(out, item, "enum {", "", " }");
		break;
	case ITEM_KERNEL_FUNCTION:
		print_declaration(out, item, "function", "(", ")");
		break;
	case ITEM_TRACEPOINT:
		print_declaration(out, item, "trace", "(", ")");
		break;
	case ITEM_SYSCALL:
		print_declaration(out, item, "syscall", "(", ")");
		break;
	case ITEM_KERNEL_GLOBAL:
		print_declaration(out, item, "global", "", "");
		break;
	case ITEM_RELEASES:
		print_declaration(out, item, "releases", "", "");
		break;
	}
}

void ast_print(const struct ast_file *file, struct text *out)
{
	EACH (item, file->items) {
		text_printf(out, "%s", item->is_private ? "private " : "");
		print_item(out, item);
		text_printf(out, "\n");
	}
}

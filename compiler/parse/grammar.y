%require "3.6"
%expect 0
%define api.pure full
%define api.value.type union
%define api.location.type {struct span}
%define parse.error custom
%define parse.lac full
%locations
%param {struct parser *parser}

%code requires {
#include "compiler/parse/parser.h"
}

%code {
#define YYMAXDEPTH (10 * MAX_NESTING)

#define YYLLOC_DEFAULT(whole, parts, count)                                                        \
	((whole) = (count) > 1 ? span_join((parts)[1], (parts)[count]) : (parts)[count])

/* NODE((designators), children...) is a node that spans the rule being reduced. */
#define FIELDS(...) __VA_ARGS__
#define CHILDREN(...) (struct ast_node *[]){ NULL, __VA_ARGS__ }
#define NODE(fields, ...)                                                                          \
	make_node(parser, (struct ast_node){ .span = yyloc, .kind = FIELDS fields },               \
		  ARRAY_SIZE(CHILDREN(__VA_ARGS__)) - 1, CHILDREN(__VA_ARGS__) + 1)
#define NUMBER(value) NODE((AST_NUMBER, .number = (value)))
#define BINARY(name, a, b) NODE((AST_ARITHMETIC, .operation = ARITHMETIC_##name), a, b)
#define MAKE(type, ...) NEW(parser->arena, struct type, __VA_ARGS__)
#define ADD(list, item) PUSH(parser->arena, list, item)
#define EMPTY(list) ((list) = (__typeof__(list)){ 0 })
#define PIPELINE parser->pipeline->pipeline

/* Goes on at the next phrase of this list, or else leaves it to the caller to find the next item. */
#define RECOVER()                                                                                  \
	do {                                                                                       \
		if (!skip_to_phrase(parser))                                                       \
			YYABORT;                                                                   \
		yyclearin;                                                                         \
		yyerrok;                                                                           \
	} while (0)

static int yylex(YYSTYPE *value, YYLTYPE *span, struct parser *parser)
{
	int kind = next_token(parser);

	/* Whichever of a token's values it has, the two unions keep it at their start. */
	memcpy(value, &parser->token.number, sizeof(parser->token.number));
	*span = parser->token.span;
	return kind;
}

/* With custom syntax errors, only a full stack comes here. */
static void yyerror(const YYLTYPE *span, struct parser *parser, const char *message)
{
	(void)message;
	stop_too_deep(parser, *span);
}
}

%initial-action { @$ = (struct span){ .source = parser->file->source }; }

%token YYEOF 0 "the end of the script"
%token <const char *> T_NAME "a name" T_STRING "a string" T_CONTEXT "a $variable"
%token <const char *> T_OPERATOR "an @operator"
%token <int64_t> T_NUMBER "a number" T_NUMBER_ARGUMENT "$1" T_STRING_ARGUMENT "@1"
%token <int64_t> T_STEP "'++'" T_LEADING_STEP "'--'"
%token <int64_t> T_UPDATE "'+='" T_DOLLARS "'$'"

/* Keywords. words.c and recover.c know them by their order. */
%token T_PROBE "'probe'" T_GLOBAL "'global'" T_FUNCTION "'function'" T_PRIVATE "'private'"
%token T_IF "'if'" T_ELSE "'else'" T_WHILE "'while'" T_FOR "'for'" T_FOREACH "'foreach'"
%token T_IN "'in'" T_LIMIT "'limit'" T_BREAK "'break'" T_CONTINUE "'continue'" T_NEXT "'next'"
%token T_RETURN "'return'" T_DELETE "'delete'" T_TRY "'try'" T_CATCH "'catch'"
%token T_PIPELINE "'pipeline'" T_EXTEND "'extend'"
%token T_PROFILE "'profile'" T_BY "'by'" T_DECLARE "'declare'" T_FIELD "'field'"
%token T_IDENTITY "'identity'" T_FLIGHTS "'flights'" T_HELP "'help'" T_START "'start'" T_STAGE "'stage'"
%token T_ABORT "'abort'" T_OPTIONAL "'optional'" T_REMOTE "'remote'" T_AGAIN "'again'"
%token T_WITHDRAW "'withdraw'" T_FAIL "'fail'" T_NAMES "'names'" T_SURVEY "'survey'" T_WITHIN "'in' and a program"
%token T_CLIENT "'client'" T_NESTED "'nested'" T_TRACKS "'tracks'" T_CAUSE "'cause'" T_ADVICE "'advice'"
%token T_FORWARDS "'forwards'"
%token T_WAIT "'wait'" T_SINCE "'since'"
%token T_POLLS "'polls'" T_SHARED "'shared'" T_BEFORE "'before'" T_NOTE "'note'" T_UNTIL "'until'" T_LAST "'last'" T_AT "'at'"
%token T_RELEASES "'releases'" T_STRUCT "'struct'" T_ENUM "'enum'" T_TRACE "'trace'" T_SYSCALL "'syscall'"

%token T_ARROW "'->'" T_AND "'&&'" T_OR "'||'" T_EQUAL "'=='" T_UNEQUAL "'!='" T_APPEND "'.='"
%token T_LESS_OR_EQUAL "'<='" T_GREATER_OR_EQUAL "'>='" T_SHIFT_LEFT "'<<'" T_SHIFT_RIGHT "'>>'"
%token T_SHIFT_UNSIGNED "'>>>'" T_ACCUMULATE "'<<<'" T_MATCH "'=~'" T_MISMATCH "'!~'"
%token T_CHOICES /* a '{' within a probe point */

/* No rule takes these. */
%token T_PP_OPEN T_PP_THEN T_PP_ELSE T_PP_CLOSE T_FLAWED

%type <struct ast_node *> block statement simple_statement expression maybe_expression
%type <struct ast_node *> literal variable annotation mark_time since maybe_block filter
%type <struct ast_node *> sorted_name loop_value loop_limit global_size signed_literal priority
%type <struct ast_node *> string strings key call loop_array indexable condition caught
%type <ast_list> value_names value_name_list
%type <ast_list> statements expressions arguments keys loop_keys sorted_names
%type <struct ast_node *> loop_order dimension pattern
%type <int> direction point_sign
%type <struct alias_head> alias_head
%type <bool> alias_sign
%type <struct ast_name *> name part annotated_name reason
%type <ast_name_list> names annotated_names parameters grouping
%type <struct ast_component *> component
%type <ast_point_list> points point components choices surveyed
%type <struct ast_row *> row
%type <ast_row_list> rows cause_rows
%type <const char *> cause_words
%type <struct ast_mark *> mark mark_head wait_head
%type <unsigned int> modifiers maybe_last
%type <bool> maybe_optional maybe_wraps
%type <struct ast_type *> type
%type <struct ast_member *> member bare_member
%type <ast_number_list> numbers
%type <name_list> release_names
%type <ast_member_list> members member_list signature

/* Semicolons are optional, so a statement takes as much as it can. */
%precedence SHORTEST
%precedence T_ELSE ';'
%precedence T_NAME T_NUMBER T_STRING T_CONTEXT T_OPERATOR T_NUMBER_ARGUMENT T_STRING_ARGUMENT
%precedence T_LEADING_STEP '!' '~'
%right '=' T_UPDATE T_APPEND T_ACCUMULATE
%right '?' ':'
%left T_OR
%left T_AND
%left '|'
%left '^'
%left '&'
%precedence T_IN
%left T_EQUAL T_UNEQUAL '<' '>' T_LESS_OR_EQUAL T_GREATER_OR_EQUAL T_MATCH T_MISMATCH
%left T_SHIFT_LEFT T_SHIFT_RIGHT T_SHIFT_UNSIGNED
%left '.'
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY
%precedence T_STEP T_ARROW T_DOLLARS '[' '('

%%

file
	: %empty
	| file item		{ parser->is_private = false; }
	| file ';'
	;

item
	: definition
	| private definition
	| private globals
	| T_PROBE points block
		{
			struct ast_item *probe = add_item(parser, ITEM_PROBE, MAKE(ast_name, .span = @2));

			probe->probe.points = $2;
			probe->probe.body = $3;
		}
	| T_PROBE alias_head points maybe_block		{ add_alias(parser, $2, $3, $4, NULL); }
	| T_PROBE alias_head points block ',' block	{ add_alias(parser, $2, $3, $4, $6); }
	| T_PIPELINE name '(' names ')'
		{
			parser->pipeline = add_item(parser, ITEM_PIPELINE, $2);
			PIPELINE.keys = $4;
		}
	  '{' pipeline_parts '}'
	| T_EXTEND name { parser->pipeline = add_item(parser, ITEM_EXTENSION, $2); }
	  '{' extension_parts '}'
	| T_PROFILE name maybe_optional grouping filter
		{
			struct ast_item *profile = add_item(parser, ITEM_PROFILE, $2);

			profile->profile.is_optional = $3;
			profile->profile.by = $4;
			profile->profile.filter = $5;
		}
	| T_DECLARE component { parser->module = declared_module(parser, $2); } '{' declarations '}'
	;

private: T_PRIVATE { parser->is_private = true; };

definition
	: T_GLOBAL globals
	| T_FUNCTION annotated_name '(' parameters ')' priority block
		{
			struct ast_item *function = add_item(parser, ITEM_FUNCTION, $2);

			function->function.parameters = $4;
			function->function.priority = $6;
			function->function.body = $7;
		}
	;

priority: %empty { $$ = NULL; } | ':' T_NUMBER { $$ = NUMBER($2); };

globals: global | globals ',' global;

global
	: name maybe_wraps global_size
		{
			struct ast_item *global = add_item(parser, ITEM_GLOBAL, $1);

			global->global.wraps = $2;
			global->global.size = $3;
		}
	| name '=' signed_literal	{ add_item(parser, ITEM_GLOBAL, $1)->global.initial = $3; }
	;

maybe_wraps: %empty { $$ = false; } | '%' { $$ = true; };
global_size: %empty { $$ = NULL; } | '[' literal ']' { $$ = $2; };

name: T_NAME { $$ = MAKE(ast_name, @1, .text = $1); };
annotated_name: name annotation { $$ = $1; $$->annotation = $2; };
annotation: %empty { $$ = NULL; } | ':' variable { $$ = $2; };
parameters: %empty { EMPTY($$); } | annotated_names;

names
	: name					{ EMPTY($$); ADD($$, $1); }
	| names ',' name			{ $$ = $1; ADD($$, $3); }
	;

annotated_names
	: annotated_name			{ EMPTY($$); ADD($$, $1); }
	| annotated_names ',' annotated_name	{ $$ = $1; ADD($$, $3); }
	;

/* Probe points */

alias_head
	: points alias_sign		{ $$ = (struct alias_head){ $1, $2 }; }
	| alias_head points alias_sign
		{ $$ = (struct alias_head){ add_points(parser, $1.names, $2), $1.is_epilogue || $3 }; }
	;

alias_sign
	: '='				{ $$ = false; }
	| T_UPDATE
		{
			$$ = true;
			if ($1 != ARITHMETIC_ADD)
				parser_fail(parser, @1, NULL, "an alias is made with = or +=");
		}
	;

points
	: point
	| points ',' point		{ $$ = add_points(parser, $1, $3); }
	;

point: components point_sign condition { $$ = $1; qualify_points(parser, $$, $2, $3); };
point_sign: %empty { $$ = 0; } | '?' { $$ = '?'; } | '!' { $$ = '!'; };
condition: %empty { $$ = NULL; } | T_IF '(' expression ')' { $$ = $3; };

components
	: choices
	| components '.' choices	{ $$ = join_points(parser, @$, $1, $3); }
	;

choices
	: component			{ $$ = point_of(parser, $1); }
	| T_CHOICES points '}'		{ $$ = $2; check_choices(parser, @$, $2.count); }
	;

component
	: T_NAME			{ $$ = MAKE(ast_component, @$, .name = $1); }
	| T_NAME '(' signed_literal ')'	{ $$ = MAKE(ast_component, @$, $1, $3); }
	;

/* Pipelines */

pipeline_parts: %empty | pipeline_parts pipeline_part | pipeline_parts error { RECOVER(); };

pipeline_part
	: common_part
	| T_IDENTITY names		{ EACH(field, $2) ADD(PIPELINE.identity, field); }
	| T_CLIENT grouping		{ PIPELINE.is_client = true; PIPELINE.servers = $2; }
	| T_POLLS cause_rows		{ PIPELINE.polls = true; EACH(row, $2) ADD(PIPELINE.poll_rows, row); }
	| T_TRACKS names		{ PIPELINE.tracks = $2; }
	| T_NESTED T_TRACKS names	{ PIPELINE.tracks = $3; PIPELINE.nests = true; }
	| T_SHARED names cause_rows grouping
		{
			if (PIPELINE.shared.count)
				parser_fail(parser, @1, NULL, "a pipeline has one shared line");
			PIPELINE.shared = $2;
			PIPELINE.shared_rows = $3;
			PIPELINE.sharers = $4;
		}
	| T_FORWARDS names T_IN name grouping
		{
			if (PIPELINE.forwarded.count)
				parser_fail(parser, @1, NULL, "a pipeline has one forwards line");
			if ($2.count > 2)
				parser_fail(parser, @2, NULL, "give an address, and perhaps a length");
			PIPELINE.forwarded = $2;
			ADD(PIPELINE.forward_rows, MAKE(ast_row, $4, NULL));
			PIPELINE.forwarders = $5;
		}
	| T_FLIGHTS T_STRING ',' T_STRING	{ PIPELINE.flights_word = $2; PIPELINE.rate_word = $4; }
	| T_HELP T_STRING {
		PIPELINE.help = PIPELINE.help ? arena_printf(parser->arena, "%s %s", PIPELINE.help, $2) : $2;
	}
	| T_FAIL T_IF expression reason
		{
			if (PIPELINE.failure)
				parser_fail(parser, @1, "join the conditions with ||",
					    "a pipeline has one fail line");
			PIPELINE.failure = $3;
			PIPELINE.reason = $4;
		}
	| T_SURVEY surveyed block
		{
			if (PIPELINE.survey)
				parser_fail(parser, @1, NULL, "a pipeline has one survey");
			PIPELINE.surveyed = $2;
			PIPELINE.survey = $3;
		}
	| mark				{ ADD(PIPELINE.marks, $1); }
	;

common_part
	: ';'
	| T_FIELD annotated_names	{ EACH(field, $2) ADD(PIPELINE.fields, field); }
	| T_FIELD name '=' name '(' name ')'
		{ ADD(PIPELINE.derivations, MAKE(ast_derivation, $2, $4, $6)); }
	| T_NAMES name '{' value_names '}'	{ ADD(PIPELINE.namings, MAKE(ast_naming, $2, $4)); }
	| T_CAUSE name part cause_words cause_rows grouping
		{ ADD(PIPELINE.causes, MAKE(ast_cause, @1, $2, $3, $4, $5, .by = $6)); }
	| T_ADVICE row T_STRING		{ ADD(PIPELINE.advice, MAKE(ast_advice, $2, $3)); }
	;

extension_parts: %empty | extension_parts extension_part | extension_parts error { RECOVER(); };

extension_part
	: common_part
	| mark				{ ADD(PIPELINE.marks, $1); }
	| T_BEFORE row mark		{ $3->span = @1; $3->before = $2; ADD(PIPELINE.marks, $3); }
	;

cause_words: %empty { $$ = NULL; } | T_STRING { $$ = $1; };
cause_rows: %empty { EMPTY($$); } | T_IN rows { $$ = $2; };
rows: row { EMPTY($$); ADD($$, $1); } | rows ',' row { $$ = $1; ADD($$, $3); };
row: name part { $$ = MAKE(ast_row, $1, $2); };

surveyed: %empty { EMPTY($$); } | T_WITHIN points { $$ = $2; };
reason: %empty { $$ = NULL; } | T_BY name { $$ = $2; };
value_names: value_name_list | value_name_list ',';

value_name_list
	: signed_literal '=' string
		{ EMPTY($$); ADD($$, NODE((AST_ASSIGN), $1, $3)); }
	| value_name_list ',' signed_literal '=' string
		{ $$ = $1; ADD($$, NODE((AST_ASSIGN), $3, $5)); }
	;

mark
	: mark_head points mark_time maybe_block
		{ $$ = $1; $$->points = $2; $$->at = $3; $$->body = $4; }
	| wait_head T_UNTIL points since maybe_block
		{
			$$ = $1; $$->points = $3; $$->at = $4; $$->body = $5;
			if ($$->takes_stages)
				parser_fail(parser, @1, "write: wait NAME.* for PIPELINE",
					    "only the flights of a pipeline have stages to take");
			else if (!$4)
				parser_fail(parser, @1, "after its points, add: since EXPRESSION",
					    "this wait does not say when it began");
		}
	| wait_head T_FOR name maybe_optional since maybe_block
		{ $$ = $1; $$->awaited = $3; $$->may_lack_awaited = $4; $$->at = $5; $$->body = $6; }
	;

wait_head
	: T_WAIT name part	{ $$ = MAKE(ast_mark, @$, .flags = MARK_WAIT | MARK_OPTIONAL, $2, $3); }
	| T_WAIT name '.' '*'
		{ $$ = MAKE(ast_mark, @$, .flags = MARK_WAIT | MARK_OPTIONAL, $2, .takes_stages = true); }
	;

since: %empty { $$ = NULL; } | T_SINCE expression { $$ = $2; };

mark_head
	: T_START			{ $$ = MAKE(ast_mark, @$, .flags = MARK_START); }
	| T_ABORT			{ $$ = MAKE(ast_mark, @$, .flags = MARK_ABORT); }
	| T_WITHDRAW			{ $$ = MAKE(ast_mark, @$, .flags = MARK_WITHDRAW); }
	| T_NOTE			{ $$ = MAKE(ast_mark, @$, .flags = MARK_NOTE); }
	| T_STAGE name part T_UNTIL maybe_last	{ $$ = MAKE(ast_mark, @$, .flags = $5, $2, $3); }
	| modifiers T_STAGE name part T_UNTIL maybe_last
					{ $$ = MAKE(ast_mark, @$, .flags = $1 | $6, $3, $4); }
	;

part: %empty { $$ = NULL; } | '.' name { $$ = $2; };

modifiers
	: T_OPTIONAL			{ $$ = MARK_OPTIONAL; }
	| T_REMOTE			{ $$ = MARK_REMOTE; }
	| T_AGAIN			{ $$ = MARK_AGAIN | MARK_OPTIONAL | MARK_LAST; }
	| modifiers T_OPTIONAL		{ $$ = $1 | MARK_OPTIONAL; }
	| modifiers T_REMOTE		{ $$ = $1 | MARK_REMOTE; }
	| modifiers T_AGAIN		{ $$ = $1 | MARK_AGAIN | MARK_OPTIONAL | MARK_LAST; }
	;

maybe_last: %empty { $$ = 0; } | T_LAST { $$ = MARK_LAST; };
mark_time: %empty { $$ = NULL; } | T_AT expression { $$ = $2; };
maybe_block: %empty { $$ = NULL; } | block;

maybe_optional: %empty { $$ = false; } | '?' { $$ = true; };
grouping: %empty { EMPTY($$); } | T_BY names { $$ = $2; };
filter: %empty { $$ = NULL; } | T_IF expression { $$ = $2; };

/* Declarations of the kernel's types, and of programs' */

declarations: %empty | declarations declaration | declarations error { RECOVER(); };

declaration
	: ';'
	| T_STRUCT name '{' members '}'	{ add_item(parser, ITEM_STRUCT, $2)->declared.members = $4; }
	| T_STRUCT name '=' T_NUMBER '{' members '}'
		{
			struct ast_item *sized = add_item(parser, ITEM_STRUCT, $2);

			ADD(sized->declared.values, $4);
			sized->declared.members = $6;
		}
	| T_ENUM '{' names '}'		{ EACH(name, $3) add_item(parser, ITEM_ENUMERATOR, name); }
	| T_ENUM '{' name '=' numbers '}'	{ add_item(parser, ITEM_ENUMERATOR, $3)->declared.values = $5; }
	| T_RELEASES release_names
		{ add_item(parser, ITEM_RELEASES, MAKE(ast_name, @1, .text = "releases"))->declared.releases = $2; }
	| T_FUNCTION name signature
		{ add_item(parser, ITEM_KERNEL_FUNCTION, $2)->declared.members = $3; }
	| T_TRACE name signature	{ add_item(parser, ITEM_TRACEPOINT, $2)->declared.members = $3; }
	| T_SYSCALL name signature	{ add_item(parser, ITEM_SYSCALL, $2)->declared.members = $3; }
	| T_GLOBAL type name dimension
		{
			struct ast_item *global = add_item(parser, ITEM_KERNEL_GLOBAL, $3);

			ADD(global->declared.members, make_member(parser, $3, $2, $4));
		}
	;

signature: '(' ')' { EMPTY($$); } | '(' member_list ')' { $$ = $2; };

member_list
	: member			{ EMPTY($$); ADD($$, $1); }
	| member_list ',' member	{ $$ = $1; ADD($$, $3); }
	;

members: %empty { EMPTY($$); } | member_list | member_list ',';

member
	: bare_member
	| bare_member '=' numbers		{ $$ = $1; $$->places = $3; }
	| bare_member '=' numbers T_IN name	{ $$ = $1; $$->places = $3; $$->witness = $5; }
	| bare_member ':' T_NUMBER '=' numbers	{ $$ = $1; $$->bits = $3; $$->places = $5; }
	;

bare_member: type name dimension { $$ = make_member(parser, $2, $1, $3); };
numbers: T_NUMBER { EMPTY($$); ADD($$, $1); } | numbers T_NUMBER { $$ = $1; ADD($$, $2); };

release_names
	: T_STRING			{ EMPTY($$); ADD($$, $1); }
	| release_names ',' T_STRING	{ $$ = $1; ADD($$, $3); }
	;

dimension: %empty { $$ = NULL; } | '[' T_NUMBER ']' { $$ = NUMBER($2); };

type
	: T_NAME			{ $$ = MAKE(ast_type, @$, .name = $1); }
	| T_STRUCT T_NAME		{ $$ = MAKE(ast_type, @$, .name = $2, true); }
	| T_STRUCT '{' members '}'	{ $$ = MAKE(ast_type, @$, .is_struct = true, MAKE(ast_struct, $3)); }
	| type '*'			{ $$ = $1; $$->pointers++; }
	;

/* Statements */

block: '{' statements '}' { $$ = add_children(parser, NODE((AST_BLOCK)), $2); };

statements
	: %empty			{ EMPTY($$); }
	| statements statement		{ $$ = $1; ADD($$, $2); }
	| statements error		{ $$ = $1; RECOVER(); }
	;

statement
	: simple_statement %prec SHORTEST
	| simple_statement ';'
	| ';'				{ $$ = NODE((AST_BLOCK)); }
	| T_IF '(' expression ')' statement %prec SHORTEST	{ $$ = NODE((AST_IF), $3, $5, NULL); }
	| T_IF '(' expression ')' statement T_ELSE statement	{ $$ = NODE((AST_IF), $3, $5, $7); }
	| T_WHILE '(' expression ')' statement	{ $$ = NODE((AST_FOR), NULL, $3, NULL, $5); }
	| T_FOR '(' maybe_expression ';' maybe_expression ';' maybe_expression ')' statement
		{ $$ = NODE((AST_FOR), $3, $5, $7, $9); }
	| T_FOREACH '(' loop_keys T_IN loop_array loop_order loop_limit ')' statement
		{ $$ = finish_loop(parser, NODE((AST_FOREACH), $5, NULL, $7, $9), $3, $6); }
	| T_FOREACH '(' loop_value loop_keys T_IN loop_array loop_order loop_limit ')' statement
		{ $$ = finish_loop(parser, NODE((AST_FOREACH), $6, $3, $8, $10), $4, $7); }
	;

simple_statement
	: block
	| expression %prec SHORTEST
	| T_TRY block T_CATCH caught block	{ $$ = NODE((AST_TRY), $2, $4, $5); }
	| T_BREAK				{ $$ = NODE((AST_BREAK)); }
	| T_CONTINUE				{ $$ = NODE((AST_CONTINUE)); }
	| T_NEXT				{ $$ = NODE((AST_NEXT)); }
	| T_RETURN %prec SHORTEST		{ $$ = NODE((AST_RETURN), NULL); }
	| T_RETURN expression %prec SHORTEST
		{ $$ = NODE((AST_RETURN), $2); check_returned_line(parser, @1, @2); }
	| T_DELETE expression %prec SHORTEST	{ $$ = NODE((AST_DELETE), $2); }
	;

caught: %empty { $$ = NULL; } | '(' variable ')' { $$ = $2; };

/* In `v+= k` the sign and the = are one token. */
loop_value
	: sorted_name '='
	| variable T_UPDATE
		{
			$$ = $1;
			$$->number = $2 == ARITHMETIC_ADD ? 1 : -1;
			if ($2 != ARITHMETIC_ADD && $2 != ARITHMETIC_SUBTRACT)
				parser_fail(parser, @2, NULL, "expected '=' or 'in'");
		}
	;

loop_array
	: indexable
	| variable '[' keys ']'		{ $$ = add_children(parser, NODE((AST_INDEX), $1), $3); }
	;

loop_order
	: %empty			{ $$ = NULL; }
	| direction			{ $$ = NUMBER($1); }
	| T_OPERATOR direction		{ $$ = NODE((AST_NUMBER, .number = $2, .text = $1)); }
	;

direction: '+' { $$ = 1; } | '-' { $$ = -1; };
loop_keys: sorted_name { EMPTY($$); ADD($$, $1); } | '[' sorted_names ']' { $$ = $2; };
loop_limit: %empty { $$ = NULL; } | T_LIMIT expression { $$ = $2; };

sorted_name
	: variable
	| variable direction			{ $$ = $1; $$->number = $2; }
	;

sorted_names
	: sorted_name				{ EMPTY($$); ADD($$, $1); }
	| sorted_names ',' sorted_name		{ $$ = $1; ADD($$, $3); }
	;

/* Expressions */

maybe_expression: %empty { $$ = NULL; } | expression;
arguments: %empty { EMPTY($$); } | expressions;

expressions
	: expression				{ EMPTY($$); ADD($$, $1); }
	| expressions ',' expression		{ $$ = $1; ADD($$, $3); }
	;

variable: T_NAME %prec SHORTEST { $$ = NODE((AST_NAME, .text = $1)); };

keys: key { EMPTY($$); ADD($$, $1); } | keys ',' key { $$ = $1; ADD($$, $3); };
key: expression | '*' { $$ = NODE((AST_ANY)); };

call: T_OPERATOR '(' arguments ')' { $$ = add_children(parser, NODE((AST_CALL, .text = $1)), $3); };
indexable: variable | call;

string
	: T_STRING				{ $$ = NODE((AST_STRING, .text = $1)); }
	| T_STRING_ARGUMENT			{ $$ = NODE((AST_STRING_ARGUMENT, .number = $1)); }
	;

strings: string | strings string { $$ = join_strings(parser, @$, $1, $2); };
pattern: strings %prec SHORTEST;
signed_literal: literal | '-' T_NUMBER { $$ = NUMBER(-(uint64_t)$2); };

literal
	: T_NUMBER				{ $$ = NUMBER($1); }
	| strings %prec SHORTEST
	| T_NUMBER_ARGUMENT			{ $$ = NODE((AST_NUMBER_ARGUMENT, .number = $1)); }
	;

expression
	: literal
	| variable
	| T_CONTEXT				{ $$ = NODE((AST_CONTEXT, .text = $1)); }
	| '(' expression ')'			{ $$ = $2; }
	| T_NAME '(' arguments ')'		{ $$ = add_children(parser, NODE((AST_CALL, .text = $1)), $3); }
	| call
	| expression '[' keys ']'		{ $$ = add_children(parser, NODE((AST_INDEX), $1), $3); }
	| expression T_DOLLARS			{ $$ = NODE((AST_PRETTY, .number = $2), $1); }
	| expression T_ARROW T_DOLLARS		{ $$ = NODE((AST_PRETTY, .number = $3), $1); }
	| expression T_ARROW T_NAME		{ $$ = NODE((AST_MEMBER, .text = $3), $1); }
	| expression T_STEP			{ $$ = NODE((AST_POST_STEP, .number = $2), $1); }
	| T_STEP expression %prec UNARY		{ $$ = NODE((AST_UPDATE), $2, NUMBER($1)); }
	| T_LEADING_STEP expression %prec UNARY	{ $$ = NODE((AST_UPDATE), $2, NUMBER($1)); }
	| '+' expression %prec UNARY		{ $$ = BINARY(ADD, NUMBER(0), $2); }
	| '-' expression %prec UNARY		{ $$ = BINARY(SUBTRACT, NUMBER(0), $2); }
	| '~' expression %prec UNARY		{ $$ = BINARY(XOR, NUMBER(-1), $2); }
	| '!' expression %prec UNARY		{ $$ = BINARY(EQUAL, NUMBER(0), $2); }
	| '&' expression %prec UNARY		{ $$ = NODE((AST_ADDRESS), $2); }
	| expression '*' expression		{ $$ = BINARY(MULTIPLY, $1, $3); }
	| expression '/' expression		{ $$ = BINARY(DIVIDE, $1, $3); }
	| expression '%' expression		{ $$ = BINARY(MODULO, $1, $3); }
	| expression '+' expression		{ $$ = BINARY(ADD, $1, $3); }
	| expression '-' expression		{ $$ = BINARY(SUBTRACT, $1, $3); }
	| expression '.' expression		{ $$ = NODE((AST_JOIN), $1, $3); }
	| expression T_SHIFT_LEFT expression	{ $$ = BINARY(SHIFT_LEFT, $1, $3); }
	| expression T_SHIFT_RIGHT expression	{ $$ = BINARY(SHIFT_RIGHT, $1, $3); }
	| expression T_SHIFT_UNSIGNED expression	{ $$ = shift_unsigned(parser, @$, $1, $3); }
	| expression '<' expression		{ $$ = BINARY(LESS, $1, $3); }
	| expression '>' expression		{ $$ = BINARY(GREATER, $1, $3); }
	| expression T_LESS_OR_EQUAL expression	{ $$ = BINARY(LESS_OR_EQUAL, $1, $3); }
	| expression T_GREATER_OR_EQUAL expression	{ $$ = BINARY(GREATER_OR_EQUAL, $1, $3); }
	| expression T_EQUAL expression		{ $$ = BINARY(EQUAL, $1, $3); }
	| expression T_UNEQUAL expression	{ $$ = BINARY(UNEQUAL, $1, $3); }
	| expression T_MATCH pattern		{ $$ = NODE((AST_MATCH), $1, $3); }
	| expression T_MISMATCH pattern		{ $$ = BINARY(EQUAL, NUMBER(0), NODE((AST_MATCH), $1, $3)); }
	| expression T_IN indexable		{ $$ = NODE((AST_IN), $3, $1); }
	| '[' keys ']' T_IN indexable		{ $$ = add_children(parser, NODE((AST_IN), $5), $2); }
	| expression '&' expression		{ $$ = BINARY(AND, $1, $3); }
	| expression '^' expression		{ $$ = BINARY(XOR, $1, $3); }
	| expression '|' expression		{ $$ = BINARY(OR, $1, $3); }
	| expression T_AND expression		{ $$ = NODE((AST_AND), $1, $3); }
	| expression T_OR expression		{ $$ = NODE((AST_OR), $1, $3); }
	| expression '?' expression ':' expression	{ $$ = NODE((AST_CONDITIONAL), $1, $3, $5); }
	| expression '=' expression		{ $$ = NODE((AST_ASSIGN), $1, $3); }
	| expression T_UPDATE expression	{ $$ = NODE((AST_UPDATE, .operation = (enum arithmetic)$2), $1, $3); }
	| expression T_APPEND expression	{ $$ = NODE((AST_APPEND), $1, $3); }
	| expression T_ACCUMULATE expression	{ $$ = NODE((AST_ACCUMULATE), $1, $3); }
	;

%%

static bool is_expected(const yysymbol_kind_t *expected, int count, yysymbol_kind_t symbol)
{
	for (int i = 0; i < count; i++)
		if (expected[i] == symbol)
			return true;
	return false;
}

/* Lists what could come next, but sums up the dozens of ways to begin or go on with a value. */
static int yyreport_syntax_error(const yypcontext_t *context, struct parser *parser)
{
	yysymbol_kind_t expected[YYNTOKENS];
	int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);
	bool takes_value = is_expected(expected, count, YYSYMBOL_T_CONTEXT);
	bool takes_operator = is_expected(expected, count, YYSYMBOL_T_ARROW);
	bool takes_statement = is_expected(expected, count, YYSYMBOL_T_WHILE);
	name_list wanted = { 0 };

	if (takes_value)
		ADD(wanted, takes_statement ? "a statement" : "a value");
	else if (takes_operator)
		ADD(wanted, "an operator");
	for (int i = 0; i < count; i++) {
		const char *name = yysymbol_name(expected[i]);
		bool closes = name[0] == '\'' && strchr(takes_statement ? ",)]}:" : ",)]}:;", name[1]);
		bool is_rare = expected[i] == YYSYMBOL_YYEOF || expected[i] == YYSYMBOL_T_CHOICES || name[1] == ';';

		if (takes_value || takes_operator ? closes : !is_rare)
			ADD(wanted, name);
	}
	fail_to_parse(parser, wanted);
	return 0;
}

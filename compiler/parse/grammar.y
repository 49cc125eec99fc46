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

%code provides {
int scan(YYSTYPE *value, YYLTYPE *span, void *scanner);
}

%code {
#define YYMAXDEPTH (10 * MAX_NESTING)

#define YYLLOC_DEFAULT(whole, parts, count)                                                        \
	((whole) = (struct span){ parser->source,                                                  \
				  (count) ? (parts)[1].start : (parts)[0].end, (parts)[count].end, NULL })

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

static int yylex(YYSTYPE *value, YYLTYPE *span, struct parser *parser)
{
	int token = parser->has_failed ? YYerror : scan(value, span, parser->scanner);

	token_passed(parser, token);
	return token;
}

/* With custom syntax errors, only a full stack comes here. */
static void yyerror(const YYLTYPE *span, struct parser *parser, const char *message)
{
	(void)message;
	parser_fail(parser, *span, "split it up with variables or functions",
		    "this is nested more than %d deep", MAX_NESTING);
}
}

%initial-action { @$ = (struct span){ .source = parser->source }; }

%token YYEOF 0 "the end of the script"
%token <const char *> T_NAME "a name" T_STRING "a string" T_CONTEXT "a $variable"
%token <const char *> T_OPERATOR "an @operator"
%token <int64_t> T_NUMBER "a number" T_NUMBER_ARGUMENT "$1" T_STRING_ARGUMENT "@1"
%token <int64_t> T_STEP "'++'" T_LEADING_STEP "'--'"
%token <enum arithmetic> T_UPDATE "'+='"
%token T_PROBE "'probe'" T_GLOBAL "'global'" T_FUNCTION "'function'" T_PRIVATE "'private'"
%token T_IF "'if'" T_ELSE "'else'" T_WHILE "'while'" T_FOR "'for'" T_FOREACH "'foreach'"
%token T_IN "'in'" T_LIMIT "'limit'" T_BREAK "'break'" T_CONTINUE "'continue'" T_NEXT "'next'"
%token T_RETURN "'return'" T_DELETE "'delete'"
%token T_PIPELINE "'pipeline'" T_PROFILE "'profile'" T_BY "'by'" T_FIELD "'field'"
%token T_IDENTITY "'identity'" T_FLIGHTS "'flights'" T_START "'start'" T_STAGE "'stage'"
%token T_ABORT "'abort'" T_OPTIONAL "'optional'" T_REMOTE "'remote'" T_AGAIN "'again'"
%token T_NOTE "'note'" T_UNTIL "'until'" T_LAST "'last'" T_AT "'at'"
%token T_DECLARE "'declare'" T_STRUCT "'struct'" T_ENUM "'enum'" T_TRACE "'trace'"
%token T_ARROW "'->'" T_AND "'&&'" T_OR "'||'" T_EQUAL "'=='" T_UNEQUAL "'!='" T_APPEND "'.='"
%token T_LESS_OR_EQUAL "'<='" T_GREATER_OR_EQUAL "'>='" T_SHIFT_LEFT "'<<'" T_SHIFT_RIGHT "'>>'"

%type <struct ast_node *> block statement simple_statement expression maybe_expression
%type <struct ast_node *> literal variable annotation mark_time maybe_block filter
%type <struct ast_node *> sorted_name loop_value loop_limit global_size
%type <ast_list> statements expressions arguments loop_keys sorted_names
%type <const char *> strings
%type <struct ast_name *> name annotated_name
%type <ast_name_list> names annotated_names parameters grouping
%type <struct ast_component *> component
%type <struct ast_point *> point components
%type <ast_point_list> points
%type <struct ast_mark *> mark mark_head
%type <unsigned int> modifiers maybe_last
%type <bool> maybe_optional maybe_wraps
%type <struct ast_type *> type
%type <struct ast_member *> member
%type <ast_member_list> members member_list signature

/* Semicolons are optional, so a statement takes as much as it can. */
%precedence SHORTEST
%precedence T_ELSE ';'
%precedence T_NAME T_NUMBER T_STRING T_CONTEXT T_OPERATOR T_NUMBER_ARGUMENT T_STRING_ARGUMENT
%precedence T_LEADING_STEP '!' '~'
%right '=' T_UPDATE T_APPEND
%right '?' ':'
%left T_OR
%left T_AND
%left '|'
%left '^'
%left '&'
%precedence T_IN
%left T_EQUAL T_UNEQUAL '<' '>' T_LESS_OR_EQUAL T_GREATER_OR_EQUAL
%left T_SHIFT_LEFT T_SHIFT_RIGHT
%left '.'
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY
%precedence T_STEP T_ARROW '[' '('

%%

file
	: %empty
	| file item		{ parser->is_private = false; }
	| file ';'
	;

item
	: definition
	| T_PRIVATE { parser->is_private = true; } definition
	| T_PROBE points block
		{
			struct ast_item *probe = add_item(parser, ITEM_PROBE, MAKE(ast_name, .span = @2));

			probe->probe.points = $2;
			probe->probe.body = $3;
		}
	| T_PROBE points '=' points maybe_block		{ add_alias(parser, $2, $4, $5); }
	| T_PIPELINE name '(' names ')'
		{
			parser->pipeline = add_item(parser, ITEM_PIPELINE, $2);
			PIPELINE.keys = $4;
		}
	  '{' pipeline_parts '}'
	| T_PROFILE name maybe_optional grouping filter
		{
			struct ast_item *profile = add_item(parser, ITEM_PROFILE, $2);

			profile->profile.is_optional = $3;
			profile->profile.by = $4;
			profile->profile.filter = $5;
		}
	| T_DECLARE component { parser->module = declared_module(parser, $2); } '{' declarations '}'
	;

definition
	: T_GLOBAL globals
	| T_FUNCTION annotated_name '(' parameters ')' block
		{
			struct ast_item *function = add_item(parser, ITEM_FUNCTION, $2);

			function->function.parameters = $4;
			function->function.body = $6;
		}
	;

globals: global | globals ',' global;

global
	: name maybe_wraps global_size
		{
			struct ast_item *global = add_item(parser, ITEM_GLOBAL, $1);

			global->global.wraps = $2;
			global->global.size = $3;
		}
	| name '=' literal	{ add_item(parser, ITEM_GLOBAL, $1)->global.initial = $3; }
	| name '=' '-' T_NUMBER
		{ add_item(parser, ITEM_GLOBAL, $1)->global.initial = NUMBER(-(uint64_t)$4); }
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

points
	: point				{ EMPTY($$); ADD($$, $1); }
	| points ',' point		{ $$ = $1; ADD($$, $3); }
	;

point
	: components
	| components '?'		{ $$ = $1; $$->is_optional = true; }
	| components '!'		{ $$ = $1; $$->is_sufficient = true; }
	;

components
	: component			{ $$ = MAKE(ast_point, .span = @1); ADD($$->components, $1); }
	| components '.' component	{ $$ = $1; $$->span = @$; ADD($$->components, $3); }
	;

component
	: T_NAME			{ $$ = MAKE(ast_component, @$, .name = $1); }
	| T_NAME '(' literal ')'	{ $$ = MAKE(ast_component, @$, $1, $3); }
	;

/* Pipelines */

pipeline_parts: %empty | pipeline_parts pipeline_part;

pipeline_part
	: ';'
	| T_FIELD annotated_names	{ EACH(field, $2) ADD(PIPELINE.fields, field); }
	| T_IDENTITY names		{ EACH(field, $2) ADD(PIPELINE.identity, field); }
	| T_FLIGHTS T_STRING ',' T_STRING	{ PIPELINE.flights_word = $2; PIPELINE.rate_word = $4; }
	| mark				{ ADD(PIPELINE.marks, $1); }
	;

mark: mark_head points mark_time maybe_block { $$ = $1; $$->points = $2; $$->at = $3; $$->body = $4; };

mark_head
	: T_START			{ $$ = MAKE(ast_mark, @$, .flags = MARK_START); }
	| T_ABORT			{ $$ = MAKE(ast_mark, @$, .flags = MARK_ABORT); }
	| T_NOTE			{ $$ = MAKE(ast_mark, @$, .flags = MARK_NOTE); }
	| T_STAGE name T_UNTIL maybe_last		{ $$ = MAKE(ast_mark, @$, .flags = $4, $2); }
	| modifiers T_STAGE name T_UNTIL maybe_last	{ $$ = MAKE(ast_mark, @$, .flags = $1 | $5, $3); }
	;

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

/* Declarations of the kernel's types */

declarations: %empty | declarations declaration;

declaration
	: ';'
	| T_STRUCT name '{' members '}'	{ add_item(parser, ITEM_STRUCT, $2)->declared.members = $4; }
	| T_ENUM '{' names '}'		{ EACH(name, $3) add_item(parser, ITEM_ENUMERATOR, name); }
	| T_FUNCTION name signature
		{ add_item(parser, ITEM_KERNEL_FUNCTION, $2)->declared.members = $3; }
	| T_TRACE name signature	{ add_item(parser, ITEM_TRACEPOINT, $2)->declared.members = $3; }
	;

signature: '(' ')' { EMPTY($$); } | '(' member_list ')' { $$ = $2; };

member_list
	: member			{ EMPTY($$); ADD($$, $1); }
	| member_list ',' member	{ $$ = $1; ADD($$, $3); }
	;

members: %empty { EMPTY($$); } | member_list | member_list ',';

member
	: type name			{ $$ = MAKE(ast_member, $2, $1); }
	| type name '[' T_NUMBER ']'	{ $$ = MAKE(ast_member, $2, $1); $1->is_array = true; $1->count = $4; }
	;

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
	| T_FOREACH '(' loop_keys T_IN sorted_name loop_limit ')' statement
		{ $$ = add_children(parser, NODE((AST_FOREACH), $5, NULL, $6, $8), $3); }
	| T_FOREACH '(' loop_value loop_keys T_IN sorted_name loop_limit ')' statement
		{ $$ = add_children(parser, NODE((AST_FOREACH), $6, $3, $7, $9), $4); }
	;

simple_statement
	: block
	| expression %prec SHORTEST
	| T_BREAK				{ $$ = NODE((AST_BREAK)); }
	| T_CONTINUE				{ $$ = NODE((AST_CONTINUE)); }
	| T_NEXT				{ $$ = NODE((AST_NEXT)); }
	| T_RETURN %prec SHORTEST		{ $$ = NODE((AST_RETURN), NULL); }
	| T_RETURN expression %prec SHORTEST	{ $$ = NODE((AST_RETURN), $2); }
	| T_DELETE expression %prec SHORTEST	{ $$ = NODE((AST_DELETE), $2); }
	;

loop_value: variable '=';
loop_keys: sorted_name { EMPTY($$); ADD($$, $1); } | '[' sorted_names ']' { $$ = $2; };
loop_limit: %empty { $$ = NULL; } | T_LIMIT expression { $$ = $2; };

sorted_name
	: variable
	| variable '+'				{ $$ = $1; $$->number = 1; }
	| variable '-'				{ $$ = $1; $$->number = -1; }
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

strings
	: T_STRING
	| strings T_STRING			{ $$ = join_strings(parser, @$, $1, $2); }
	;

literal
	: T_NUMBER				{ $$ = NUMBER($1); }
	| strings %prec SHORTEST		{ $$ = NODE((AST_STRING, .text = $1)); }
	| T_NUMBER_ARGUMENT			{ $$ = NODE((AST_NUMBER_ARGUMENT, .number = $1)); }
	| T_STRING_ARGUMENT			{ $$ = NODE((AST_STRING_ARGUMENT, .number = $1)); }
	;

expression
	: literal
	| variable
	| T_CONTEXT				{ $$ = NODE((AST_CONTEXT, .text = $1)); }
	| '(' expression ')'			{ $$ = $2; }
	| T_NAME '(' arguments ')'		{ $$ = add_children(parser, NODE((AST_CALL, .text = $1)), $3); }
	| T_OPERATOR '(' arguments ')'		{ $$ = add_children(parser, NODE((AST_CALL, .text = $1)), $3); }
	| expression '[' expressions ']'	{ $$ = add_children(parser, NODE((AST_INDEX), $1), $3); }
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
	| expression '<' expression		{ $$ = BINARY(LESS, $1, $3); }
	| expression '>' expression		{ $$ = BINARY(GREATER, $1, $3); }
	| expression T_LESS_OR_EQUAL expression	{ $$ = BINARY(LESS_OR_EQUAL, $1, $3); }
	| expression T_GREATER_OR_EQUAL expression	{ $$ = BINARY(GREATER_OR_EQUAL, $1, $3); }
	| expression T_EQUAL expression		{ $$ = BINARY(EQUAL, $1, $3); }
	| expression T_UNEQUAL expression	{ $$ = BINARY(UNEQUAL, $1, $3); }
	| expression T_IN variable		{ $$ = NODE((AST_IN), $3, $1); }
	| '[' expressions ']' T_IN variable	{ $$ = add_children(parser, NODE((AST_IN), $5), $2); }
	| expression '&' expression		{ $$ = BINARY(AND, $1, $3); }
	| expression '^' expression		{ $$ = BINARY(XOR, $1, $3); }
	| expression '|' expression		{ $$ = BINARY(OR, $1, $3); }
	| expression T_AND expression		{ $$ = NODE((AST_AND), $1, $3); }
	| expression T_OR expression		{ $$ = NODE((AST_OR), $1, $3); }
	| expression '?' expression ':' expression	{ $$ = NODE((AST_CONDITIONAL), $1, $3, $5); }
	| expression '=' expression		{ $$ = NODE((AST_ASSIGN), $1, $3); }
	| expression T_UPDATE expression	{ $$ = NODE((AST_UPDATE, .operation = $2), $1, $3); }
	| expression T_APPEND expression	{ $$ = NODE((AST_APPEND), $1, $3); }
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
	name_list wanted = { 0 };

	if (takes_value)
		ADD(wanted, is_expected(expected, count, YYSYMBOL_T_WHILE) ? "a statement" : "a value");
	else if (takes_operator)
		ADD(wanted, "an operator");
	for (int i = 0; i < count; i++) {
		const char *name = yysymbol_name(expected[i]);
		bool closes = name[0] == '\'' && strchr(",)]}:", name[1]);

		if (takes_value || takes_operator ? closes : expected[i] != YYSYMBOL_YYEOF && name[1] != ';')
			ADD(wanted, name);
	}
	fail_to_parse(parser, *yypcontext_location(context), wanted);
	return 0;
}

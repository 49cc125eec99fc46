%option reentrant bison-bridge bison-locations extra-type="struct parser *"
%option noyywrap nounput noinput nodefault never-interactive 8bit warn

%top{
#include "compiler/parse/grammar.h"

#define YY_DECL int scan(YYSTYPE *yylval_param, YYLTYPE *yylloc_param, void *yyscanner)
}

%{
#define YY_USER_ACTION                                                                             \
	*yylloc = (struct span){ yyextra->source, yyextra->offset, yyextra->offset + yyleng, NULL };     \
	yyextra->offset += yyleng;

/* Tokens of one type share their place in the value, so one name serves for each type. */
#define TEXT(skipped) (yylval->T_NAME = arena_strdup(yyextra->arena, yytext + (skipped)))
#define UPDATE(name) return yylval->T_UPDATE = ARITHMETIC_##name, T_UPDATE
#define REFUSE(what, help) return parser_fail(yyextra, *yylloc, help, "%s", what), YYerror
%}

WORD	[A-Za-z_][A-Za-z0-9_]*
NBSP	\xc2\xa0

%%

([ \t\r\f\v]|{NBSP})+		;
\n				yyextra->at_line_start = true;
("#"|"//").*			;
"/*"([^*]|"*"+[^*/])*"*"+"/"	;
"/*"				REFUSE("this comment never ends", "close it with */");

{WORD}				return token_for_word(yyextra, *yylloc, TEXT(0));
"$"{WORD}			return TEXT(1), T_CONTEXT;
"@"{WORD}			return TEXT(0), T_OPERATOR;
"$#"				return yylval->T_NUMBER = 0, T_NUMBER_ARGUMENT;
[$@][1-9][0-9]{0,2}		{
					yylval->T_NUMBER = strtol(yytext + 1, NULL, 10);
					return yytext[0] == '$' ? T_NUMBER_ARGUMENT : T_STRING_ARGUMENT;
				}
[0-9][A-Za-z0-9_]*("."[0-9]+)?	return token_for_number(yyextra, *yylloc, yytext, &yylval->T_NUMBER);
\"([^"\\\n]|\\.)*\"		return token_for_string(yyextra, *yylloc, &yylval->T_NAME);
\"				REFUSE("this string never ends", "close it with \" on the same line");

	/* Semicolons are optional, so a step that begins a line belongs to what follows it. */
"++"|"--"			{
					yylval->T_NUMBER = yytext[0] == '+' ? 1 : -1;
					return yyextra->at_line_start ? T_LEADING_STEP : T_STEP;
				}
"->"				return T_ARROW;
"&&"				return T_AND;
"||"				return T_OR;
"=="				return T_EQUAL;
"!="				return T_UNEQUAL;
"<="				return T_LESS_OR_EQUAL;
">="				return T_GREATER_OR_EQUAL;
"<<"				return T_SHIFT_LEFT;
">>"				return T_SHIFT_RIGHT;
".="				return T_APPEND;
"+="				UPDATE(ADD);
"-="				UPDATE(SUBTRACT);
"*="				UPDATE(MULTIPLY);
"/="				UPDATE(DIVIDE);
"%="				UPDATE(MODULO);
"&="				UPDATE(AND);
"|="				UPDATE(OR);
"^="				UPDATE(XOR);
"<<="				UPDATE(SHIFT_LEFT);
">>="				UPDATE(SHIFT_RIGHT);
"<<<"				REFUSE("ntap has no statistics operator '<<<'", "count with ++ and +=, or time with a pipeline");
"%{"				REFUSE("embedded C cannot run under BPF", "read kernel data with $variables and @cast");
[-+*/%&|^~!<>=?:.,;(){}\[\]]	return yytext[0];

[\xc0-\xff][\x80-\xbf]{0,3}|.	return token_for_stray(yyextra, *yylloc, yytext);

<<EOF>>				{
					/* The caret goes after the last token, not on a line of its own. */
					*yylloc = (struct span){ yyextra->source, yyextra->last_end, yyextra->last_end, NULL };
					return YYEOF;
				}

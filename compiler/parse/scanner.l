%option reentrant extra-type="struct scan *"
%option noyywrap nounput noinput nodefault never-interactive 8bit full ecs warn

%top{
#include "compiler/parse/grammar.h"

#define YY_DECL int scan_token(void *yyscanner)
}

%{
#define TOKEN yyextra->token
#define YY_USER_ACTION TOKEN.span.start = yyextra->offset; TOKEN.span.end = yyextra->offset += yyleng;

#define WORD(skipped, kind) return scan_word(yyextra, yytext + (skipped), yyleng - (skipped), kind)
#define VALUE(value, kind) return TOKEN.number = (value), (kind)
#define UPDATE(name) VALUE(ARITHMETIC_##name, T_UPDATE)
#define REFUSE(...) return scan_flaw(yyextra, (struct flaw){ .cause = __VA_ARGS__ })
%}

WORD		[A-Za-z_]([A-Za-z0-9_$]*[A-Za-z0-9_])?
NBSP		\xc2\xa0
CURLY		\xe2\x80[\x98\x99\x9c\x9d\x9e]
IN_COMMENT	([^*]|"*"+[^*/])*"*"*
IN_C		([^%]|"%"+[^%}])*"%"*

%%

([ \t\r\f\v]|{NBSP})+		|
("#"|"//").*			|
"/*"{IN_COMMENT}"*/"		TOKEN.follows_space = true;
\n				{
					TOKEN.follows_space = TOKEN.begins_line = true;
					yyextra->line_start = yyextra->offset;
				}
"/*"{IN_COMMENT}		{
					TOKEN.span.end = TOKEN.span.start + 2;
					REFUSE("this comment never ends", "close it with */");
				}

{WORD}				WORD(0, T_NAME);
"$""$"?{WORD}			WORD(1, T_CONTEXT);
"$"+				VALUE(yyleng, T_DOLLARS);
"@"{WORD}			WORD(0, T_OPERATOR);
"$"("#"|[1-9][0-9]{0,2})	VALUE(strtol(yytext + 1, NULL, 10), T_NUMBER_ARGUMENT);
"@"("#"|[1-9][0-9]{0,2})	VALUE(strtol(yytext + 1, NULL, 10), T_STRING_ARGUMENT);
[$@]("0"|[0-9]{4})[0-9]*	REFUSE("arguments are numbered from 1 to 999");
[0-9][A-Za-z0-9_]*("."[0-9]+)?	return scan_number(yyextra, yytext);
\"([^"\\\n]|\\.)*\"		return scan_string(yyextra);
\"([^"\\\n]|\\.)*		REFUSE("this string never ends", "close it with \" on the same line", true);

	/* Semicolons are optional, so words.c gives a step that begins a line to what follows it. */
"++"				VALUE(1, T_STEP);
"--"				VALUE(-1, T_STEP);
"->"				return T_ARROW;
"&&"				return T_AND;
"||"				return T_OR;
"=="				return T_EQUAL;
"!="				return T_UNEQUAL;
"<="				return T_LESS_OR_EQUAL;
">="				return T_GREATER_OR_EQUAL;
"=~"				return T_MATCH;
"!~"				return T_MISMATCH;
"<<"				return T_SHIFT_LEFT;
">>"				return T_SHIFT_RIGHT;
">>>"				return T_SHIFT_UNSIGNED;
"<<<"				return T_ACCUMULATE;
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
[-+*/%&|^~!<>=?:.,;(){}\[\]]	return yytext[0];

	/* The bracket stays a token, since this may yet be a remainder: see settle_remainders(). */
"%"/"("				return T_PP_OPEN;
"%?"				return T_PP_THEN;
"%:"				return T_PP_ELSE;
"%)"				return T_PP_CLOSE;
"%{"{IN_C}"%}"?			{
					TOKEN.span.end = TOKEN.span.start + 2;
					REFUSE("embedded C cannot run under BPF", "read kernel data with $variables and @cast",
					       .is_embedded_c = true);
				}

	/* Text in the wrong quotes is one mistake, whatever it holds. */
'[^'\n]*'			|
{CURLY}[^\n"\xe2]*({CURLY}|\")	|
[\xc0-\xff][\x80-\xbf]{0,3}|.	return scan_stray(yyextra, yytext);

<<EOF>>				return YYEOF;

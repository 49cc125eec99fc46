/* The tokens that are yet to be read: the file's, under a stack of those inserted before them. */
#include "compiler/parse/grammar.h"

enum {
	MAX_INSERTED_TOKENS = 250000
};

struct token read_token(struct parser *parser)
{
	struct frame *frame = parser->frame;

	if (parser->has_stopped)
		return parser->whole_file.end[0];
	while (frame->next == frame->end && frame->outer) {
		parser->frame = frame->outer;
		frame->outer = parser->spare_frames;
		parser->spare_frames = frame;
		frame = parser->frame;
	}
	/* The file's frame ends at its YYEOF, which can so be read again and again. */
	return frame->next == frame->end ? *frame->end : *frame->next++;
}

static void push_frame(struct parser *parser, const struct token *tokens, size_t count)
{
	struct frame *frame = parser->spare_frames ?: arena_alloc(parser->arena, sizeof(*frame));

	parser->spare_frames = frame->outer;
	*frame = (struct frame){ tokens, tokens + count, parser->frame };
	parser->frame = frame;
}

void unread_token(struct parser *parser, struct token token)
{
	push_frame(parser, arena_copy(parser->arena, &token, sizeof(token)), 1);
}

void insert_tokens(struct parser *parser, token_list tokens, struct token replaced)
{
	if (!tokens.count)
		return;
	tokens.items[0].follows_space = replaced.follows_space;
	tokens.items[0].begins_line = replaced.begins_line;
	push_frame(parser, tokens.items, tokens.count);
}

bool count_inserted(struct parser *parser, size_t count, struct span use)
{
	parser->inserted_tokens += count;
	if (parser->inserted_tokens <= MAX_INSERTED_TOKENS)
		return true;
	while (use.trail)
		use = use.trail->use;
	parser_stop(parser, use, "write the repeated part as a function",
		    "macros and arguments expand to more than %d tokens", MAX_INSERTED_TOKENS);
	return false;
}

/*
 * prefix.c
 *		Rules for left, substring and substr from the start of a string.
 *
 *		left(s, 2) = 'ab'	s starts with 'ab'
 *		left(s, 3) = 'ab'	s = 'ab', since nothing was cut off
 *
 * Cutting strings short keeps their order byte by byte, which is the order of
 * every set of text.  It would not under most collations: in Czech, 'chata'
 * comes after 'd'.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "common/compat.h"
#include "preimage/order.h"
#include "preimage/rules/rules.h"

/* Returns false for a bound that is not validly encoded, as an outer prefix rule may give. */
static bool
solve_prefix(PreimageCut *cut, int length)
{
	const text *value;
	int characters;

	if (!preimage_has_value(*cut))
		return true;
	value = DatumGetTextPP(cut->value);
	if (!pg_verifymbstr(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value), true))
		return false;

	characters = pg_mbstrlen_with_len(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
	if (characters > length || (characters == length && cut->side == PREIMAGE_AFTER))
		*cut = order_after_prefix(
			DatumGetTextPP(DirectFunctionCall2(text_left, cut->value, Int32GetDatum(length))));
	return true;
}

static PreimageAnswer
prefix_preimage(PreimageRequest *request, int64 length)
{
	if (length <= 0)
		return PREIMAGE_DECLINED;
	request->order = PREIMAGE_NEVER_DECREASES;
	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageCut from = request->outputs[i].from;
		PreimageCut to = request->outputs[i].to;

		if (!solve_prefix(&from, (int) length) || !solve_prefix(&to, (int) length))
			return PREIMAGE_DECLINED;
		request->add(request, from, to);
	}
	return PREIMAGE_EXACT;
}

static Datum
left_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();

	PG_RETURN_PREIMAGE(prefix_preimage(request, DatumGetInt32(request->args[1])));
}

/* Positions before the first count towards the length: FROM 0 FOR 3 takes two characters. */
static Datum
substring_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	int64 start = DatumGetInt32(request->args[1]);

	if (start > 1)
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	PG_RETURN_PREIMAGE(prefix_preimage(request, start - 1 + DatumGetInt32(request->args[2])));
}

static int
left_flags(List *args, int argument)
{
	const Const *length = constant_argument(args, 1);

	return length != NULL && DatumGetInt32(length->constvalue) <= 0 ? RULE_NO_HULL : 0;
}

static int
substring_flags(List *args, int argument)
{
	const Const *start = constant_argument(args, 1);

	return start != NULL && DatumGetInt32(start->constvalue) > 1 ? RULE_NO_HULL : 0;
}

const PreimageRule prefix_rules[] = {
	RULE(F_LEFT, left_rule, 0, RULE_RISES, .call_flags = left_flags),
	RULE(F_SUBSTRING_TEXT_INT4_INT4, substring_rule, 0, RULE_RISES, .call_flags = substring_flags),
	RULE(F_SUBSTR_TEXT_INT4_INT4, substring_rule, 0, RULE_RISES, .call_flags = substring_flags),
	{0},
};

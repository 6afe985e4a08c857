/*
 * pattern.c
 *		What LIKE, ILIKE and ^@ say about the start of a string.
 *
 *		LIKE 'ab%'		starts with 'ab'
 *		LIKE 'ab_d%'	starts with 'ab', and the test stays
 *
 * In UTF8 the server computes s ILIKE p as lower(s) LIKE lower(p).  parse.c
 * adds the first of those calls to the chain, and this file makes the second.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "preimage/comparison/call_chain.h"

/* Takes the characters before the first wildcard, and returns the rest of the pattern. */
static const char *
read_fixed_start(const char *pattern, StringInfo start)
{
	for (; *pattern != '\0' && *pattern != '%' && *pattern != '_'; pattern++)
	{
		if (*pattern == '\\' && pattern[1] == '\0')
			break;
		if (*pattern == '\\')
			pattern++;
		appendStringInfoChar(start, *pattern);
	}
	return pattern;
}

static bool
asks_for_more(const char *rest)
{
	return rest[strspn(rest, "%")] != '\0';
}

IntervalSet *
pattern_set(const CallChain *chain, Datum pattern, bool *exact)
{
	const char *rest = "%";
	StringInfoData fixed;
	text *start;

	if (chain->matcher == F_TEXTICLIKE)
		pattern = DirectFunctionCall1Coll(lower, chain->collation, pattern);

	initStringInfo(&fixed);
	if (chain->matcher == F_STARTS_WITH)
		appendStringInfoString(&fixed, TextDatumGetCString(pattern));
	else
		rest = read_fixed_start(TextDatumGetCString(pattern), &fixed);
	start = cstring_to_text(fixed.data);

	*exact &= !asks_for_more(rest);
	return set_between(chain->order, preimage_before(PointerGetDatum(start)),
					   *rest == '\0' ? preimage_after(PointerGetDatum(start))
									 : order_after_prefix(start));
}

bool
pattern_starts_freely(const CallChain *chain)
{
	const Const *pattern = (const Const *) chain->comparand;
	char first;

	if (!IsA(pattern, Const) || pattern->constisnull)
		return false;
	first = TextDatumGetCString(pattern->constvalue)[0];
	return first == '\0' || (chain->matcher != F_STARTS_WITH && (first == '%' || first == '_'));
}

bool
pattern_goes_on(const CallChain *chain)
{
	const Const *pattern = (const Const *) chain->comparand;
	StringInfoData fixed;

	if (!IsA(pattern, Const) || pattern->constisnull || chain->matcher == F_STARTS_WITH)
		return false;
	initStringInfo(&fixed);
	return asks_for_more(read_fixed_start(TextDatumGetCString(pattern->constvalue), &fixed));
}

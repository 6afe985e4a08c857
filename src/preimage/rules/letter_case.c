/*
 * letter_case.c
 *		Rules for lower and upper.
 *
 *		lower(s) = 'ann'	s is 'ann', 'Ann' or 'ANN', or starts with 'aN', 'anN',
 *							'AnN' or 'ANn'; and the test stays
 *
 * A word of n letters has 2^n spellings.  The three that people write are
 * followed to the end, and each departure from them ends in one prefix.  So the
 * number of ranges is linear, and in most data all but those three are empty.
 *
 * Only ASCII letters are followed.  Some others become ASCII ones, depending on
 * the locale, so wherever one could stand the answer takes in all of them.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"

#include "common/compat.h"
#include "common/expr_build.h"
#include "preimage/order.h"
#include "preimage/rules/rules.h"

/* Once a value has this many ranges, or its share of the second number, the rest is a prefix. */
#define RANGES_PER_VALUE 32
#define RANGES_PER_LIST 128

/* U+00C0, which comes before every character that a change of case turns into ASCII or drops. */
#define FIRST_ACCENTED "\xC3\x80"

/* The start of an input, in one of the three usual styles. */
typedef struct Spelling
{
	const char *start;
	int capitals;
} Spelling;

#define USUAL_SPELLINGS 3

typedef struct Speller
{
	PreimageRequest *request;
	int ranges;
	int letters;
	int count;
	Spelling spellings[USUAL_SPELLINGS];
} Speller;

/* Adds the strings from start + from up to the last that has this start. */
static void
add_continuations(Speller *speller, const char *start, const char *from)
{
	speller->request->add(speller->request,
						  preimage_before(CStringGetTextDatum(psprintf("%s%s", start, from))),
						  order_after_prefix(cstring_to_text(start)));
	speller->ranges++;
}

static void
add_accented(Speller *speller)
{
	for (int i = 0; i < speller->count; i++)
		add_continuations(speller, speller->spellings[i].start, FIRST_ACCENTED);
}

static void
follow_letter(Speller *speller, char letter)
{
	Speller before = *speller;

	speller->count = 0;
	speller->letters++;
	for (const Spelling *old = before.spellings; old < before.spellings + before.count; old++)
	{
		const char *small = psprintf("%s%c", old->start, letter);
		const char *capital = psprintf("%s%c", old->start, pg_ascii_toupper(letter));

		if (old->capitals <= 1)
			speller->spellings[speller->count++] = (Spelling){small, old->capitals};
		else
			add_continuations(speller, small, "");
		if (old->capitals == before.letters)
			speller->spellings[speller->count++] = (Spelling){capital, old->capitals + 1};
		else
			add_continuations(speller, capital, "");
	}
}

static bool
is_small_letter(char c)
{
	return c >= 'a' && c <= 'z';
}

/*
 * Could the letter at this place in an output come from outside ASCII?  Lower
 * case has i from a dotted or accented I, and k from the Kelvin sign.  Upper case
 * has I from a dotless i; F and S from the long s, the sharp s and ligatures; and
 * several letters that are followed by a combining mark.
 */
static bool
may_be_accented(bool upper, const char *place, bool is_whole)
{
	char letter = (char) pg_ascii_tolower(*place);

	if (strchr(upper ? "fis" : "ik", letter) != NULL)
		return true;
	return upper && is_small_letter(letter) &&
		   (place[1] == '\0' ? !is_whole : IS_HIGHBIT_SET(place[1]));
}

/* Adds the inputs whose output is this string, or starts with it. */
static void
add_spellings(PreimageRequest *request, const char *output, bool is_whole)
{
	bool upper = request->function == F_UPPER_TEXT;
	int limit = Min(RANGES_PER_VALUE, RANGES_PER_LIST / request->noutputs);
	Speller speller = {.request = request, .count = 1, .spellings = {{"", 0}}};
	bool may_drop_dot = false;

	for (; *output != '\0' && !IS_HIGHBIT_SET(*output) && speller.ranges <= limit;)
	{
		char letter = (char) pg_ascii_tolower(*output);
		int length = 1;

		if (may_drop_dot || may_be_accented(upper, output, is_whole))
			add_accented(&speller);

		/* Turkish and Lithuanian drop a combining dot after these. */
		may_drop_dot = letter == 'i' || (upper && letter == 'j');

		if (is_small_letter(letter))
			follow_letter(&speller, letter);
		else
		{
			while (output[length] != '\0' && !IS_HIGHBIT_SET(output[length]) &&
				   !is_small_letter((char) pg_ascii_tolower(output[length])))
				length++;
			for (Spelling *each = speller.spellings; each < speller.spellings + speller.count;
				 each++)
				each->start = psprintf("%s%s", each->start, pnstrdup(output, length));
		}
		output += length;
	}

	is_whole &= *output == '\0';
	if (is_whole && may_drop_dot)
		add_accented(&speller);
	for (int i = 0; i < speller.count; i++)
	{
		Datum start = CStringGetTextDatum(speller.spellings[i].start);

		if (is_whole)
			request->add(request, preimage_before(start), preimage_after(start));
		else
			add_continuations(&speller, speller.spellings[i].start, "");
	}
}

/* The ASCII characters with which every string in the interval starts. */
static const char *
shared_start(PreimageInterval outputs)
{
	const char *from =
		preimage_has_value(outputs.from) ? TextDatumGetCString(outputs.from.value) : "";
	const char *to = preimage_has_value(outputs.to) ? TextDatumGetCString(outputs.to.value) : "";
	int length = 0;

	while (from[length] != '\0' && !IS_HIGHBIT_SET(from[length]) && from[length] == to[length])
		length++;
	if (from[length] != '\0' && !IS_HIGHBIT_SET(from[length]) && to[length] == from[length] + 1 &&
		to[length + 1] == '\0' && outputs.to.side == PREIMAGE_BEFORE)
		length++;
	return pnstrdup(from, length);
}

static Datum
case_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();

	if (!OidIsValid(request->collation) || GetDatabaseEncoding() != PG_UTF8)
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);

	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageInterval outputs = request->outputs[i];
		bool is_whole = is_one_output(request, outputs);
		const char *start =
			is_whole ? TextDatumGetCString(outputs.from.value) : shared_start(outputs);

		if (*start == '\0' ? !is_whole : IS_HIGHBIT_SET(*start))
			PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
		add_spellings(request, start, is_whole);
	}
	PG_RETURN_PREIMAGE(PREIMAGE_OUTER);
}

/* The spellings of a word lie far apart, but a number or a uuid is printed in only one. */
static int
case_flags(List *args, int argument)
{
	return IsA(under_relabel(linitial(args)), CoerceViaIO) ? 0 : RULE_NO_HULL;
}

const PreimageRule letter_case_rules[] = {
	RULE(F_LOWER_TEXT, case_rule, 0, RULE_FOLDS_CASE, .call_flags = case_flags),
	RULE(F_UPPER_TEXT, case_rule, 0, RULE_FOLDS_CASE, .call_flags = case_flags),
	{0},
};

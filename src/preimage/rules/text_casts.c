/*
 * text_casts.c
 *		Rules for casting an integer, a uuid or an enum to text.
 *
 *		id::text = '4711'		id = 4711
 *		id::text = '04711'		no row, since no integer is printed like that
 *		id::text LIKE '47%'		id is 47, or from 470 to 479, or from 4700 to 4799, ...
 *
 * Such a cast calls the type's output function, under which its rule is listed.
 * No input function is called: those accept other spellings, and raise errors.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_enum.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/syscache.h"
#include "utils/uuid.h"

#include "preimage/order.h"
#include "preimage/rules/rules.h"

#define MAX_INTEGER_DIGITS 19

#define UUID_SHAPE "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

/* A cut among strings, with its value as a C string. */
typedef struct StringCut
{
	const char *value;
	PreimageSide side;
} StringCut;

static StringCut
string_cut(PreimageCut cut)
{
	if (preimage_has_value(cut))
		return (StringCut){TextDatumGetCString(cut.value), cut.side};
	return (StringCut){cut.side == PREIMAGE_FIRST ? "" : "\xFF", PREIMAGE_BEFORE};
}

/* The same place, among what follows a minus sign. */
static StringCut
cut_after_minus(StringCut cut)
{
	if (cut.value[0] == '-')
		return (StringCut){cut.value + 1, cut.side};
	return (StringCut){(unsigned char) cut.value[0] < '-' ? "" : "\xFF", PREIMAGE_BEFORE};
}

/* The first string of so many digits that lies beyond the cut, as a number. */
static uint64
first_digits_beyond(StringCut cut, int digits)
{
	const unsigned char *next = (const unsigned char *) cut.value;
	uint64 number = 0;

	for (; digits > 0 && *next >= '0' && *next <= '9'; digits--)
		number = number * 10 + (*next++ - '0');
	if (digits == 0)
		return number + (*next != '\0' || cut.side == PREIMAGE_AFTER);

	number += *next > '9';
	while (digits-- > 0)
		number *= 10;
	return number;
}

/* Among the integers of one sign and length, the order of the text is that of the magnitude. */
static void
add_integers(PreimageRequest *request, StringCut from, StringCut to, bool negative)
{
	const ValueOrder *order = order_of_type(request->input_type);
	uint64 end_of_type = (uint64) order->max + 1 + negative;
	uint64 least = 1;

	for (int digits = 1; digits <= MAX_INTEGER_DIGITS && least < end_of_type; digits++, least *= 10)
	{
		uint64 first = first_digits_beyond(from, digits);
		uint64 end = first_digits_beyond(to, digits);

		first = Max(first, digits == 1 && !negative ? 0 : least);
		end = Min(end, end_of_type);
		if (first < end)
			request->add(request,
						 preimage_before(order_value(order, (int64) (negative ? 1 - end : first))),
						 preimage_after(order_value(order, (int64) (negative ? -first : end - 1))));
	}
}

static Datum
integer_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();

	for (int i = 0; i < request->noutputs; i++)
	{
		StringCut from = string_cut(request->outputs[i].from);
		StringCut to = string_cut(request->outputs[i].to);

		add_integers(request, from, to, false);
		add_integers(request, cut_after_minus(from), cut_after_minus(to), true);
	}
	PG_RETURN_PREIMAGE(PREIMAGE_EXACT);
}

/* A uuid's text is in the order of its bytes, so each cut among strings is one among uuids. */
static PreimageCut
uuid_cut(PreimageCut cut)
{
	char uuid[] = UUID_SHAPE;
	const unsigned char *next;
	char *place = uuid;

	if (!preimage_has_value(cut))
		return cut;

	next = (const unsigned char *) TextDatumGetCString(cut.value);
	while (*place != '\0' && *next != '\0' &&
		   strchr(*place == '-' ? "-" : "0123456789abcdef", *next) != NULL)
		*place++ = (char) *next++;

	if (*place == '\0')
		cut.side = *next == '\0' ? cut.side : PREIMAGE_AFTER;
	else
		cut.side = *next > (*place == '-' ? '-' : 'f') ? PREIMAGE_AFTER : PREIMAGE_BEFORE;
	if (*place == 'x' && *next > '9' && *next < 'a')
		*place++ = 'a';
	for (; *place != '\0'; place++)
		if (*place == 'x')
			*place = cut.side == PREIMAGE_AFTER ? 'f' : '0';

	cut.value = DirectFunctionCall1(uuid_in, CStringGetDatum(uuid));
	return cut;
}

static Datum
uuid_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();

	for (int i = 0; i < request->noutputs; i++)
		request->add(request, uuid_cut(request->outputs[i].from), uuid_cut(request->outputs[i].to));
	PG_RETURN_PREIMAGE(PREIMAGE_EXACT);
}

static Datum
enum_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	CatCList *labels;

	/* IS NOT NULL holds for the labels to come as well. */
	if (wants_everything(request))
	{
		request->add(request, preimage_first(), preimage_last());
		PG_RETURN_PREIMAGE(PREIMAGE_EXACT);
	}

	labels = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(request->input_type));
	for (int i = 0; i < labels->n_members; i++)
	{
		Form_pg_enum label = (Form_pg_enum) GETSTRUCT(&labels->members[i]->tuple);
		Datum value = ObjectIdGetDatum(label->oid);

		if (preimage_is_wanted(request, CStringGetTextDatum(NameStr(label->enumlabel))))
			request->add(request, preimage_before(value), preimage_after(value));
	}
	ReleaseCatCacheList(labels);
	PG_RETURN_PREIMAGE(PREIMAGE_EXACT);
}

/* Adding or renaming a label invalidates no plan, so labels count as a setting. */
const PreimageRule text_cast_rules[] = {
	RULE(F_INT2OUT, integer_rule, 0, RULE_SCATTERS),
	RULE(F_INT4OUT, integer_rule, 0, RULE_SCATTERS),
	RULE(F_INT8OUT, integer_rule, 0, RULE_SCATTERS),
	RULE(F_UUID_OUT, uuid_rule, 0, RULE_RISES),
	RULE(F_ENUM_OUT, enum_rule, 0, RULE_SCATTERS | RULE_FOLLOWS_SETTINGS),
	{0},
};

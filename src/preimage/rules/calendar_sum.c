/*
 * calendar_sum.c
 *		The rule for a sum of multiples of the fields of one date or timestamp.
 *
 *		year * 100 + month = 202603		t >= '2026-03-01' AND t < '2026-04-01'
 *
 * Such a sum never falls if each field outweighs all that the finer ones lose
 * when they start again.  It is then searched as one function of local time.
 */
#include "postgres.h"

#include <math.h>

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "common/compat.h"
#include "preimage/rules/calendar_sum.h"
#include "preimage/rules/clock_search.h"
#include "preimage/rules/numeric_solve.h"
#include "preimage/rules/rules.h"
#include "preimage/zone.h"

#define FIRST_ADDEND_ARGUMENT 2
#define MAX_LEVELS 5

/* Ways to tell the time, finest first.  A field starts again only when the next one advances. */
static const struct
{
	int nlevels;
	int fields[MAX_LEVELS];
} reckonings[] = {
	{5, {DTK_MINUTE, DTK_HOUR, DTK_DAY, DTK_MONTH, DTK_YEAR}},
	{4, {DTK_MINUTE, DTK_HOUR, DTK_DOY, DTK_YEAR}},
	{5, {DTK_MINUTE, DTK_HOUR, DTK_ISODOW, DTK_WEEK, DTK_ISOYEAR}},
	{2, {DTK_QUARTER, DTK_YEAR}},
};

typedef struct SumCall
{
	CalendarSum sum;
	double addends; /* their weighted total */
	const ValueOrder *output;
} SumCall;

/* Returns the number of terms that have the field, and their total weight. */
static int
terms_with(const CalendarSum *sum, int field, double *weight)
{
	int count = 0;

	*weight = 0;
	for (int i = 0; i < sum->nterms; i++)
	{
		if (sum->terms[i].field != field)
			continue;
		*weight += sum->terms[i].weight;
		count++;
	}
	return count;
}

static bool
runs_one_way(const CalendarSum *sum, int direction)
{
	for (size_t i = 0; i < lengthof(reckonings); i++)
	{
		double weight;
		double loss = 0;
		int seen = terms_with(sum, SUM_ADDEND, &weight);
		bool outweighs = true;

		for (int level = 0; level < reckonings[i].nlevels; level++)
		{
			int field = reckonings[i].fields[level];
			FieldValues values = values_of_field(field);

			seen += terms_with(sum, field, &weight);
			outweighs &= direction * weight >= loss;
			loss += direction * weight * (values.max - values.min);
		}
		if (outweighs && seen == sum->nterms)
			return true;
	}
	return false;
}

static bool
has_term(const CalendarSum *sum, int field)
{
	double weight;

	return terms_with(sum, field, &weight) > 0;
}

static bool
reads_time(const CalendarSum *sum)
{
	return has_term(sum, DTK_HOUR) || has_term(sum, DTK_MINUTE);
}

/* No partial result is larger for a year up to this one, leaving the addends aside. */
static double
magnitude_of_fields(const CalendarSum *sum, int year)
{
	double magnitude = 0;

	for (const SumTerm *term = sum->terms; term < sum->terms + sum->nterms; term++)
		if (term->field != SUM_ADDEND)
			magnitude +=
				fabs(term->weight) *
				(years_in_field(term->field) > 0 ? year : values_of_field(term->field).max);
	return magnitude;
}

/* Returns false for an addend with a fraction, which rounding within the sum could change. */
static bool
read_addends(const PreimageRequest *request, SumCall *call, double *magnitude)
{
	int position = FIRST_ADDEND_ARGUMENT;

	for (const SumTerm *term = call->sum.terms; term < call->sum.terms + call->sum.nterms; term++)
	{
		double value;

		if (term->field != SUM_ADDEND)
			continue;
		if (!calendar_sum_number(request->argtypes[position], request->args[position], &value))
			return false;
		call->addends += term->weight * value;
		*magnitude += fabs(term->weight * value);
		position++;
	}
	return true;
}

bool
calendar_sum_number(Oid type, Datum number, double *value)
{
	*value = order_approximate(order_of_type(type), number);
	return fabs(*value) < MAX_SUM_MAGNITUDE &&
		   (type == NUMERICOID ? decimal_min_scale(number) == 0 : *value == floor(*value));
}

static Datum
call_sum(const struct pg_tm *fields, const void *arg)
{
	const SumCall *call = arg;
	double total = call->addends;

	for (const SumTerm *term = call->sum.terms; term < call->sum.terms + call->sum.nterms; term++)
		if (term->field != SUM_ADDEND)
			total += term->weight * calendar_field(fields, term->field);

	if (call->output->kind == ORDER_NUMERIC)
		return decimal_from_integer((int64) total);
	return order_value(call->output, order_ordinal_near(call->output, total));
}

static Datum
sum_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	SumCall call = {.output = order_of_type(request->output_type)};
	ClockFunction function = {.call = call_sum, .arg = &call};
	Span years = four_digit_years();
	Spans *times = spans_empty();
	double addends = 0;

	memcpy(&call.sum, VARDATA_ANY(DatumGetByteaPP(request->args[1])), sizeof(CalendarSum));
	if (!read_addends(request, &call, &addends) ||
		addends + magnitude_of_fields(&call.sum, JULIAN_MAXYEAR) >= MAX_SUM_MAGNITUDE)
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	if (wants_everything(request))
		PG_RETURN_PREIMAGE(spans_answer_finite(request));

	function.reads_time = reads_time(&call.sum);
	function.falls = !runs_one_way(&call.sum, 1);
	times->exact = addends + magnitude_of_fields(&call.sum, 9999) <= call.sum.overflow;
	for (int i = 0; i < request->noutputs; i++)
	{
		Span span = clock_search(request, request->outputs[i], &function);

		/* The sum goes on beyond the years that were searched. */
		times->exact &= span.first > years.first && span.last < years.last;
		spans_add(times, span.first > years.first ? span.first : SPAN_LOW,
				  span.last < years.last ? span.last : SPAN_HIGH);
	}
	PG_RETURN_PREIMAGE(spans_answer_local(request, times, zone_of_session()));
}

/* Such a field is NULL for an infinity, and so then is the sum. */
static bool
has_periodic_term(const CalendarSum *sum)
{
	for (int i = 0; i < sum->nterms; i++)
		if (sum->terms[i].field != SUM_ADDEND && years_in_field(sum->terms[i].field) == 0)
			return true;
	return false;
}

List *
calendar_sum_call(const CalendarSum *sum, Expr *time, List *addends, PreimageRule *rule)
{
	Oid type = getBaseType(exprType((Node *) time));
	bool rises = runs_one_way(sum, 1);
	Const *constant;

	/* A date has no hour: asking for it is an error. */
	if (!is_calendar_type(type) || (type == DATEOID && reads_time(sum)) ||
		!has_periodic_term(sum) || rises == runs_one_way(sum, -1))
		return NIL;

	*rule = (PreimageRule){.function = rule->function,
						   .support = sum_rule,
						   .flags = RULE_GIVES_NULL | (rises ? RULE_RISES : RULE_FALLS) |
									(type == TIMESTAMPTZOID ? RULE_FOLLOWS_SETTINGS : 0)};
	constant = makeConst(
		BYTEAOID, -1, InvalidOid, -1,
		PointerGetDatum(cstring_to_text_with_len((const char *) sum, sizeof(*sum))), false, false);
	return list_concat(list_make2(time, constant), addends);
}

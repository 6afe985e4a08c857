/*
 * parse_sum.c
 *		Reads arithmetic on several fields of one time as a single call.
 *
 *		(2026 - trunc(extract(year FROM t))::int) * 12 - extract(month FROM t)
 *
 * has the terms 12 * 2026, -12 * year and -1 * month.  All of them are whole
 * numbers, so casts and rounding change nothing, and neither does the grouping.
 */
#include "postgres.h"

#include <math.h>

#include "nodes/nodeFuncs.h"

#include "common/calendar.h"
#include "preimage/comparison/call_chain.h"
#include "preimage/rules/calendar_sum.h"
#include "preimage/rules/rules.h"

typedef struct SumReader
{
	Index relid;
	int depth;
	CalendarSum sum;
	Expr *time;
	List *addends;
} SumReader;

static bool read_part(SumReader *reader, Expr *part, double weight);

/* The greatest whole number of a type that holds each one up to there, or else 0. */
static double
greatest_whole_number(Oid type)
{
	switch (type)
	{
		case INT2OID:
			return PG_INT16_MAX;
		case INT4OID:
			return PG_INT32_MAX;
		case INT8OID:
		case FLOAT8OID:
		case NUMERICOID:
			return MAX_SUM_MAGNITUDE;
		default:
			return 0;
	}
}

static bool
add_term(SumReader *reader, int field, double weight)
{
	if (reader->sum.nterms == MAX_SUM_TERMS || fabs(weight) >= MAX_SUM_MAGNITUDE)
		return false;
	reader->sum.terms[reader->sum.nterms++] = (SumTerm){field, weight};
	return true;
}

static bool
read_field(SumReader *reader, List *args, double weight)
{
	const Const *name = constant_argument(args, 0);
	int field = name != NULL ? unit_code(name->constvalue, true) : -1;

	if (reader->time == NULL)
		reader->time = lsecond(args);
	return field >= 0 && equal(reader->time, lsecond(args)) && add_term(reader, field, weight);
}

static bool
read_product(SumReader *reader, List *args, double weight)
{
	int position = IsA(linitial(args), Const) ? 0 : 1;
	const Const *factor = constant_argument(args, position);
	double value;

	return factor != NULL && greatest_whole_number(factor->consttype) > 0 &&
		   calendar_sum_number(factor->consttype, factor->constvalue, &value) && value != 0 &&
		   read_part(reader, list_nth(args, 1 - position), weight * value);
}

static bool
keeps_whole_numbers(Oid function, List *args)
{
	const Const *scale = constant_argument(args, list_length(args) - 1);

	if (list_length(args) == 1)
		return family_has(number_cast_rules, function) || family_has(rounding_rules, function);
	return family_has(rounding_rules, function) && scale != NULL &&
		   DatumGetInt32(scale->constvalue) >= 0;
}

static bool
read_call(SumReader *reader, Oid function, List *args, double weight)
{
	if (family_has(extract_rules, function))
		return read_field(reader, args, weight);
	if (keeps_whole_numbers(function, args))
		return read_part(reader, linitial(args), weight);

	switch (arithmetic_symbol(function))
	{
		case '+':
			return read_part(reader, linitial(args), weight) &&
				   read_part(reader, lsecond(args), weight);
		case '-':
			return (list_length(args) == 1 || read_part(reader, linitial(args), weight)) &&
				   read_part(reader, llast(args), -weight);
		case '*':
			return read_product(reader, args, weight);
		default:
			return false;
	}
}

static bool
read_part(SumReader *reader, Expr *part, double weight)
{
	double greatest = greatest_whole_number(exprType((Node *) part));
	bool understood = false;

	if (greatest == 0 || reader->depth == MAX_NESTED_CALLS)
		return false;
	reader->sum.overflow = Min(reader->sum.overflow, greatest);

	if (!uses_relation((Node *) part, reader->relid))
	{
		reader->addends = lappend(reader->addends, part);
		return add_term(reader, SUM_ADDEND, weight);
	}

	reader->depth++;
	if (IsA(part, FuncExpr))
		understood =
			read_call(reader, ((FuncExpr *) part)->funcid, ((FuncExpr *) part)->args, weight);
	else if (IsA(part, OpExpr))
	{
		set_opfuncid((OpExpr *) part);
		understood =
			read_call(reader, ((OpExpr *) part)->opfuncid, ((OpExpr *) part)->args, weight);
	}
	reader->depth--;
	return understood;
}

bool
parse_sum(Expr *call, Index relid, Link *link)
{
	SumReader reader = {.relid = relid, .sum.overflow = MAX_SUM_MAGNITUDE};

	if (!read_part(&reader, call, 1))
		return false;
	link->args = calendar_sum_call(&reader.sum, reader.time, reader.addends, &link->rule);
	link->argument = 0;
	link->collation = InvalidOid;
	return link->args != NIL;
}

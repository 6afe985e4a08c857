/*
 * group_count.c
 *		How many groups some keys make, if they are buckets of columns.
 *
 * The planner supposes that an expression has as many values as its columns.
 * So it expects a group for each row from GROUP BY date_trunc('day', ts).  But
 * the statistics also say how far the values of ts are spread, and there are
 * only as many groups as that has days.
 *
 * A spread is worked out from the columns up.  Each function keeps or scales
 * the width of its argument's, or cuts it into buckets.
 */
#include "postgres.h"

#include <math.h>

#include "access/transam.h"
#include "catalog/pg_statistic.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "common/calendar.h"
#include "common/compat.h"
#include "common/expr_build.h"
#include "common/group_count.h"

#define SECS_PER_MEAN_MONTH (DAYS_PER_YEAR * SECS_PER_DAY / MONTHS_PER_YEAR)

/* Either may be infinite, for unknown.  The width of dates and times is in seconds. */
typedef struct Spread
{
	double count; /* of the distinct values */
	double width; /* from the least to the greatest */
} Spread;

#define UNKNOWN_SPREAD ((Spread){INFINITY, INFINITY})

static Spread spread_of(PlannerInfo *root, Node *expr);

/* Returns NaN for a value that has no place on a line. */
static double
position_of(Datum value, Oid type)
{
	switch (type)
	{
		case INT2OID:
			return DatumGetInt16(value);
		case INT4OID:
			return DatumGetInt32(value);
		case INT8OID:
			return (double) DatumGetInt64(value);
		case FLOAT4OID:
			return DatumGetFloat4(value);
		case FLOAT8OID:
			return DatumGetFloat8(value);
		case NUMERICOID:
			return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, value));
		case DATEOID:
			return DATE_NOT_FINITE(DatumGetDateADT(value))
					   ? NAN
					   : (double) DatumGetDateADT(value) * SECS_PER_DAY;
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return TIMESTAMP_NOT_FINITE(DatumGetTimestamp(value))
					   ? NAN
					   : (double) DatumGetTimestamp(value) / USECS_PER_SEC;
		case INTERVALOID:
			return DatumGetIntervalP(value)->month * SECS_PER_MEAN_MONTH +
				   (double) DatumGetIntervalP(value)->day * SECS_PER_DAY +
				   (double) DatumGetIntervalP(value)->time / USECS_PER_SEC;
		default:
			return NAN;
	}
}

static const Const *
as_constant(const Node *expr)
{
	return IsA(expr, Const) && !((const Const *) expr)->constisnull ? (const Const *) expr : NULL;
}

/* NaN unless it is a constant. */
static double
magnitude_of(const Node *expr)
{
	const Const *constant = as_constant(expr);

	return constant != NULL ? fabs(position_of(constant->constvalue, constant->consttype)) : NAN;
}

/* A few far values, such as the year 9999, make few groups.  So the ends count only so much. */
static double
histogram_width(const AttStatsSlot *bounds, Oid type)
{
	int last = bounds->nvalues - 1;
	double inner;

	if (last < 4)
		return position_of(bounds->values[last], type) - position_of(bounds->values[0], type);
	inner = position_of(bounds->values[last - 1], type) - position_of(bounds->values[1], type);
	return inner +
		   fmin(position_of(bounds->values[1], type) - position_of(bounds->values[0], type),
				inner) +
		   fmin(position_of(bounds->values[last], type) -
					position_of(bounds->values[last - 1], type),
				inner);
}

static double
common_values_width(const AttStatsSlot *common, Oid type)
{
	double least = NAN;
	double greatest = NAN;

	for (int i = 0; i < common->nvalues; i++)
	{
		least = fmin(least, position_of(common->values[i], type));
		greatest = fmax(greatest, position_of(common->values[i], type));
	}
	return greatest - least;
}

static double
width_in_statistics(const VariableStatData *column)
{
	Oid type = getBaseType(column->atttype);
	double width = NAN;
	AttStatsSlot slot;

	if (!HeapTupleIsValid(column->statsTuple) || !column->acl_ok || type_is_collatable(type))
		return INFINITY;
	if (get_attstatsslot(&slot, column->statsTuple, STATISTIC_KIND_HISTOGRAM, InvalidOid,
						 ATTSTATSSLOT_VALUES))
	{
		width = histogram_width(&slot, type);
		free_attstatsslot(&slot);
	}
	if (get_attstatsslot(&slot, column->statsTuple, STATISTIC_KIND_MCV, InvalidOid,
						 ATTSTATSSLOT_VALUES))
	{
		width = fmax(width, common_values_width(&slot, type));
		free_attstatsslot(&slot);
	}
	return width >= 0 ? width : INFINITY;
}

/* The part of the column's range that its table's filters leave. */
static double
part_in_range(PlannerInfo *root, const RelOptInfo *rel, const Node *column)
{
	List *bounds = NIL;
	ListCell *lc;

	foreach(lc, rel->baserestrictinfo)
	{
		RestrictInfo *filter = lfirst(lc);

		if (is_opclause(filter->clause) && get_rightop(filter->clause) != NULL &&
			(equal(get_leftop(filter->clause), column) ||
			 equal(get_rightop(filter->clause), column)))
			bounds = lappend(bounds, filter);
	}
	return clauselist_selectivity(root, bounds, 0, JOIN_INNER, NULL);
}

static Spread
spread_of_column(PlannerInfo *root, Node *var)
{
	VariableStatData column;
	Spread spread;
	bool is_default;

	examine_variable(root, var, 0, &column);
	spread = (Spread){get_variable_numdistinct(&column, &is_default), width_in_statistics(&column)};
	if (isfinite(spread.width))
		spread.width *= part_in_range(root, column.rel, var);
	ReleaseVariableStats(column);
	return spread;
}

/* These take a NaN for a size or a factor that is not known. */
static Spread
cut_into_buckets(Spread spread, double size)
{
	if (size > 0)
		spread.count = fmin(spread.count, ceil(spread.width / size) + 1);
	return spread;
}

static Spread
scale(Spread spread, double factor)
{
	spread.width = factor > 0 && isfinite(factor) ? spread.width * factor : INFINITY;
	return spread;
}

/* For the numbers of buckets, which start again after "period" of them. */
static Spread
number_buckets(Spread spread, double size, double period)
{
	double count = fmin(cut_into_buckets(spread, size).count, period);

	return (Spread){count, fmin(scale(spread, 1 / size).width, period - 1)};
}

static double
seconds_in_unit(int unit)
{
	Grid grid;

	if (!grid_of_periodic_field(unit, &grid) &&
		!grid_of_unit(unit == DTK_ISOYEAR ? DTK_YEAR : unit, &grid))
		return NAN;
	return grid.in_months ? (double) grid.width * SECS_PER_MEAN_MONTH
						  : (double) grid.width / USECS_PER_SEC;
}

static int
unit_named(const Node *name, bool for_extract)
{
	return as_constant(name) != NULL ? unit_code(as_constant(name)->constvalue, for_extract) : -1;
}

static double
period_of_field(int field)
{
	switch (field)
	{
		case DTK_QUARTER:
			return 4;
		case DTK_MONTH:
			return MONTHS_PER_YEAR;
		case DTK_WEEK:
			return 53;
		case DTK_DOY:
			return 366;
		case DTK_DAY:
			return 31;
		case DTK_DOW:
		case DTK_ISODOW:
			return 7;
		case DTK_HOUR:
			return HOURS_PER_DAY;
		case DTK_MINUTE:
			return MINS_PER_HOUR;
		default:
			return INFINITY;
	}
}

static Spread
spread_of_field(Spread time, int field)
{
	if (field == DTK_EPOCH)
		return time;
	if (isinf(period_of_field(field)) && years_in_field(field) == 0)
		return (Spread){time.count, INFINITY};
	return number_buckets(time, seconds_in_unit(field), period_of_field(field));
}

/* There are no more texts than the finest field has buckets, nor than all fields have values. */
static Spread
spread_of_format(Spread time, const Node *format)
{
	/* A pattern comes before those that it starts with. */
	static const struct
	{
		const char *pattern;
		int field;
	} patterns[] = {
		{"ms", DTK_MICROSEC}, {"us", DTK_MICROSEC}, {"ff", DTK_MICROSEC}, {"ss", DTK_SECOND},
		{"mi", DTK_MINUTE},	  {"hh", DTK_HOUR},		{"ddd", DTK_DOY},	  {"dd", DTK_DAY},
		{"day", DTK_DOW},	  {"dy", DTK_DOW},		{"d", DTK_DOW},		  {"j", DTK_DOY},
		{"w", DTK_WEEK},	  {"mm", DTK_MONTH},	{"mo", DTK_MONTH},	  {"rm", DTK_MONTH},
		{"q", DTK_QUARTER},	  {"y", DTK_YEAR},		{"am", DTK_HOUR},	  {"pm", DTK_HOUR}};
	Bitmapset *fields = NULL;
	double finest = INFINITY;
	double product = 1;
	bool quoted = false;

	if (as_constant(format) == NULL)
		return (Spread){time.count, INFINITY};
	for (const char *rest = TextDatumGetCString(as_constant(format)->constvalue); *rest; rest++)
	{
		quoted ^= *rest == '"';
		for (size_t i = 0; i < lengthof(patterns) && !quoted; i++)
		{
			size_t length = strlen(patterns[i].pattern);

			if (pg_strncasecmp(rest, patterns[i].pattern, length) != 0)
				continue;
			if (!bms_is_member(patterns[i].field, fields))
				product *= spread_of_field(time, patterns[i].field).count;
			fields = bms_add_member(fields, patterns[i].field);
			finest = fmin(finest, seconds_in_unit(patterns[i].field));
			rest += length - 1;
			break;
		}
	}
	return (Spread){fmin(cut_into_buckets(time, isinf(finest) ? NAN : finest).count, product),
					INFINITY};
}

static bool
is_integer_type(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

static bool
is_number_type(Oid type)
{
	return is_integer_type(type) || type == FLOAT4OID || type == FLOAT8OID || type == NUMERICOID;
}

/* clang-format off */

#define OF_INTEGERS(operation) \
	case F_INT2##operation: case F_INT24##operation: case F_INT28##operation: \
	case F_INT4##operation: case F_INT42##operation: case F_INT48##operation: \
	case F_INT8##operation: case F_INT82##operation: case F_INT84##operation

#define OF_FLOATS(operation) \
	case F_FLOAT4##operation: case F_FLOAT48##operation: \
	case F_FLOAT8##operation: case F_FLOAT84##operation

/* Takes the arguments' spreads in "of", and what is known of the result from those alone. */
static Spread
apply_function(Oid function, List *args, const Spread *of, Spread result)
{
	switch (function)
	{
		case F_DATE_TRUNC_TEXT_TIMESTAMP: case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT:
			return cut_into_buckets((Spread){result.count, of[1].width},
									seconds_in_unit(unit_named(linitial(args), false)));
		case F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP:
		case F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ:
			return cut_into_buckets((Spread){result.count, of[1].width},
									magnitude_of(linitial(args)));
		case F_EXTRACT_TEXT_DATE: case F_EXTRACT_TEXT_TIMESTAMP: case F_EXTRACT_TEXT_TIMESTAMPTZ:
		case F_DATE_PART_TEXT_TIMESTAMP: case F_DATE_PART_TEXT_TIMESTAMPTZ:
			return spread_of_field(of[1], unit_named(linitial(args), true));
		case F_TO_CHAR_TIMESTAMP_TEXT: case F_TO_CHAR_TIMESTAMPTZ_TEXT:
			return spread_of_format(of[0], lsecond(args));
		case F_TIMEZONE_TEXT_TIMESTAMP: case F_TIMEZONE_TEXT_TIMESTAMPTZ:
		case F_TIMEZONE_INTERVAL_TIMESTAMP: case F_TIMEZONE_INTERVAL_TIMESTAMPTZ:
			return (Spread){result.count, of[1].width};
		case F_TO_TIMESTAMP_FLOAT8:
			return of[0];

		case F_TIMESTAMP_PL_INTERVAL: case F_TIMESTAMPTZ_PL_INTERVAL: case F_DATE_PL_INTERVAL:
		case F_TIMESTAMP_MI_INTERVAL: case F_TIMESTAMPTZ_MI_INTERVAL: case F_DATE_MI_INTERVAL:
		OF_FLOATS(PL): OF_FLOATS(MI): OF_INTEGERS(PL): OF_INTEGERS(MI):
		case F_NUMERIC_ADD: case F_NUMERIC_SUB:
			return (Spread){result.count, of[0].width + of[1].width};
		case F_DATE_PLI: case F_DATE_MII:
			return (Spread){result.count, of[0].width + of[1].width * SECS_PER_DAY};
		case F_DATE_MI:
			return (Spread){result.count, (of[0].width + of[1].width) / SECS_PER_DAY};
		OF_FLOATS(MUL): OF_INTEGERS(MUL): case F_NUMERIC_MUL:
			return IsA(linitial(args), Const)
				? scale((Spread){result.count, of[1].width}, magnitude_of(linitial(args)))
				: scale((Spread){result.count, of[0].width}, magnitude_of(lsecond(args)));
		OF_FLOATS(DIV): OF_INTEGERS(DIV): case F_NUMERIC_DIV:
			return scale((Spread){result.count, of[0].width}, 1 / magnitude_of(lsecond(args)));
		case F_INT2MOD: case F_INT4MOD: case F_INT8MOD:
		case F_MOD_INT2_INT2: case F_MOD_INT4_INT4: case F_MOD_INT8_INT8:
			return (Spread){result.count, fmin(of[0].width, magnitude_of(lsecond(args)) - 1)};

		case F_FLOOR_FLOAT8: case F_CEIL_FLOAT8: case F_CEILING_FLOAT8:
		case F_ROUND_FLOAT8: case F_TRUNC_FLOAT8:
		case F_FLOOR_NUMERIC: case F_CEIL_NUMERIC: case F_CEILING_NUMERIC:
			return cut_into_buckets(of[0], 1);
		case F_ROUND_NUMERIC_INT4: case F_TRUNC_NUMERIC_INT4:
			return as_constant(lsecond(args)) == NULL ? result
				: cut_into_buckets(of[0],
								   pow(10, -(double) DatumGetInt32(as_constant(lsecond(args))->constvalue)));
		case F_WIDTH_BUCKET_FLOAT8_FLOAT8_FLOAT8_INT4:
		case F_WIDTH_BUCKET_NUMERIC_NUMERIC_NUMERIC_INT4:
			return (Spread){result.count, fmin(magnitude_of(llast(args)) + 1, INFINITY)};
		default:
			return result;
	}
}

/* clang-format on */

static bool
is_cast(const Node *expr, List *args)
{
	const FuncExpr *call = (const FuncExpr *) expr;
	Oid from;

	if (!IsA(expr, FuncExpr) || call->funcid >= FirstGenbkiObjectId || list_length(args) != 1)
		return false;
	from = exprType(linitial(args));
	return (is_calendar_type(from) && is_calendar_type(call->funcresulttype)) ||
		   (is_number_type(from) && is_number_type(call->funcresulttype) &&
			call->funcformat != COERCE_EXPLICIT_CALL);
}

static Spread
spread_of_call(PlannerInfo *root, Node *expr, Oid function, List *args)
{
	Spread *of = palloc(list_length(args) * sizeof(Spread));
	Spread result = {1, INFINITY};
	ListCell *lc;

	foreach(lc, args)
	{
		of[foreach_current_index(lc)] = spread_of(root, lfirst(lc));
		result.count *= of[foreach_current_index(lc)].count;
	}
	return is_cast(expr, args) ? of[0] : apply_function(function, args, of, result);
}

static Spread
spread_of_choice(PlannerInfo *root, List *results)
{
	Spread spread = {0, INFINITY};
	ListCell *lc;

	foreach(lc, results)
		spread.count += spread_of(root, lfirst(lc)).count;
	return spread;
}

static Spread
spread_of_node(PlannerInfo *root, Node *expr)
{
	switch (nodeTag(expr))
	{
		case T_Const:
		case T_Param:
		case T_SQLValueFunction:
			return (Spread){1, 0};
		case T_Var:
			return spread_of_column(root, expr);
		case T_RelabelType:
			return spread_of(root, (Node *) ((RelabelType *) expr)->arg);
		case T_PlaceHolderVar:
			return spread_of(root, (Node *) ((PlaceHolderVar *) expr)->phexpr);
		case T_CoerceViaIO:
			return (Spread){spread_of(root, (Node *) ((CoerceViaIO *) expr)->arg).count, INFINITY};
		case T_FuncExpr:
			if (((FuncExpr *) expr)->args == NIL)
				return (Spread){1, 0};
			return spread_of_call(root, expr, ((FuncExpr *) expr)->funcid,
								  ((FuncExpr *) expr)->args);
		case T_OpExpr:
			return spread_of_call(root, expr, get_opcode(((OpExpr *) expr)->opno),
								  ((OpExpr *) expr)->args);
		case T_CaseExpr:
			return spread_of_choice(root, case_results((CaseExpr *) expr));
		case T_CoalesceExpr:
			return spread_of_choice(root, ((CoalesceExpr *) expr)->args);
		default:
			return UNKNOWN_SPREAD;
	}
}

static Spread
spread_of(PlannerInfo *root, Node *expr)
{
	Oid type = exprType(expr);
	Spread spread;

	check_stack_depth();
	if (type == BOOLOID)
		return (Spread){2, 1};

	spread = spread_of_node(root, expr);
	if (type == DATEOID)
		return cut_into_buckets(spread, SECS_PER_DAY);
	return is_integer_type(type) ? cut_into_buckets(spread, 1) : spread;
}

/* Is the planner's count for this key a mere guess from its columns? */
static bool
is_guessed(PlannerInfo *root, Node *key)
{
	VariableStatData data;
	bool is_known;

	if (IsA(key, Var) || contain_volatile_functions(key) || expression_returns_set(key))
		return false;
	examine_variable(root, key, 0, &data);
	is_known = HeapTupleIsValid(data.statsTuple) || data.isunique;
	ReleaseVariableStats(data);
	return !is_known;
}

double
estimate_group_count(PlannerInfo *root, List *keys, double rows)
{
	double planned = estimate_num_groups(root, keys, rows, NULL, NULL);
	double buckets = 1;
	List *others = NIL;
	ListCell *lc;

	foreach(lc, keys)
	{
		double count = is_guessed(root, lfirst(lc)) ? spread_of(root, lfirst(lc)).count : INFINITY;

		if (count < planned &&
			count < estimate_num_groups(root, list_make1(lfirst(lc)), rows, NULL, NULL))
			buckets *= count;
		else
			others = lappend(others, lfirst(lc));
	}
	if (list_length(others) == list_length(keys))
		return planned;
	return clamp_row_est(
		fmin(buckets * estimate_num_groups(root, others, rows, NULL, NULL), planned));
}

/*
 * aggregates.c
 *		Which aggregates CaseAgg computes, and what they have in common.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "executor/nodeAgg.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "case/agg/aggregates.h"
#include "case/vector/decimal_word.h"
#include "case/vector/float_word.h"
#include "case/vector/simd.h"

typedef struct AggregateEntry
{
	Oid function;
	bool is_max;
	const AggregateKind *kind;
} AggregateEntry;

/* clang-format off */

#define EXTREMES(type, kind) {F_MIN_##type, false, &(kind)}, {F_MAX_##type, true, &(kind)}
#define SUMS(type, prefix) \
	{F_SUM_##type, false, &prefix##_sum_kind}, {F_AVG_##type, false, &prefix##_avg_kind}

static const AggregateEntry aggregates[] = {
	{F_COUNT_, false, &count_kind},
	{F_COUNT_ANY, false, &count_kind},
	SUMS(INT2, integer),
	SUMS(INT4, integer),
	SUMS(INT8, bigint),
	SUMS(NUMERIC, numeric),
	SUMS(FLOAT4, float),
	SUMS(FLOAT8, float),
	EXTREMES(INT2, word_extreme_kind),
	EXTREMES(INT4, word_extreme_kind),
	EXTREMES(INT8, word_extreme_kind),
	EXTREMES(DATE, word_extreme_kind),
	EXTREMES(TIME, word_extreme_kind),
	EXTREMES(TIMESTAMP, word_extreme_kind),
	EXTREMES(TIMESTAMPTZ, word_extreme_kind),
	EXTREMES(MONEY, word_extreme_kind),
	EXTREMES(FLOAT4, float_extreme_kind),
	EXTREMES(FLOAT8, float_extreme_kind),
	EXTREMES(NUMERIC, numeric_extreme_kind),
	EXTREMES(TEXT, other_extreme_kind),
	EXTREMES(BPCHAR, other_extreme_kind),
	EXTREMES(INTERVAL, other_extreme_kind),
	{F_BOOL_AND, false, &word_extreme_kind},
	{F_EVERY, false, &word_extreme_kind},
	{F_BOOL_OR, true, &word_extreme_kind},
};

/* clang-format on */

static const AggregateEntry *
find_aggregate(Oid function)
{
	for (size_t i = 0; i < lengthof(aggregates); i++)
		if (aggregates[i].function == function)
			return &aggregates[i];
	return NULL;
}

const AggregateKind *
aggregate_kind(const Aggref *aggref)
{
	const AggregateEntry *aggregate = find_aggregate(aggref->aggfnoid);

	/* Comparing strings without a collation raises. */
	if (aggregate == NULL ||
		(aggregate->kind == &other_extreme_kind && !OidIsValid(aggref->inputcollid) &&
		 type_is_collatable(aggref->aggtype)))
		return &transition_kind;
	return aggregate->kind;
}

bool
aggregate_has_kernel(const Aggref *aggref)
{
	return aggregate_kind(aggref) != &transition_kind;
}

static HeapTuple
search_aggregate(const Aggref *aggref)
{
	HeapTuple tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggref->aggfnoid));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", aggref->aggfnoid);
	return tuple;
}

AggregateFunctions
aggregate_functions(const Aggref *aggref)
{
	HeapTuple tuple = search_aggregate(aggref);
	Form_pg_aggregate form = (Form_pg_aggregate) GETSTRUCT(tuple);
	AggregateFunctions functions = {form->aggtransfn, form->aggcombinefn, form->aggserialfn,
									form->aggfinalfn, form->aggfinalextra};

	ReleaseSysCache(tuple);
	return functions;
}

/*
 * AggCheckCallContext() and the functions after it in nodeAgg.c want an
 * AggState, and read only these fields.  sql/case_agg.sql has aggregates that
 * go through them, such as a sum of numeric and array_agg().
 */
static AggState *
make_call_context(Aggref *aggref, const PlanState *parent, ExprContext *values)
{
	AggState *context = makeNode(AggState);

	context->ss.ps.state = parent->state;
	context->curaggcontext = values;
	context->tmpcontext = parent->ps_ExprContext;
	context->curpertrans = palloc0(sizeof(AggStatePerTransData));
	context->curpertrans->aggref = aggref;
	context->curpertrans->aggshared = true;
	return context;
}

void
accumulator_init(Accumulator *accumulator, Aggref *aggref, Program *program, ExprContext *values)
{
	AggregateFunctions functions = aggregate_functions(aggref);

	*accumulator = (Accumulator){.kind = aggregate_kind(aggref),
								 .aggref = aggref,
								 .program = program,
								 .values = values->ecxt_per_tuple_memory,
								 .context = make_call_context(aggref, program->parent, values)};
	if (aggref->args != NIL)
	{
		accumulator->type = getBaseType(exprType((Node *) aggregate_argument(aggref)));
		get_typlenbyval(accumulator->type, &accumulator->typlen, &accumulator->typbyval);
	}
	fmgr_info(functions.transition, &accumulator->transition);

	if (accumulator->kind == &transition_kind)
	{
		HeapTuple tuple = search_aggregate(aggref);
		NullableDatum initial;

		initial.value =
			SysCacheGetAttr(AGGFNOID, tuple, Anum_pg_aggregate_agginitval, &initial.isnull);
		transition_init(accumulator, initial);
		ReleaseSysCache(tuple);
	}
	else
	{
		accumulator->is_max = find_aggregate(aggref->aggfnoid)->is_max;
		fmgr_info(functions.combine, &accumulator->combine);
	}
}

void *
call_with_state(Accumulator *accumulator, FmgrInfo *function, MemoryContext memory, void *state,
				Datum arg)
{
	LOCAL_FCINFO(fcinfo, 2);
	AggState *context = accumulator->context;
	ExprContext *values = context->curaggcontext;

	context->curaggcontext = &(ExprContext){.ecxt_per_tuple_memory = memory};
	InitFunctionCallInfoData(*fcinfo, function, 2, InvalidOid, (Node *) context, NULL);
	fcinfo->args[0] = (NullableDatum){PointerGetDatum(state), state == NULL};
	fcinfo->args[1] = (NullableDatum){arg, false};
	state = DatumGetPointer(FunctionCallInvoke(fcinfo));
	context->curaggcontext = values;
	return state;
}

/*
 * Finds out which zeros no group needs any more: once a group has a value,
 * they could only raise a numeric's scale, or turn a float's -0 into 0.
 */
static void
settle_groups(Accumulator *accumulator, uint32 ngroups)
{
	bool adds_floats = accumulator->kind->flags & AGG_ADDS_FLOATS;

	/* This visits every group, so the more there are, the less often it runs. */
	accumulator->batches_to_recheck = 4 + 8 * (ngroups / BATCH_ROWS);
	accumulator->settled_groups = 0;
	accumulator->settled_zero = DECIMAL_MAX_SCALE;
	for (uint32 group = 0; group < ngroups; group++)
	{
		const Total *total = &accumulator->totals[group];

		if (total->count == 0 || (adds_floats && total->sum == 0 && signbit(total->sum)))
			return;
		accumulator->settled_zero = Min(accumulator->settled_zero, total->scale);
	}
	accumulator->settled_groups = ngroups;
}

/* In a pivot, most of what a sum gets is its ELSE 0. */
static void
drop_zeros(Accumulator *accumulator, Addends *addends, uint32 ngroups)
{
	Vector values = vector_of(addends->values);
	Mask kept = NO_ROWS;

	if (--accumulator->batches_to_recheck < 0)
		settle_groups(accumulator, ngroups);
	if (accumulator->settled_groups != ngroups)
		return;

	if (accumulator->settled_zero == 0)
		simd_compare(CMP_NE, values, scalar_of(&(int64){0}), &addends->rows, &kept);
	else
	{
		simd_compare(CMP_LT, values, scalar_of(&(int64){0}), &addends->rows, &kept);
		simd_compare(CMP_GT, values, scalar_of(&accumulator->settled_zero), &addends->rows, &kept);
	}
	addends->rows = kept;
}

void
accumulator_advance(Accumulator *accumulator, Addends *addends, uint32 ngroups)
{
	if (accumulator->kind->flags & AGG_IGNORES_ZERO)
		drop_zeros(accumulator, addends, ngroups);
	accumulator->kind->advance(accumulator, addends);
}

/* Smaller values overflow nothing, even if 2^63 of them are added and the sum is squared. */
bool
accumulator_nears_overflow(const Accumulator *accumulator, const int64 *values, const Mask *rows)
{
	bool is_float4 = accumulator->type == FLOAT4OID;
	float8 limit = is_float4 ? 1e18 : 1e100;
	bool large = false;

	foreach_row(row, *rows)
	{
		float8 magnitude = fabs(word_to_float(values[row], is_float4));

		large |= (magnitude > limit) & (magnitude < INFINITY);
	}
	return large;
}

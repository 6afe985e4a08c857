/*
 * aggregates.h
 *		The aggregate functions that CaseAgg computes.
 *
 * Each keeps a Total for every group, and in the end turns it into the state
 * that the aggregate's own transition function would have left.
 *
 * A new kernel is an AggregateKind, as in sums.c and extremes.c, and a row in
 * the list in aggregates.c.  Any other aggregate goes through transition.c.
 */
#ifndef CASEOPT_CASE_AGGREGATES_H
#define CASEOPT_CASE_AGGREGATES_H

#include "case/agg/field.h"

/* All zeros for a group without rows. */
typedef struct Total
{
	int64 count; /* of the values in the union */
	union
	{
		struct
		{
			uint64 low; /* a 128-bit sum of integers, or of digits at "scale" */
			int64 high;
		};
		struct
		{
			float8 sum;
			float8 squares;
		};
		int64 best; /* of min and max */
	};
	int32 scale;
	void *rest; /* what does not fit: the server's state of a sum, or a numeric */
} Total;

typedef struct Accumulator Accumulator;
typedef struct Transition Transition;

/* The values to add, and for each row its group.  Without keys, "groups" is NULL. */
typedef struct Addends
{
	Mask rows;
	const int64 *values;
	const uint32 *groups;
} Addends;

typedef struct AggregateKind
{
	void (*advance)(Accumulator *accumulator, const Addends *addends);

	/* Returns false if the state is NULL. */
	bool (*state)(Accumulator *accumulator, const Total *total, Datum *state);

	Form form; /* of the argument */
	int flags;

	/* If there is one, it saves calling the final function, unless it returns false. */
	bool (*value)(Accumulator *accumulator, const Total *total, Datum *value);
} AggregateKind;

#define AGG_IGNORES_ZERO 0x01 /* a zero changes only a total without values, or of less scale */
#define AGG_ADDS_FLOATS 0x02  /* regrouping changes the result, and an overflow raises */
#define AGG_AVERAGES 0x04	  /* the count is part of the result */
#define AGG_CHOOSES 0x08	  /* the result is one of the values */

struct Accumulator
{
	const AggregateKind *kind;
	Aggref *aggref;
	Total *totals;
	Program *program;
	MemoryContext values; /* for what totals point to */

	Oid type; /* of the argument */
	int16 typlen;
	bool typbyval;
	bool is_max;

	/* The aggregate's own functions, where it has them, and what they are called with. */
	FmgrInfo transition;
	FmgrInfo combine;
	AggState *context;
	Transition *by_rows; /* if it has no kernel */

	/* If there are "settled_groups", a word from 0 to "settled_zero" would change none of them. */
	uint32 settled_groups;
	int64 settled_zero;
	int64 batches_to_recheck;
};

/* From pg_aggregate.  Those that an aggregate lacks are InvalidOid. */
typedef struct AggregateFunctions
{
	Oid transition;
	Oid combine;
	Oid serialize;
	Oid final;
	bool final_takes_extra;
} AggregateFunctions;

extern AggregateFunctions aggregate_functions(const Aggref *aggref);

/* Whatever its DISTINCT and ORDER BY.  It is transition_kind if the aggregate has no kernel. */
extern const AggregateKind *aggregate_kind(const Aggref *aggref);

extern bool aggregate_has_kernel(const Aggref *aggref);

/* In which the accumulator, or the Distinct before it, takes the arguments. */
static inline Form
aggregate_form(const Aggref *aggref)
{
	return aggref->aggdistinct != NIL ? FORM_DATUM : aggregate_kind(aggref)->form;
}

/* The first one, or NULL for count(*). */
static inline Expr *
aggregate_argument(const Aggref *aggref)
{
	return aggref->args != NIL ? linitial_node(TargetEntry, aggref->args)->expr : NULL;
}

/* Keeps the Aggref.  The caller provides the totals, zeroed, and resets "values" with them. */
extern void accumulator_init(Accumulator *accumulator, Aggref *aggref, Program *program,
							 ExprContext *values);

/*
 * Adds values that are not NULL to the totals of the "ngroups" groups.  It may
 * drop rows from "addends", reset the current memory context, and for floats raise.
 */
extern void accumulator_advance(Accumulator *accumulator, Addends *addends, uint32 ngroups);

/* For an accumulator without a kernel, in its place.  It may reset the context too, and raise. */
extern void transition_advance(Accumulator *accumulator, Total *total, const Field *arguments,
							   size_t row);

/* Could adding one of these floats overflow, now or later? */
extern bool accumulator_nears_overflow(const Accumulator *accumulator, const int64 *values,
									   const Mask *rows);

/* The rest is for the aggregates' own files. */
extern const AggregateKind count_kind, integer_sum_kind, integer_avg_kind, bigint_sum_kind,
	bigint_avg_kind, numeric_sum_kind, numeric_avg_kind, float_sum_kind, float_avg_kind,
	word_extreme_kind, float_extreme_kind, numeric_extreme_kind, other_extreme_kind,
	transition_kind;

extern void transition_init(Accumulator *accumulator, NullableDatum initial_text);

/* Calls one of the aggregate's functions, which allocates its state in "memory". */
extern void *call_with_state(Accumulator *accumulator, FmgrInfo *function, MemoryContext memory,
							 void *state, Datum arg);

/*
 * Defines an "advance" function from one that adds a value to a total.
 * Without keys the total is a local, so that it can live in registers.
 */
#define DEFINE_ADVANCE(name, add) \
	static void name(Accumulator *accumulator, const Addends *addends) \
	{ \
		const int64 *values = addends->values; \
		const uint32 *groups = addends->groups; \
		Total *totals = accumulator->totals; \
		Total only; \
\
		if (groups != NULL) \
		{ \
			foreach_row(row, addends->rows) \
			{ \
				add(accumulator, &totals[groups[row]], values[row]); \
			} \
			return; \
		} \
		only = totals[0]; \
		foreach_row(row, addends->rows) \
		{ \
			add(accumulator, &only, values[row]); \
		} \
		totals[0] = only; \
	}

#endif /* CASEOPT_CASE_AGGREGATES_H */

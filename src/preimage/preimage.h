/*
 * preimage.h
 *		The interface between caseopt and a rule for one SQL function.
 *
 * A rule answers one question: given a set of outputs, which inputs does the
 * function send into it?  For floor() and the outputs [3, 3] the answer is
 * [3, 4).  caseopt turns the query's operator into the outputs, asks the rule
 * of each nested call from the outside in, and gives the planner the set that
 * is left on the column.  So a rule knows nothing of operators, IN lists,
 * parameters or joins, and works with all of them.
 *
 * A rule is a C function, declared in SQL as
 *
 *		CREATE FUNCTION my_rule(internal) RETURNS internal
 *			AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
 *
 * and attached with caseopt.register_preimage().  This one is complete, for a
 * function next_id(integer) that adds one:
 *
 *		static bool
 *		reaches(PreimageRequest *request, Datum input, void *cut)
 *		{
 *			int32 id = DatumGetInt32(input);
 *
 *			return id == PG_INT32_MAX ||
 *				preimage_is_beyond(request, Int32GetDatum(id + 1), *(PreimageCut *) cut);
 *		}
 *
 *		Datum
 *		my_rule(PG_FUNCTION_ARGS)
 *		{
 *			PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
 *
 *			for (int i = 0; i < request->noutputs; i++)
 *			{
 *				PreimageInterval outputs = request->outputs[i];
 *				PreimageCut from, to = preimage_last();
 *
 *				request->search(request, reaches, &outputs.from, &from);
 *				if (outputs.to.side != PREIMAGE_LAST)
 *					request->search(request, reaches, &outputs.to, &to);
 *				request->add(request, from, to);
 *			}
 *			PG_RETURN_PREIMAGE(PREIMAGE_EXACT);
 *		}
 *
 * A rule runs while planning, at the start of a scan, once for each outer row
 * of a nested loop, and in parallel workers.  It must be quick, must raise no
 * error for any value, and may start no subtransaction.  If the function would
 * refuse its other arguments, decline: PostgreSQL then reports them as usual.
 * Allocate in the current memory context, and free nothing.
 *
 * All that a rule needs is inline or comes with the request, so its library
 * does not link against caseopt and can be loaded before it.  Fields are only
 * ever added at the end of the request.
 */
#ifndef CASEOPT_PREIMAGE_H
#define CASEOPT_PREIMAGE_H

#include "fmgr.h"

/*
 * A cut is a place between the values of a type, in the order of its default
 * btree operator class.  So infinities are values like any other, and NaN is
 * the last one.  text and varchar are in byte order, whatever their collation.
 *
 * An outputs interval over integers, floats, dates or timestamps has no
 * PREIMAGE_AFTER: it has the cut before the next value instead.  For dates and
 * timestamps, that value may lie outside the range that the type accepts.
 */
typedef enum PreimageSide
{
	PREIMAGE_FIRST,	 /* before every value */
	PREIMAGE_BEFORE, /* just before "value" */
	PREIMAGE_AFTER,	 /* just after "value" */
	PREIMAGE_LAST	 /* after every value */
} PreimageSide;

typedef struct PreimageCut
{
	Datum value; /* unused for PREIMAGE_FIRST and PREIMAGE_LAST */
	PreimageSide side;
} PreimageCut;

/* The values between two cuts.  x >= 3 AND x < 4 runs from before 3 to before 4. */
typedef struct PreimageInterval
{
	PreimageCut from;
	PreimageCut to;
} PreimageInterval;

/*
 * An input for which the function returns NULL is not in the preimage.  One
 * for which it raises an error may be on either side.
 */
typedef enum PreimageAnswer
{
	PREIMAGE_DECLINED, /* what was added is ignored */
	PREIMAGE_OUTER,	   /* the whole preimage was added, maybe more: the query's test stays */
	PREIMAGE_EXACT	   /* just the preimage was added: the range may replace the test */
} PreimageAnswer;

/*
 * What a rule may claim about the order of its function, for all inputs and
 * with the other arguments as given.  An index on the column then serves ORDER
 * BY, min() and DISTINCT on the function.  Each claim also says that the result
 * is never NULL unless the input is, and that equal inputs give equal results.
 *
 * NaN is the last value, so a function that keeps it NaN can rise.  One that
 * falls is not trusted with a column that can hold NaN.
 */
typedef enum PreimageOrder
{
	PREIMAGE_UNORDERED,
	PREIMAGE_NEVER_DECREASES,
	PREIMAGE_NEVER_INCREASES,
	PREIMAGE_INCREASES, /* strictly: no two inputs share a result */
	PREIMAGE_DECREASES
} PreimageOrder;

typedef struct PreimageRequest PreimageRequest;

typedef bool (*PreimageTest)(PreimageRequest *request, Datum input, void *arg);

/* A rule changes nothing here but null_matches and order.  A domain appears as its base type. */
struct PreimageRequest
{
	/* The call.  args[argument] is the unknown; the others are given, and not NULL. */
	Oid function;
	Oid collation;
	int nargs;
	int argument; /* counts from 0 */
	const Datum *args;
	const Oid *argtypes;
	Oid input_type; /* argtypes[argument] */
	Oid output_type;

	/* The question: sorted intervals that are not empty and do not touch.  There may be none. */
	int noutputs;
	const PreimageInterval *outputs;

	/*
	 * The input is known to lie in these intervals, and the answer has to be
	 * right only within them.  At first they are the whole type.  A rule that
	 * declines is asked again if other conditions limit the input, which is how
	 * extract(month ...) finds a finite answer beside a year.
	 */
	int nknown;
	const PreimageInterval *known;

	/*
	 * Starts as true if the function is not strict.  Clear it if the result for
	 * a NULL input is not among the outputs; otherwise the test stays.
	 */
	bool null_matches;

	/* Adds inputs to the answer.  Any order will do, as will overlaps and empty intervals. */
	void (*add)(PreimageRequest *request, PreimageCut from, PreimageCut to);

	/* Compare two values of the type, returning less than, equal to or greater than zero. */
	int (*compare_inputs)(PreimageRequest *request, Datum a, Datum b);
	int (*compare_outputs)(PreimageRequest *request, Datum a, Datum b);

	/*
	 * Bisects the input type, for a test that is false up to some value and true
	 * from there on, and sets *cut to that place.  The test sees at most 65
	 * values, all valid; they may be infinite or NaN.  Returns false unless the
	 * type is an integer, a float, a date or a timestamp.
	 */
	bool (*search)(PreimageRequest *request, PreimageTest test, void *arg, PreimageCut *cut);

	/*
	 * The rest is there from caseopt 1.1.  The order starts as PREIMAGE_UNORDERED,
	 * and counts only if the rule does not decline.  It may always be set, but
	 * it is read only under wants_order, so a costly proof can wait for that.
	 */
	PreimageOrder order;
	bool wants_order;
	struct OrderNotes *notes; /* for built-in rules */
};

#define PG_GETARG_PREIMAGE_REQUEST() ((PreimageRequest *) PG_GETARG_POINTER(0))
#define PG_RETURN_PREIMAGE(answer) PG_RETURN_INT32(answer)

static inline PreimageCut
preimage_first(void)
{
	return (PreimageCut){(Datum) 0, PREIMAGE_FIRST};
}

static inline PreimageCut
preimage_before(Datum value)
{
	return (PreimageCut){value, PREIMAGE_BEFORE};
}

static inline PreimageCut
preimage_after(Datum value)
{
	return (PreimageCut){value, PREIMAGE_AFTER};
}

static inline PreimageCut
preimage_last(void)
{
	return (PreimageCut){(Datum) 0, PREIMAGE_LAST};
}

static inline bool
preimage_has_value(PreimageCut cut)
{
	return cut.side == PREIMAGE_BEFORE || cut.side == PREIMAGE_AFTER;
}

/* Does this output come after the cut? */
static inline bool
preimage_is_beyond(PreimageRequest *request, Datum output, PreimageCut cut)
{
	int order;

	if (!preimage_has_value(cut))
		return cut.side == PREIMAGE_FIRST;
	order = request->compare_outputs(request, output, cut.value);
	return order > 0 || (order == 0 && cut.side == PREIMAGE_BEFORE);
}

/* Is this output one of those asked about? */
static inline bool
preimage_is_wanted(PreimageRequest *request, Datum output)
{
	for (int i = 0; i < request->noutputs; i++)
	{
		if (!preimage_is_beyond(request, output, request->outputs[i].to))
			return preimage_is_beyond(request, output, request->outputs[i].from);
	}
	return false;
}

#endif /* CASEOPT_PREIMAGE_H */

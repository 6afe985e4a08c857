/*
 * comparison.h
 *		What a comparison on a function of a column says about the column.
 *
 * This is all that the planner side knows of src/preimage.  Nothing here
 * raises an error for any value, unit or zone: it declines instead.
 */
#ifndef CASEOPT_COMPARISON_H
#define CASEOPT_COMPARISON_H

#include "nodes/primnodes.h"

#include "common/reason.h"

/*
 * A clause of the form f(g(column, ...), ...) OP comparand, either way round.
 * OP is a btree comparison or <>, also under ANY or ALL, or IS [NOT] DISTINCT
 * FROM.  IS [NOT] NULL counts as the last, with a NULL comparand of its own.
 * OP may also be LIKE, ILIKE or ^@, with the pattern as the comparand.
 * Every expression off the path to the column is an "input".
 */
typedef struct Comparison
{
	Expr *clause;
	Var *column;
	Expr *operand;			 /* the side of the clause that holds the column */
	bool wrapped;			 /* false for a bare column, which serves only to narrow others */
	bool follows_settings;	 /* may its range change with TimeZone or another setting? */
	bool needs_plan_time;	 /* its rules may be asked only while planning, about constants */
	bool repeats;			 /* it has a range only where others limit the column */
	bool spells_out;		 /* its range is the spellings of a word, in a text column */
	bool loose;				 /* its range may hold far more rows than pass */
	List *inputs;			 /* the Expr nodes within clause, comparand first */
	struct CallChain *chain; /* private */
} Comparison;

typedef struct ColumnRange
{
	List *originals; /* the Comparisons that it was derived from */
	Expr *test;		 /* true for every row on which all the originals are true */
	bool exact;		 /* and for no other row; it may be NULL where they are false, or the reverse */
} ColumnRange;

/*
 * Takes a clause apart, if it compares a column of range table entry "relid"
 * and its inputs use no column of that entry.  The clause is not copied, and
 * no input is read yet.  The caller has ruled out volatile functions.
 *
 * Returns NULL otherwise.  If "why_not" is not NULL and the clause compares a
 * function of such a column, it gets the reason.
 */
extern Comparison *comparison_parse(Expr *clause, Index relid, Verdict *why_not);

/*
 * The range of the column for the conjunction of some comparisons on it, all
 * of whose inputs are Consts.  Comparisons that give nothing are left out of
 * the originals.  Returns false, and sets *why_not, if no wrapped one is left.
 */
extern bool comparison_range(List *comparisons, ColumnRange *range, Verdict *why_not);

/* For one that repeats: the share of its field's values that pass.  False if that is unknown. */
extern bool comparison_share(const Comparison *comparison, double *share);

/*
 * The rest is for bounds that are computed at run time.
 *
 * comparison_boundable() returns those of the comparisons, whatever their
 * inputs are, that together can be expected to limit the column.  *lower and
 * *upper say which bounds are worth having.
 */
extern List *comparison_boundable(List *comparisons, bool *lower, bool *upper);

/*
 * Builds column >= bound or column <= bound.  The bound has the type that
 * comparison_bound_type() returns.
 */
extern Oid comparison_bound_type(const Var *column);
extern Expr *comparison_bound_test(Var *var, bool upper, Expr *bound);

/* The closed interval from bounds[0] to bounds[1]. */
typedef struct HullPiece
{
	Datum bounds[2];
} HullPiece;

/* Into how many pieces is it worth splitting the hull, since the values come as a list? */
extern int comparison_piece_count(List *comparisons);

#define MAX_HULL_PIECES 8

/*
 * Encloses the range in at most "count" pieces, from the values that the Const
 * inputs hold now; the caller overwrites them between calls.  Where a rule
 * declines, the one piece is the whole type.  Returns how many there are.
 */
extern int comparison_hull(List *comparisons, HullPiece *pieces, int count);

/*
 * A test for the rows that may pass although the hull leaves them out, which
 * must be ORed with the bound tests, or NULL if there are none.  A NULL column
 * can pass IS NOT DISTINCT FROM $1.  to_char(t, 'YYYY') = $1 also matches a
 * year before Christ, and a hull around both would be of no use.
 */
extern Expr *comparison_outside_hull(List *comparisons);

/* The hull when there is no comparison to ask, for a type from comparison_bound_type(). */
extern HullPiece comparison_whole_type(Oid bound_type);

#endif /* CASEOPT_COMPARISON_H */

/*
 * derive.h
 *		The conditions on bare columns that follow from a relation's filters.
 */
#ifndef CASEOPT_DERIVE_H
#define CASEOPT_DERIVE_H

#include "nodes/pathnodes.h"

/* What the size of a range says about the rows that pass, from most to least. */
typedef enum RangeFit
{
	FIT_CLOSE,
	FIT_LOOSE,	  /* they may be far fewer */
	FIT_REDUNDANT /* nothing that is not known without it */
} RangeFit;

typedef struct Derived
{
	List *originals; /* the clauses that it stands for */
	Expr *range;	 /* true wherever they, and the other clauses, all are */
	bool exact;		 /* may it replace them? */
	RangeFit fit;
	int64 cost; /* of planning with it, in the budget's units */
} Derived;

typedef enum DeriveFlags
{
	DERIVE_QUIETLY = 1 << 0,	/* record no reasons: these clauses come up again */
	DERIVE_CONSTANTS = 1 << 1,	/* nothing that is computed at run time */
	DERIVE_PRUNING = 1 << 2,	/* bounds are computed before any scan of the table starts */
	DERIVE_NO_BOUNDS = 1 << 3,	/* so few rows are read that run-time bounds would not pay */
	DERIVE_NO_PERIODS = 1 << 4, /* nor ranges for a field that repeats */
} DeriveFlags;

/* A quick test that passes over ordinary clauses such as id = 42. */
extern bool derive_is_candidate(const Expr *clause);
extern bool derive_has_candidate(List *restrictinfos);

/*
 * Returns a list of Derived for a list of ANDed clauses on the relation "relid",
 * with which they share nodes.  The plan comes to depend on the privileges of
 * the functions in their originals.  "planning" must be set.
 */
extern List *derive_ranges(PlannerInfo *root, Index relid, List *clauses, int flags);

#endif /* CASEOPT_DERIVE_H */

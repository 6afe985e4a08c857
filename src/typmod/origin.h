/*
 * origin.h
 *		Following a column back to the expressions that compute it.
 */
#ifndef CASEOPT_TYPMOD_ORIGIN_H
#define CASEOPT_TYPMOD_ORIGIN_H

#include "nodes/parsenodes.h"

/* A query, and the queries around it, to which its Vars may refer. */
typedef struct Scope
{
	Query *query;
	struct Scope *outer;
} Scope;

/* An expression that computes a column, in the query that it belongs to.  Neither is copied. */
typedef struct Origin
{
	Node *expr;
	Scope *scope;
} Origin;

extern Scope *scope_make(Query *query, Scope *outer);
extern Origin *origin_make(Node *expr, Scope *scope);

/* The range table entry that a Var refers to. */
extern RangeTblEntry *scope_entry(Scope *scope, const Var *var);

/* A copy of the view's query, read without a lock.  NULL if the view has just been dropped. */
extern Query *view_definition(Oid view);

/*
 * These return one Origin, or one for each branch of a set operation, where a
 * branch may be of another type.  NIL means that the column cannot be followed.
 */
extern List *column_origins(Scope *scope, AttrNumber column);
extern List *var_origins(Scope *scope, const Var *var, bool enter_views);

#endif /* CASEOPT_TYPMOD_ORIGIN_H */

/*
 * arms.c
 *		What the arms of a conditional say about its typmod.
 *
 * A conditional returns one of its arms unchanged, so a typmod that admits
 * every arm is true of the result.  The arms of
 *
 *		CASE WHEN a THEN price ELSE COALESCE(cost, 0.00) END
 *
 * are price, cost and 0.00: nesting does not matter, and neither does order
 * or repetition.  So each expression is read once, however many paths lead to
 * it.  Without that, COALESCE(x, x) over n levels of subqueries costs 2^n.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "common/extension.h"
#include "common/settings.h"
#include "common/symbol.h"
#include "common/expr_build.h"
#include "typmod/arms.h"
#include "typmod/merge_typmods.h"

typedef struct SeenEntry
{
	Node *expr;
	char status;
} SeenEntry;

#define SH_PREFIX seen
#define SH_ELEMENT_TYPE SeenEntry
#define SH_KEY_TYPE Node *
#define SH_KEY expr
#define SH_HASH_KEY(table, key) murmurhash32((uint32) (uintptr_t) (key))
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/*
 * Other queries' columns wait in a queue, because a chain of CTEs can be
 * longer than the stack is deep.  Those outside any conditional go first.
 */
typedef struct Search
{
	Arms *arms;
	List *outside;
	List *inside;
	seen_hash *seen;
} Search;

/* nvl(a, b), nvl2(test, a, b) and decode(value, key, a, key, b, ... [, default]) */
static List *
orafce_arms(const FuncExpr *call)
{
	char *symbol = function_symbol(call->funcid, "orafce");
	int count = list_length(call->args);
	List *arms = NIL;

	if (symbol == NULL)
		return NIL;
	if (strcmp(symbol, "ora_nvl") == 0)
		return call->args;
	if (strcmp(symbol, "ora_nvl2") == 0)
		return list_copy_tail(call->args, 1);
	if (strcmp(symbol, "ora_decode") != 0)
		return NIL;

	for (int i = 2; i < count; i++)
	{
		if (i % 2 == 0 || i == count - 1)
			arms = lappend(arms, list_nth(call->args, i));
	}
	return arms;
}

pg_attribute_hot List *
conditional_arms(Node *expr)
{
	switch (nodeTag(expr))
	{
		case T_CaseExpr:
			return case_results((CaseExpr *) expr);
		case T_CoalesceExpr:
			return ((CoalesceExpr *) expr)->args;
		case T_MinMaxExpr:
			return ((MinMaxExpr *) expr)->args;
		case T_NullIfExpr:
			return list_make1(linitial(((NullIfExpr *) expr)->args));
		case T_FuncExpr:
			return orafce_arms((FuncExpr *) expr);
		default:
			return NIL;
	}
}

static pg_attribute_hot void
add_typmod(Arms *arms, int32 typmod)
{
	MergeResult result = MERGE_OK;

	if (arms->typmod < 0)
		arms->typmod = typmod;
	else
		result = typmod_merge(arms->type, arms->typmod, typmod, &arms->typmod);

	if (result != MERGE_OK)
		arms->unbounded = true;
	if (result == MERGE_CONFLICT && !arms->conflicting)
	{
		arms->conflicting = true;
		arms->conflict[0] = arms->typmod;
		arms->conflict[1] = typmod;
	}

	/* Later arms can only conflict with the more specific one: a point with an SRID, say. */
	if (result == MERGE_NONE)
		arms->typmod = Max(arms->typmod, typmod);
}

/* An arm that cannot be looked into. */
static void
add_arm(Arms *arms, Node *expr)
{
	int32 typmod = exprTypmod(expr);

	if (typmod >= 0)
		add_typmod(arms, typmod);
	else if (IsA(expr, Const) && ((Const *) expr)->constisnull)
		return;
	else if (is_literal(expr))
		arms->literals = lappend(arms->literals, expr);
	else
		arms->unbounded = true;
}

/* An arm that is converted to the column's type, which keeps no typmod but a domain's. */
static void
add_converted_arm(Arms *arms, Node *expr)
{
	int32 typmod = -1;
	Node *literal = NULL;

	if (getBaseTypeAndTypmod(exprType(expr), &typmod) == arms->type && typmod >= 0)
	{
		add_typmod(arms, typmod);
		return;
	}

	if (is_literal(expr))
		literal = coerce_to_target_type(NULL, expr, exprType(expr), arms->type, -1,
										COERCION_IMPLICIT, COERCE_IMPLICIT_CAST, -1);
	if (literal != NULL)
		arms->literals = lappend(arms->literals, literal);
	else
		arms->unbounded = true;
}

/* Looks through what the parser adds.  A cast that the user wrote stays, and so opts out. */
static Node *
strip_implicit(Node *expr)
{
	for (;;)
	{
		if (IsA(expr, CollateExpr))
			expr = (Node *) ((CollateExpr *) expr)->arg;
		else if (IsA(expr, RelabelType) && ((RelabelType *) expr)->resulttypmod < 0 &&
				 ((RelabelType *) expr)->relabelformat == COERCE_IMPLICIT_CAST)
			expr = (Node *) ((RelabelType *) expr)->arg;
		else
			return expr;
	}
}

/* A view is never entered: its columns have the types that it was created with. */
static List *
origins_behind(Node *expr, Scope *scope)
{
	if (IsA(expr, Var))
		return var_origins(scope, (Var *) expr, false);
	if (IsA(expr, SubLink) && ((SubLink *) expr)->subLinkType == EXPR_SUBLINK)
		return column_origins(scope_make(castNode(Query, ((SubLink *) expr)->subselect), scope), 1);
	return NIL;
}

static pg_attribute_hot void
visit(Search *search, Node *expr, Scope *scope, bool inside)
{
	Arms *arms = search->arms;
	List *parts;
	ListCell *lc;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();

	expr = strip_implicit(expr);
	if (exprType(expr) != arms->type)
		add_converted_arm(arms, expr);
	else if ((parts = conditional_arms(expr)) != NIL)
	{
		if (!inside)
			arms->outermost = lappend(arms->outermost, origin_make(expr, scope));
		foreach(lc, parts)
			visit(search, lfirst(lc), scope, true);
	}
	else if ((parts = origins_behind(expr, scope)) == NIL)
	{
		add_arm(arms, expr);
		arms->has_plain_branch |= !inside && contain_var_clause(expr);
	}
	else if (inside)
		search->inside = list_concat(search->inside, parts);
	else
		search->outside = list_concat(search->outside, parts);
}

/* The queue grows while it is read. */
static pg_attribute_hot void
visit_queue(Search *search, List **queue, bool inside)
{
	for (int i = 0; i < list_length(*queue); i++)
	{
		Origin *origin = list_nth(*queue, i);
		bool found;

		if (search->seen == NULL)
			search->seen = seen_create(CurrentMemoryContext, 16, NULL);
		seen_insert(search->seen, origin->expr, &found);
		if (!found)
			visit(search, origin->expr, origin->scope, inside);
	}
}

/* Turns away the columns of most queries before any catalog is read. */
static bool
may_hide_conditional(Node *expr, Scope *scope)
{
	switch (nodeTag(expr))
	{
		case T_Var:
			return scope_entry(scope, (Var *) expr)->rtekind != RTE_RELATION;
		case T_Const:
		case T_Param:
		case T_OpExpr:
		case T_Aggref:
			return false;
		default:
			return true;
	}
}

/* With a column number, expr is that column of a set operation, and names only its first branch. */
static pg_attribute_hot bool
collect_arms(Arms *arms, Scope *scope, Node *expr, AttrNumber set_column)
{
	Search search = {.arms = arms};

	if (!may_hide_conditional(expr, scope) || !OidIsValid(typmod_input_function(exprType(expr))))
		return false;

	*arms = (Arms){.type = exprType(expr), .typmod = -1};
	if (set_column != InvalidAttrNumber)
		search.outside = column_origins(scope, set_column);
	else
		visit(&search, expr, scope, false);
	visit_queue(&search, &search.outside, false);
	visit_queue(&search, &search.inside, true);
	arms->path = search.outside;

	if (search.seen != NULL)
		seen_destroy(search.seen);
	return arms->outermost != NIL;
}

pg_attribute_hot bool
arms_of_column(Arms *arms, Scope *scope, const TargetEntry *column)
{
	return !column->resjunk &&
		   collect_arms(arms, scope, (Node *) column->expr,
						scope->query->setOperations != NULL ? column->resno : InvalidAttrNumber);
}

bool
arms_of_expression(Arms *arms, Scope *scope, Node *expr)
{
	return collect_arms(arms, scope, expr, InvalidAttrNumber);
}

pg_attribute_hot Fit
arms_fit(const Arms *arms, int32 typmod)
{
	int32 merged;
	Fit fit;

	if (arms->unbounded || typmod < 0)
		return FIT_NONE;
	if (arms->typmod >= 0 &&
		(typmod_merge(arms->type, arms->typmod, typmod, &merged) != MERGE_OK || merged != typmod))
		return FIT_NONE;

	fit = literals_fit(arms->literals, typmod);
	if (fit == FIT_PADDED && !(caseopt_pad_literals && caseopt_enabled && extension_exists()))
		return FIT_NONE;
	return fit;
}

pg_attribute_hot void
arms_report_conflict(const Arms *arms, const char *column)
{
	if (!arms->conflicting || caseopt_on_typmod_conflict == TYPMOD_CONFLICT_IGNORE ||
		!caseopt_enabled || !extension_exists())
		return;

	ereport(caseopt_on_typmod_conflict == TYPMOD_CONFLICT_ERROR ? ERROR : WARNING,
			(errcode(ERRCODE_DATATYPE_MISMATCH),
			 errmsg("column \"%s\" mixes the types %s and %s", column,
					format_type_with_typemod(arms->type, arms->conflict[0]),
					format_type_with_typemod(arms->type, arms->conflict[1])),
			 errhint("Convert the arms to one type, or cast one of them to %s to allow the mix.",
					 format_type_be(arms->type))));
}

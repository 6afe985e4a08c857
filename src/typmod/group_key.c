/*
 * group_key.c
 *		Putting a cast on an output column that is a GROUP BY key.
 *
 * The cast becomes the key, so that the planner still knows the column to be
 * unique.  Whatever repeats the key must then repeat the cast:
 *
 *		SELECT k, k + 1 ... GROUP BY k
 *		SELECT k::numeric(12,2), k::numeric(12,2) + 1 ... GROUP BY k::numeric(12,2)
 *
 * Where the parser has replaced the repetitions by Vars of a range table entry
 * for the keys, that entry gets the cast and the Vars get its typmod.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"

#include "common/compat.h"
#include "typmod/cast.h"
#include "typmod/group_key.h"

typedef struct Rekeying
{
	Node *key;
	Node *cast;
	Var *reference; /* the Var that stands for the key, or NULL */
	List *all_keys;
	bool failed;
} Rekeying;

static Node *
rekey(Node *node, void *context)
{
	Rekeying *state = context;

	if (node == NULL)
		return NULL;
	if (equal(node, state->key))
		return copyObject(state->cast);
	if (equal(node, state->reference))
	{
		Var *var = copyObject((Var *) node);

		var->vartypmod = exprTypmod(state->cast);
		return (Node *) var;
	}
	if (list_member(state->all_keys, node))
		return node;
	if (IsA(node, Aggref))
	{
		state->failed |= contain_var_clause((Node *) ((Aggref *) node)->aggdirectargs);
		return node;
	}

	/*
	 * A Var that is left may belong to the key under a join's alias.  A
	 * subquery can use only a key that is a bare column.
	 */
	state->failed |= IsA(node, Var) || (IsA(node, SubLink) && IsA(state->key, Var));
	return expression_tree_mutator(node, rekey, context);
}

static Rekeying
begin_rekeying(Query *query, const TargetEntry *column, int32 typmod)
{
	Node *expr = (Node *) column->expr;
	Node *key = expand_group_keys(query, expr);
	List *keys = get_sortgrouplist_exprs(query->groupClause, query->targetList);

	return (Rekeying){.key = key,
					  .cast = cast_expression(copyObject(key), exprType(key), typmod),
					  .reference = IsA(expr, Var) && !equal(expr, key) ? (Var *) expr : NULL,
					  .all_keys =
						  list_concat_copy(keys, (List *) expand_group_keys(query, (Node *) keys))};
}

bool
can_cast_group_key(Query *query, const TargetEntry *column, int32 typmod)
{
	Rekeying state = begin_rekeying(query, column, typmod);

	rekey((Node *) query->targetList, &state);
	rekey(query->havingQual, &state);
	return !state.failed;
}

void
cast_group_key(Query *query, TargetEntry *column, int32 typmod)
{
	Rekeying state = begin_rekeying(query, column, typmod);
	ListCell *lc;

	foreach(lc, query->targetList)
	{
		TargetEntry *entry = lfirst(lc);

		entry->expr = (Expr *) rekey((Node *) entry->expr, &state);
	}
	query->havingQual = rekey(query->havingQual, &state);

	if (state.reference != NULL)
	{
		List *keys = rte_group_keys(rt_fetch(state.reference->varno, query->rtable));

		lfirst(list_nth_cell(keys, state.reference->varattno - 1)) = state.cast;
	}
}

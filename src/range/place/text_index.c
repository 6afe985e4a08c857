/*
 * text_index.c
 *		Wording a range on text so that the column's index can take it.
 *
 * "C", "POSIX", the default collation of a C database and text_pattern_ops all
 * compare bytes.  But an index serves only a test with its own collation and
 * one of its own operators.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "utils/lsyscache.h"

#include "common/compat.h"
#include "range/place/text_index.h"

bool
compares_bytes(Oid family, int strategy, Oid collation)
{
	if (family == TEXT_PATTERN_BTREE_FAM_OID)
		return true;
	if (family != TEXT_BTREE_FAM_OID || !OidIsValid(collation))
		return false;
	return strategy == BTEqualStrategyNumber ? get_collation_isdeterministic(collation)
											 : lc_collate_is_c(collation);
}

static void
adapt_test(const RelOptInfo *rel, Node *operand, Oid *opno, Oid *function, Oid *collation)
{
	int strategy = get_op_opfamily_strategy(*opno, TEXT_BTREE_FAM_OID);
	Oid chosen_family = InvalidOid;
	Oid chosen_collation = InvalidOid;
	ListCell *lc;

	if (strategy == InvalidStrategy ||
		*opno != get_opfamily_member(TEXT_BTREE_FAM_OID, TEXTOID, TEXTOID, (int16) strategy) ||
		!compares_bytes(TEXT_BTREE_FAM_OID, strategy, *collation))
		return;

	foreach(lc, rel->indexlist)
	{
		IndexOptInfo *index = lfirst(lc);

		for (int column = 0; column < index->nkeycolumns; column++)
		{
			if (!match_index_to_operand(operand, column, index))
				continue;
			if (index->indexcollations[column] == *collation &&
				op_in_opfamily(*opno, index->opfamily[column]))
				return;
			if (compares_bytes(index->opfamily[column], strategy, index->indexcollations[column]))
			{
				chosen_family = index->opfamily[column];
				chosen_collation = index->indexcollations[column];
			}
		}
	}

	if (OidIsValid(chosen_family))
	{
		*opno = get_opfamily_member(chosen_family, TEXTOID, TEXTOID, (int16) strategy);
		*function = get_opcode(*opno);
		*collation = chosen_collation;
	}
}

static Node *
adapt_condition(Node *node, void *rel)
{
	if (is_andclause(node) || is_orclause(node) || IsA(node, List))
		return expression_tree_mutator(node, adapt_condition, rel);

	if (IsA(node, OpExpr) && OidIsValid(((OpExpr *) node)->inputcollid))
	{
		OpExpr *op = copyObject((OpExpr *) node);

		adapt_test(rel, linitial(op->args), &op->opno, &op->opfuncid, &op->inputcollid);
		return (Node *) op;
	}
	if (IsA(node, ScalarArrayOpExpr) && OidIsValid(((ScalarArrayOpExpr *) node)->inputcollid))
	{
		ScalarArrayOpExpr *op = copyObject((ScalarArrayOpExpr *) node);

		adapt_test(rel, linitial(op->args), &op->opno, &op->opfuncid, &op->inputcollid);
		return (Node *) op;
	}
	return node;
}

Expr *
text_range_for_indexes(const RelOptInfo *rel, Expr *range)
{
	return (Expr *) adapt_condition((Node *) range, unconstify(RelOptInfo *, rel));
}

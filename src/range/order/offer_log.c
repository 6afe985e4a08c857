/*
 * offer_log.c
 *		Finding out which of the offered paths a plan has taken.
 *
 * An ordered path becomes a stock index scan, which bears no mark.  It counts
 * as taken if the plan reads that index, and nothing above discards its order.
 */
#include "postgres.h"

#include "common/decision.h"
#include "common/plan_tree.h"
#include "range/order/index_skip.h"
#include "range/order/offer_log.h"
#include "range/planning.h"

typedef struct Offer
{
	PlannerInfo *root;
	Expr *key;
	Oid index; /* InvalidOid for a key alone */
	Reason if_taken;
	Decision decision;
} Offer;

typedef enum IndexUse
{
	ANY_ORDER,
	IN_ORDER,
	SKIPPED
} IndexUse;

static void
remember(PlannerInfo *root, Index relid, Expr *key, Oid index, Reason if_taken)
{
	Offer *offer;

	if (!decisions_wanted())
		return;
	offer = palloc(sizeof(Offer));
	*offer = (Offer){root, key, index, if_taken, decision_prepare(root, relid, (Node *) key)};
	planning->offers = lappend(planning->offers, offer);
}

void
note_ordered_key(PlannerInfo *root, RelOptInfo *rel, Expr *key)
{
	remember(root, rel->relid, key, InvalidOid, REASON_NONE);
}

void
note_offer(PlannerInfo *root, IndexOptInfo *index, Expr *key, Reason if_taken)
{
	ListCell *lc;

	planning->survey->altered_paths = true;
	foreach(lc, planning->offers)
	{
		const Offer *old = lfirst(lc);

		if (!OidIsValid(old->index) && old->root == root && equal(old->key, key))
			planning->offers = foreach_delete_current(planning->offers, lc);
	}
	remember(root, index->rel->relid, key, index->indexoid, if_taken);
}

static void
report_index(Oid index, IndexUse use)
{
	ListCell *lc;

	foreach(lc, planning->offers)
	{
		const Offer *offer = lfirst(lc);

		if (offer->index == index &&
			use == (offer->if_taken == REASON_INDEX_IS_SKIPPED ? SKIPPED : IN_ORDER))
			decision_add_prepared(offer->decision, VERDICT(offer->if_taken));
	}
}

static void
visit(Plan **link, void *context)
{
	const Plan *plan = *link;
	IndexUse use = *(IndexUse *) context;

	if (IsA(plan, IndexScan))
		report_index(((const IndexScan *) plan)->indexid, use);
	else if (IsA(plan, IndexOnlyScan))
		report_index(((const IndexOnlyScan *) plan)->indexid, use);
	else if (IsA(plan, CustomScan) && ((const CustomScan *) plan)->methods == &index_skip_methods)
		use = SKIPPED;
	else if (IsA(plan, Limit))
		use = IN_ORDER;
	else if (IsA(plan, Agg))
		use = ((const Agg *) plan)->aggstrategy == AGG_SORTED ? IN_ORDER : ANY_ORDER;
	else if (IsA(plan, Sort) || IsA(plan, Hash))
		use = ANY_ORDER;
	plan_visit_children(*link, visit, &use);
}

void
report_offers(PlannedStmt *stmt)
{
	ListCell *lc;

	if (planning->offers == NIL)
		return;
	plan_visit_roots(stmt, visit, &(IndexUse){IN_ORDER});

	/* The decisions that were applied hide these. */
	foreach(lc, planning->offers)
	{
		const Offer *offer = lfirst(lc);

		decision_add_prepared(offer->decision,
							  VERDICT(OidIsValid(offer->index) ? REASON_OTHER_PLAN_IS_CHEAPER
															   : REASON_NO_INDEX_IN_ORDER));
	}
}

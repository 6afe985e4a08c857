/*
 * parse.c
 *		Takes a clause apart into an operator, a chain of calls and a column.
 *
 * Every clause of every query passes through here, so the cheap tests on the
 * shape of the tree come before any look at the catalogs.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "preimage/comparison/call_chain.h"
#include "preimage/registration/find_rule.h"
#include "preimage/rules/rules.h"

/* An operator across two types compares in the wider one, as if by this cast. */
static const struct
{
	Oid narrow;
	Oid wide;
	Oid cast;
} widenings[] = {
	{INT2OID, INT4OID, F_INT4_INT2},
	{INT2OID, INT8OID, F_INT8_INT2},
	{INT4OID, INT8OID, F_INT8_INT4},
	{FLOAT4OID, FLOAT8OID, F_FLOAT8_FLOAT4},
	{DATEOID, TIMESTAMPOID, F_TIMESTAMP_DATE},
	{DATEOID, TIMESTAMPTZOID, F_TIMESTAMPTZ_DATE},
	{TIMESTAMPOID, TIMESTAMPTZOID, F_TIMESTAMPTZ_TIMESTAMP},
};

typedef struct ColumnSearch
{
	Index relid;
	Index depth; /* of subqueries */
} ColumnSearch;

static bool
uses_relation_walker(Node *node, ColumnSearch *search)
{
	if (node == NULL || IsA(node, Const) || IsA(node, Param))
		return false;
	if (IsA(node, Var))
		return (Index) ((Var *) node)->varno == search->relid &&
			   ((Var *) node)->varlevelsup == search->depth;
	if (IsA(node, PlaceHolderVar) && ((PlaceHolderVar *) node)->phlevelsup == search->depth &&
		bms_is_member((int) search->relid, ((PlaceHolderVar *) node)->phrels))
		return true;
	if (IsA(node, Query))
	{
		ColumnSearch inner = {search->relid, search->depth + 1};

		return query_tree_walker((Query *) node, uses_relation_walker, &inner, 0);
	}
	return expression_tree_walker(node, uses_relation_walker, search);
}

bool
uses_relation(Node *node, Index relid)
{
	ColumnSearch search = {relid, 0};

	return uses_relation_walker(node, &search);
}

static bool
refuse(Verdict *why_not, Reason reason)
{
	if (why_not != NULL)
		*why_not = VERDICT(reason);
	return false;
}

/* For a call that has no rule, or none for the argument that holds the column. */
static bool
refuse_call(Verdict *why_not, Oid function, int argument)
{
	if (why_not == NULL)
		return false;
	*why_not = VERDICT(argument == RULE_ANY_ARGUMENT ? REASON_NO_RULE : REASON_NO_RULE_FOR_ARGUMENT,
					   .function = function);
	if (argument != RULE_ANY_ARGUMENT)
		why_not->particulars = psprintf("%d of %s", argument + 1, format_procedure(function));
	return false;
}

static Expr *
strip_relabels(Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	return expr;
}

static bool
is_call(const Expr *expr)
{
	return IsA(expr, FuncExpr) || IsA(expr, OpExpr) || IsA(expr, CoerceViaIO);
}

/* The order of an expression, unless a relabelling changes it, as integer to oid does. */
static const ValueOrder *
order_under_relabels(Expr *expr)
{
	const ValueOrder *order = order_of_type(exprType((Node *) expr));
	const ValueOrder *inner;

	if (order == NULL || !IsA(expr, RelabelType))
		return order;
	inner = order_under_relabels(((RelabelType *) expr)->arg);
	return inner != NULL && inner->type == order->type ? order : NULL;
}

/* A cast to text has the rule of the output function, and a cast from text only that of to_char. */
static bool
find_rule_of_cast(const CoerceViaIO *cast, Link *link, Verdict *why_not)
{
	const ValueOrder *result = order_of_type(cast->resulttype);
	const Expr *source = strip_relabels(cast->arg);
	const PreimageRule *rule;
	Oid function;
	bool is_varlena;

	if (result->kind == ORDER_INTEGER && IsA(source, FuncExpr) &&
		date_key_rule((const FuncExpr *) source, &link->rule))
	{
		link->args = ((const FuncExpr *) source)->args;
		return true;
	}
	if (result->kind != ORDER_TEXT)
		return refuse(why_not, REASON_CAST_FROM_TEXT);

	getTypeOutputInfo(exprType((Node *) cast->arg), &function, &is_varlena);
	if ((rule = builtin_rule(function)) == NULL)
		return refuse_call(why_not, function, RULE_ANY_ARGUMENT);
	link->rule = *rule;
	link->args = list_make1(cast->arg);
	return true;
}

static bool
find_rule_of_call(Expr *call, Link *link, Verdict *why_not)
{
	Oid function;

	if (IsA(call, CoerceViaIO))
		return find_rule_of_cast((CoerceViaIO *) call, link, why_not);
	if (IsA(call, FuncExpr))
	{
		function = ((FuncExpr *) call)->funcid;
		link->args = ((FuncExpr *) call)->args;
	}
	else
	{
		set_opfuncid((OpExpr *) call);
		function = ((OpExpr *) call)->opfuncid;
		link->args = ((OpExpr *) call)->args;
	}
	return find_rule(function, &link->rule) || refuse_call(why_not, function, RULE_ANY_ARGUMENT);
}

/* Finds the rule for a call, and the one argument through which the column comes. */
static bool
parse_call(Expr *call, Index relid, Link *link, Verdict *why_not)
{
	ListCell *cell;

	if (!find_rule_of_call(call, link, why_not))
		return false;

	link->argument = -1;
	foreach(cell, link->args)
	{
		if (!uses_relation(lfirst(cell), relid))
			continue;
		if (link->argument >= 0)
			return parse_sum(call, relid, link) || refuse(why_not, REASON_SEVERAL_ARGUMENTS);
		link->argument = foreach_current_index(cell);
	}
	if (link->argument < 0 ||
		(link->rule.argument != RULE_ANY_ARGUMENT && link->rule.argument != link->argument))
		link->rule.flags |= RULE_UNFIT;
	else if (link->rule.call_flags != NULL)
		link->rule.flags |= link->rule.call_flags(link->args, link->argument);
	if (link->rule.flags & RULE_UNFIT)
		return refuse_call(why_not, link->rule.function, link->argument);

	link->collation = exprInputCollation((Node *) call);
	return true;
}

/* Follows the operand down to its column. */
static bool
parse_operand(Comparison *comparison, Index relid, Verdict *why_not)
{
	CallChain *chain = comparison->chain;
	Expr *expr = comparison->operand;
	Link *outer = NULL;

	for (;;)
	{
		const ValueOrder *order = order_under_relabels(expr);
		Link *link;
		ListCell *cell;

		if (order == NULL)
			return refuse(why_not, REASON_NO_ORDER);
		if (outer != NULL)
			outer->input = order;
		else
			chain->order = order;

		expr = strip_relabels(expr);
		if (IsA(expr, Var) && ((Var *) expr)->varattno > 0)
		{
			comparison->column = (Var *) expr;
			chain->column_order = order;
			return true;
		}
		if (!is_call(expr))
			return refuse(why_not, REASON_NOT_A_CALL);
		if (list_length(chain->calls) == MAX_NESTED_CALLS)
			return refuse(why_not, REASON_NESTED_TOO_DEEPLY);

		link = palloc(sizeof(Link));
		if (!parse_call(expr, relid, link, why_not))
			return false;
		link->output = order;
		chain->calls = lappend(chain->calls, link);
		chain->flags |= link->rule.flags;
		foreach(cell, link->args)
		{
			if (foreach_current_index(cell) != link->argument)
				comparison->inputs = lappend(comparison->inputs, lfirst(cell));
		}
		expr = list_nth(link->args, link->argument);
		outer = link;
	}
}

/* Reads the operator's meaning from the default btree family of the operand's type. */
static bool
parse_operator(CallChain *chain, Oid opno, bool commuted)
{
	Oid family = lookup_type_cache(chain->order->type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	int strategy = get_op_opfamily_strategy(opno, family);

	if (strategy == InvalidStrategy)
	{
		strategy = get_op_opfamily_strategy(get_negator(opno), family);
		if (strategy != BTEqualStrategyNumber || chain->form == FORM_NULL_SAFE)
			return false;
		chain->negated = true;
	}
	chain->strategy = commuted ? BTCommuteStrategyNumber(strategy) : strategy;
	return chain->form != FORM_NULL_SAFE || strategy == BTEqualStrategyNumber;
}

/* Chooses the type in which the two sides are compared. */
static bool
reconcile_types(CallChain *chain)
{
	Oid type = exprType((Node *) chain->comparand);
	const ValueOrder *operand = chain->order;
	const ValueOrder *comparand;

	if (chain->form == FORM_ANY || chain->form == FORM_ALL)
		type = get_base_element_type(type);
	comparand = chain->comparand_order = OidIsValid(type) ? order_of_type(type) : NULL;
	if (comparand == NULL || comparand->type == operand->type)
		return comparand != NULL;

	for (size_t i = 0; i < lengthof(widenings); i++)
	{
		bool widen_operand =
			widenings[i].narrow == operand->type && widenings[i].wide == comparand->type;
		Link cast = {.input = operand, .output = comparand};

		if (!widen_operand &&
			(widenings[i].narrow != comparand->type || widenings[i].wide != operand->type))
			continue;
		if (!find_rule(widenings[i].cast, &cast.rule))
			return false;
		chain->flags |= cast.rule.flags;
		if (widen_operand)
		{
			chain->order = comparand;
			chain->calls = lcons(memcpy(palloc(sizeof(Link)), &cast, sizeof(Link)), chain->calls);
		}
		return true;
	}
	return false;
}

/*
 * Sets of text are in byte order, which equality follows under any deterministic
 * collation.  Only the outermost call can be asked in the collation's own order.
 */
static bool
reconcile_collation(CallChain *chain)
{
	Link *outermost = chain->calls != NIL ? linitial(chain->calls) : NULL;

	if (!OidIsValid(chain->collation) || !get_collation_isdeterministic(chain->collation))
		return false;
	if (chain->strategy == BTEqualStrategyNumber || lc_collate_is_c(chain->collation))
		return true;
	if (outermost == NULL || !(outermost->rule.flags & RULE_ANY_COLLATION) ||
		collation_has_rules(chain->collation))
		return false;
	chain->order = outermost->output = order_of_collation(chain->collation);
	return true;
}

static bool
is_matcher(Oid function)
{
	return function == F_TEXTLIKE || function == F_STARTS_WITH ||
		   (function == F_TEXTICLIKE && GetDatabaseEncoding() == PG_UTF8);
}

/* Recognises the forms of clause.  Returns the two sides, or NIL. */
static List *
parse_form(Expr *clause, CallChain *chain, Oid *opno)
{
	bool under_not = is_notclause(clause);

	if (under_not)
		clause = get_notclausearg(clause);

	if (IsA(clause, DistinctExpr) || (IsA(clause, OpExpr) && !under_not))
	{
		OpExpr *op = (OpExpr *) clause;

		chain->form = IsA(clause, OpExpr) ? FORM_SCALAR : FORM_NULL_SAFE;
		chain->negated = chain->form == FORM_NULL_SAFE && !under_not;
		set_opfuncid(op);
		if (chain->form == FORM_SCALAR && is_matcher(op->opfuncid))
		{
			chain->form = FORM_PATTERN;
			chain->strategy = BTEqualStrategyNumber;
			chain->matcher = op->opfuncid;
		}
		*opno = op->opno;
		chain->collation = op->inputcollid;
		return op->args;
	}
	if (IsA(clause, ScalarArrayOpExpr) && !under_not)
	{
		ScalarArrayOpExpr *op = (ScalarArrayOpExpr *) clause;

		chain->form = op->useOr ? FORM_ANY : FORM_ALL;
		*opno = op->opno;
		chain->collation = op->inputcollid;
		return op->args;
	}
	return NIL;
}

static bool
parse_comparison(Comparison *comparison, Index relid, Verdict *why_not)
{
	CallChain *chain = comparison->chain;
	Oid opno;
	List *sides = parse_form(comparison->clause, chain, &opno);
	bool commuted;

	if (list_length(sides) != 2)
		return false;
	commuted = !uses_relation(linitial(sides), relid);
	if (commuted && (chain->form == FORM_ANY || chain->form == FORM_ALL ||
					 chain->form == FORM_PATTERN || !uses_relation(lsecond(sides), relid)))
		return false;
	comparison->operand = commuted ? lsecond(sides) : linitial(sides);
	chain->comparand = commuted ? linitial(sides) : lsecond(sides);

	if (chain->matcher == F_TEXTICLIKE)
		comparison->operand =
			(Expr *) makeFuncExpr(F_LOWER_TEXT, TEXTOID, list_make1(comparison->operand),
								  chain->collation, chain->collation, COERCE_EXPLICIT_CALL);

	comparison->wrapped = is_call(strip_relabels(comparison->operand));
	if (!comparison->wrapped)
	{
		why_not = NULL;
		if (!IsA(strip_relabels(comparison->operand), Var) || chain->form == FORM_PATTERN)
			return false;
	}
	if (chain->form == FORM_PATTERN && pattern_starts_freely(chain))
		return refuse(why_not, REASON_PATTERN_STARTS_FREELY);
	if (!commuted && uses_relation((Node *) chain->comparand, relid))
		return refuse(why_not, REASON_SAME_TABLE);

	if (!parse_operand(comparison, relid, why_not))
		return false;
	if (chain->form != FORM_PATTERN && !parse_operator(chain, opno, commuted))
		return refuse(why_not, REASON_NOT_A_COMPARISON);
	if (!reconcile_types(chain))
		return refuse(why_not, REASON_UNLIKE_TYPES);
	if (chain->order->kind == ORDER_TEXT && !reconcile_collation(chain))
		return refuse(why_not, REASON_NOT_BYTEWISE);
	return true;
}

/* Reads IS [NOT] NULL as IS [NOT] DISTINCT FROM NULL.  On a bare column it narrows nothing. */
static bool
parse_null_test(Comparison *comparison, Index relid, Verdict *why_not)
{
	const NullTest *test = (const NullTest *) comparison->clause;
	CallChain *chain = comparison->chain;

	comparison->operand = test->arg;
	comparison->wrapped = is_call(strip_relabels(test->arg));
	if (test->argisrow || !comparison->wrapped || !uses_relation((Node *) test->arg, relid) ||
		!parse_operand(comparison, relid, why_not))
		return false;

	chain->form = FORM_NULL_SAFE;
	chain->strategy = BTEqualStrategyNumber;
	chain->negated = test->nulltesttype == IS_NOT_NULL;
	chain->comparand = (Expr *) makeNullConst(chain->order->type, -1, InvalidOid);
	chain->comparand_order = chain->order;

	/* A built-in function gives NULL only for NULL or an infinity, which no zone moves. */
	if (!(chain->flags & RULE_REGISTERED))
		chain->flags &= ~RULE_FOLLOWS_SETTINGS;
	return true;
}

Comparison *
comparison_parse(Expr *clause, Index relid, Verdict *why_not)
{
	CallChain chain = {0};
	Comparison comparison = {.clause = clause, .chain = &chain};

	if (IsA(clause, NullTest) ? !parse_null_test(&comparison, relid, why_not)
							  : !parse_comparison(&comparison, relid, why_not))
		return NULL;
	comparison.inputs = lcons(chain.comparand, comparison.inputs);
	comparison.follows_settings = (chain.flags & RULE_FOLLOWS_SETTINGS) != 0;
	comparison.needs_plan_time = (chain.flags & (RULE_PLAN_TIME_ONLY | RULE_NOT_STRICT)) != 0;
	comparison.repeats = (chain.flags & RULE_PERIODIC) != 0;
	comparison.spells_out =
		(chain.flags & RULE_FOLDS_CASE) && chain.column_order->kind == ORDER_TEXT;
	comparison.loose =
		comparison.spells_out || (chain.form == FORM_PATTERN && pattern_goes_on(&chain));
	comparison.chain = memcpy(palloc(sizeof(chain)), &chain, sizeof(chain));
	return memcpy(palloc(sizeof(comparison)), &comparison, sizeof(comparison));
}

/*
 * steadiness.c
 *		Whether a statement can change a setting while it runs.
 *
 *		SELECT ... WHERE (SELECT set_config('TimeZone', zone, true) FROM tenant) IS NOT NULL
 *			AND ts::date = '2024-01-10'
 *
 * PostgreSQL evaluates the cast for each row, under the zone of that moment.
 * A range or a batch evaluates it earlier, which comes to the same only if
 * nothing in between can call set_config().
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_trigger.h"
#include "nodes/execnodes.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "common/steadiness.h"

/* Like survey_node(), the other survey_ functions return true once the statement is unsteady. */
static bool survey_node(Node *node, void *context);

/* Applications often mark such a function STABLE, although it has an effect. */
static bool
mentions_set_config(Oid function)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	bool isnull;
	Datum body;
	char *source;
	bool found;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	body = SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosqlbody, &isnull);
	if (!isnull)
		found =
			strstr(TextDatumGetCString(body), ":funcid " CppAsString2(F_SET_CONFIG) " ") != NULL;
	else
	{
		body = SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosrc, &isnull);
		source = TextDatumGetCString(body);
		found = strstr(asc_tolower(source, strlen(source)), "set_config") != NULL;
	}
	ReleaseSysCache(tuple);
	return found;
}

/* A function that changes a setting for its caller has to be VOLATILE and PARALLEL UNSAFE. */
static bool
note_function(Oid function, void *context)
{
	StatementSurvey *survey = context;
	char volatility = func_volatile(function);

	survey->calls_volatile |= volatility == PROVOLATILE_VOLATILE;
	if (volatility == PROVOLATILE_IMMUTABLE || function == F_NEXTVAL)
		return false;

	if (function >= FirstNormalObjectId && mentions_set_config(function))
		survey->steadiness = UNSTEADY;
	else if (func_parallel(function) == PROPARALLEL_UNSAFE)
		survey->steadiness = volatility == PROVOLATILE_VOLATILE ? UNSTEADY : STEADY_IN_SCANS;
	return survey->steadiness == UNSTEADY;
}

/* Every aggregate is marked immutable, whatever it calls. */
static bool
survey_aggregate(Oid aggregate, StatementSurvey *survey)
{
	HeapTuple tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));
	Form_pg_aggregate form;
	List *functions;
	ListCell *lc;

	/* A window function need not be an aggregate. */
	if (!HeapTupleIsValid(tuple))
		return false;
	form = (Form_pg_aggregate) GETSTRUCT(tuple);
	functions = list_make5_oid(form->aggtransfn, form->aggfinalfn, form->aggmtransfn,
							   form->aggminvtransfn, form->aggmfinalfn);
	ReleaseSysCache(tuple);

	foreach(lc, functions)
		if (OidIsValid(lfirst_oid(lc)) && note_function(lfirst_oid(lc), survey))
			return true;
	return false;
}

static bool
is_given(const FuncExpr *call, const Node *argument)
{
	ListCell *lc;

	foreach(lc, call->args)
	{
		const Node *given = lfirst(lc);

		if (argument == (IsA(given, NamedArgExpr) ? (Node *) ((NamedArgExpr *) given)->arg : given))
			return true;
	}
	return false;
}

/* The planner has yet to fill in the arguments that the call leaves out. */
static bool
survey_defaults(const FuncExpr *call, StatementSurvey *survey)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(call->funcid));
	List *arguments = NIL;
	ListCell *lc;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", call->funcid);
	if (list_length(call->args) < ((Form_pg_proc) GETSTRUCT(tuple))->pronargs)
		arguments = expand_function_arguments(call->args, false, call->funcresulttype, tuple);
	ReleaseSysCache(tuple);

	foreach(lc, arguments)
		if (!is_given(call, lfirst(lc)) && survey_node(lfirst(lc), survey))
			return true;
	return false;
}

static bool
survey_domain(Oid domain, StatementSurvey *survey)
{
	DomainConstraintRef *ref = palloc(sizeof(DomainConstraintRef));
	ListCell *lc;

	InitDomainConstraintRef(domain, ref, CurrentMemoryContext, false);
	foreach(lc, ref->constraints)
		if (survey_node((Node *) lfirst_node(DomainConstraintState, lc)->check_expr, survey))
			return true;
	return false;
}

/* The code that a node runs without naming it. */
static inline bool
survey_hidden_calls(Node *node, StatementSurvey *survey)
{
	switch (nodeTag(node))
	{
		case T_Aggref:
			return ((Aggref *) node)->aggfnoid >= FirstGenbkiObjectId &&
				   survey_aggregate(((Aggref *) node)->aggfnoid, survey);
		case T_WindowFunc:
			return ((WindowFunc *) node)->winfnoid >= FirstGenbkiObjectId &&
				   survey_aggregate(((WindowFunc *) node)->winfnoid, survey);
		case T_FuncExpr:
			return ((FuncExpr *) node)->funcid >= FirstGenbkiObjectId &&
				   survey_defaults((FuncExpr *) node, survey);
		case T_CoerceToDomain:
			return survey_domain(((CoerceToDomain *) node)->resulttype, survey);
		default:
			return false;
	}
}

static pg_attribute_hot bool
survey_node(Node *node, void *context)
{
	StatementSurvey *survey = context;

	if (node == NULL || IsA(node, Var) || IsA(node, Const))
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, survey_node, survey, QTW_EXAMINE_RTES_BEFORE);
	if (IsA(node, RangeTblEntry))
	{
		const RangeTblEntry *rte = (RangeTblEntry *) node;

		if (rte->rellockmode == RowExclusiveLock)
			survey->written = lappend_oid(survey->written, rte->relid);
		return false;
	}

	if (!(IsA(node, OpExpr) && ((OpExpr *) node)->opno < FirstGenbkiObjectId) &&
		check_functions_in_node(node, note_function, survey))
		return true;
	return survey_hidden_calls(node, survey) || expression_tree_walker(node, survey_node, survey);
}

pg_attribute_hot StatementSurvey
survey_statement(Query *query)
{
	/* The action of a rule is planned together with the statements that run before it. */
	StatementSurvey survey = {.steadiness = query->canSetTag ? STEADY : UNSTEADY};

	if (survey.steadiness == STEADY)
		survey_node((Node *) query, &survey);
	return survey;
}

static bool
survey_stored(Relation catalog, HeapTuple tuple, AttrNumber column, StatementSurvey *survey)
{
	bool isnull;
	Datum tree = heap_getattr(tuple, column, RelationGetDescr(catalog), &isnull);

	return !isnull && survey_node(stringToNode(TextDatumGetCString(tree)), survey);
}

/*
 * An AFTER trigger waits for the end of the statement, but its WHEN does not.
 * This needs no lock on the relation.
 */
static bool
survey_triggers(Relation triggers, Oid relid, StatementSurvey *survey)
{
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;
	bool found = false;

	ScanKeyInit(&key, Anum_pg_trigger_tgrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relid));
	scan = systable_beginscan(triggers, TriggerRelidNameIndexId, true, NULL, 1, &key);
	while (!found && HeapTupleIsValid(tuple = systable_getnext(scan)))
		found = !TRIGGER_FOR_AFTER(((Form_pg_trigger) GETSTRUCT(tuple))->tgtype) ||
				survey_stored(triggers, tuple, Anum_pg_trigger_tgqual, survey);
	systable_endscan(scan);
	return found;
}

static bool
survey_checks(Relation constraints, Oid relid, StatementSurvey *survey)
{
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;
	bool found = false;

	ScanKeyInit(&key, Anum_pg_constraint_conrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relid));
	scan = systable_beginscan(constraints, ConstraintRelidTypidNameIndexId, true, NULL, 1, &key);
	while (!found && HeapTupleIsValid(tuple = systable_getnext(scan)))
		found = survey_stored(constraints, tuple, Anum_pg_constraint_conbin, survey);
	systable_endscan(scan);
	return found;
}

/* A view has one rule of its own. */
static bool
has_rule_for_writes(Oid relid)
{
	Relation relation = relation_open(relid, NoLock);
	int rules = relation->rd_rules != NULL ? relation->rd_rules->numLocks : 0;
	bool found = rules > (relation->rd_rel->relkind == RELKIND_VIEW ? 1 : 0);

	relation_close(relation, NoLock);
	return found;
}

static bool
survey_write(Oid relid, StatementSurvey *survey)
{
	Relation triggers = table_open(TriggerRelationId, AccessShareLock);
	Relation constraints = table_open(ConstraintRelationId, AccessShareLock);
	List *tables = find_all_inheritors(relid, NoLock, NULL);
	bool found = has_rule_for_writes(relid);
	ListCell *lc;

	foreach(lc, tables)
		found = found || survey_triggers(triggers, lfirst_oid(lc), survey) ||
				survey_checks(constraints, lfirst_oid(lc), survey);
	survey->examined = list_concat(survey->examined, tables);
	table_close(constraints, AccessShareLock);
	table_close(triggers, AccessShareLock);
	return found;
}

Steadiness
statement_steadiness(StatementSurvey *survey)
{
	ListCell *lc;

	foreach(lc, survey->written)
		if (survey->steadiness != UNSTEADY && survey_write(lfirst_oid(lc), survey))
			survey->steadiness = UNSTEADY;
	survey->written = NIL;
	return survey->steadiness;
}

bool
statement_may_be_volatile(const StatementSurvey *survey)
{
	return survey->calls_volatile || survey->steadiness == UNSTEADY;
}

bool
may_be_volatile(const StatementSurvey *survey, Node *expr)
{
	return contain_volatile_functions(expr) ||
		   (statement_may_be_volatile(survey) && contain_subplans(expr));
}

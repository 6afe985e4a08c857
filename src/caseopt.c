/*
 * caseopt.c
 *		The entry point: installs each hook once, and calls the parts in order.
 *
 * What every query runs through is marked hot.  That gathers it on a few pages
 * of the library, and fetching code is most of what a short query pays.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "fmgr.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "optimizer/planner.h"
#include "parser/analyze.h"
#include "tcop/utility.h"

#include "case/lookup/rewrite.h"
#include "case/nodes.h"
#include "compat.h"
#include "extension.h"
#include "inspect/decision.h"
#include "inspect/explain_option.h"
#include "plain_query.h"
#include "planner/planner.h"
#include "settings.h"
#include "typmod/typmod.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

static post_parse_analyze_hook_type prev_post_parse_analyze = NULL;
static planner_hook_type prev_planner = NULL;
static get_relation_info_hook_type prev_get_relation_info = NULL;
static set_rel_pathlist_hook_type prev_set_rel_pathlist = NULL;
static ExecutorStart_hook_type prev_executor_start = NULL;
static ProcessUtility_hook_type prev_process_utility = NULL;

static pg_attribute_hot void
caseopt_post_parse_analyze(ParseState *pstate, Query *query, JumbleState *jstate)
{
	if (prev_post_parse_analyze)
		prev_post_parse_analyze(pstate, query, jstate);
	typmod_after_analysis(query, pstate->p_sourcetext);
}

static inline PlannedStmt *
plan_as_usual(Query *parse, const char *query_string, int cursor_options, ParamListInfo params)
{
	return (prev_planner ? prev_planner : standard_planner)(parse, query_string, cursor_options,
															params);
}

static pg_attribute_hot PlannedStmt *
plan_with_all_parts(Query *parse, const char *query_string, int cursor_options,
					ParamListInfo params, Plainness plainness)
{
	uint64 holds = extension_holds;
	bool exists = extension_exists();
	bool active = exists && caseopt_enabled;
	PlannedStmt *stmt;
	List *labels;

	planning = NULL;
	decision_log = exists ? decision_log_open(query_string) : NULL;

	labels = typmod_before_planning(parse, query_string, active);
	if (active && caseopt_enable_preimage && plainness == NOT_PLAIN)
		planning_begin(parse, query_string, cursor_options, params);

	stmt = plan_as_usual(parse, query_string, cursor_options, params);

	if (active && (!plan_is_plain(stmt) || caseopt_case_min_rows == 0 || decisions_wanted()))
	{
		if (caseopt_enable_case_node)
			case_nodes_insert(stmt, cursor_options);
		if (caseopt_enable_case_lookup)
			lookup_rewrite_plan(stmt);
	}
	typmod_after_planning(stmt, labels);
	extension_track_plan(stmt, extension_holds != holds);
	if (decisions_wanted())
		decision_log_close(decision_log);
	return stmt;
}

/* Planning can run SQL, which is planned in turn, with a state and a log of its own. */
static pg_attribute_hot PlannedStmt *
caseopt_planner(Query *parse, const char *query_string, int cursor_options, ParamListInfo params)
{
	Plainness plainness = query_plainness(parse);
	Planning *outer_planning = planning;
	DecisionLog *outer_log = decision_log;
	PlannedStmt *volatile stmt = NULL;

	if (plainness == PLAIN_QUERY && outer_planning == NULL)
		return plan_as_usual(parse, query_string, cursor_options, params);

	PG_TRY();
	{
		stmt = plan_with_all_parts(parse, query_string, cursor_options, params, plainness);
	}
	PG_FINALLY();
	{
		planning = outer_planning;
		decision_log = outer_log;
	}
	PG_END_TRY();
	return stmt;
}

static pg_attribute_hot void
caseopt_get_relation_info(PlannerInfo *root, Oid table, bool inherited, RelOptInfo *rel)
{
	if (prev_get_relation_info)
		prev_get_relation_info(root, table, inherited, rel);
	if (planning != NULL)
		ranges_relation_opened(root, rel);
}

/* Ours goes first, so that other extensions build on the filters that the plan will have. */
static pg_attribute_hot void
caseopt_set_rel_pathlist(PlannerInfo *root, RelOptInfo *rel, Index relid, RangeTblEntry *rte)
{
	if (planning != NULL)
		ranges_relation_planned(root, rel);
	if (prev_set_rel_pathlist)
		prev_set_rel_pathlist(root, rel, relid, rte);
}

static pg_attribute_hot void
caseopt_executor_start(QueryDesc *query, int eflags)
{
	(prev_executor_start ? prev_executor_start : standard_ExecutorStart)(query, eflags);
	typmod_after_executor_start(query);
}

static void
caseopt_process_utility(PlannedStmt *stmt, const char *query_string, bool read_only_tree,
						ProcessUtilityContext context, ParamListInfo params,
						QueryEnvironment *environment, DestReceiver *dest, QueryCompletion *qc)
{
	TypmodUtility utility;
	PlannedStmt *labelled =
		typmod_enter_utility(&utility, stmt, context == PROCESS_UTILITY_TOPLEVEL);

	PG_TRY();
	{
		(prev_process_utility ? prev_process_utility : standard_ProcessUtility)(
			labelled, query_string, read_only_tree, context, params, environment, dest, qc);
	}
	PG_FINALLY();
	{
		typmod_leave_utility(&utility);
	}
	PG_END_TRY();
}

void
_PG_init(void)
{
	settings_define();
	extension_init();
	case_nodes_init();
	explain_option_init();

	prev_post_parse_analyze = post_parse_analyze_hook;
	post_parse_analyze_hook = caseopt_post_parse_analyze;
	prev_planner = planner_hook;
	planner_hook = caseopt_planner;
	prev_get_relation_info = get_relation_info_hook;
	get_relation_info_hook = caseopt_get_relation_info;
	prev_set_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = caseopt_set_rel_pathlist;
	prev_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = caseopt_executor_start;
	prev_process_utility = ProcessUtility_hook;
	ProcessUtility_hook = caseopt_process_utility;
}

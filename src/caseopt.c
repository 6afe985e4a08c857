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
#include "optimizer/planner.h"
#include "parser/analyze.h"
#include "tcop/utility.h"

#include "case/plan/agg_paths.h"
#include "case/plan/implied_filter.h"
#include "case/plan/place_lookups.h"
#include "case/plan/place_nodes.h"
#include "common/audit.h"
#include "common/choice_node.h"
#include "common/compat.h"
#include "common/decision.h"
#include "common/extension.h"
#include "common/query_ids.h"
#include "common/settings.h"
#include "common/steadiness.h"
#include "fast_path.h"
#include "inspect/explain_option.h"
#include "range/bound_functions.h"
#include "range/cursor.h"
#include "range/order/offer_log.h"
#include "range/order/order_hooks.h"
#include "range/place/planner_hooks.h"
#include "track/count_calls.h"
#include "track/observe.h"
#include "track/plan_note.h"
#include "track/statement_table.h"
#include "typmod/typmod_hooks.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

static post_parse_analyze_hook_type prev_post_parse_analyze = NULL;
static planner_hook_type prev_planner = NULL;
static relation_hook_type prev_relation_hook = NULL;
static set_rel_pathlist_hook_type prev_set_rel_pathlist = NULL;
static create_upper_paths_hook_type prev_create_upper_paths = NULL;
static ExecutorStart_hook_type prev_executor_start = NULL;
static ProcessUtility_hook_type prev_process_utility = NULL;

static bool pathlist_hook_is_chained = false;

/* Of the statement that is being planned, or NULL if caseopt leaves that alone. */
static StatementSurvey *active_survey = NULL;

static pg_attribute_hot void
caseopt_post_parse_analyze(ParseState *pstate, Query *query, QueryJumble *jstate)
{
	if (prev_post_parse_analyze)
		prev_post_parse_analyze(pstate, query, jstate);
	audit_filter_calls();
	typmod_after_analysis(pstate, query);
}

static pg_attribute_hot PlannedStmt *
plan_as_usual(Query *parse, const PlanRequest *request)
{
	return call_planner(prev_planner ? prev_planner : standard_planner, parse, request);
}

static pg_attribute_hot PlannedStmt *
plan_with_offers(Query *parse, const PlanRequest *request)
{
	PlannedStmt *stmt = plan_as_usual(parse, request);

	if (decisions_wanted() && planning != NULL)
		report_offers(stmt);
	return stmt;
}

/* Other paths can lead to a plan with which a cursor can do less, and then stock's plan stays. */
static pg_attribute_hot PlannedStmt *
plan_with_new_paths(Query *parse, const PlanRequest *request, Plainness plainness,
					StatementSurvey *survey)
{
	Query *original = options_declare_cursor(request->cursor_options) ? copyObject(parse) : NULL;
	PlannedStmt *stmt;
	PlannedStmt *stock;

	active_survey = survey;
	if (caseopt_enable_preimage && plainness == NOT_PLAIN)
		stmt = ranges_plan(plan_with_offers, parse, request, survey);
	else
		stmt = plan_as_usual(parse, request);
	if (original == NULL || !survey->altered_paths)
		return stmt;

	planning = NULL;
	active_survey = NULL;
	stock = plan_as_usual(original, request);
	if (cursor_can_do_as_much(stmt, stock, request->cursor_options))
		return stmt;
	if (decisions_wanted())
		decisions_revoke(REASON_CURSOR_WOULD_DO_LESS);
	return stock;
}

static inline void
speed_up_conditionals(PlannedStmt *stmt, int cursor_options, StatementSurvey *survey)
{
	if (caseopt_case_min_rows > 0 && plan_is_plain(stmt))
	{
		if (decisions_wanted())
			explain_plain_plan(stmt);
		return;
	}

	if (caseopt_enable_case_node)
		case_nodes_insert(stmt, cursor_options, survey);
	if (caseopt_enable_case_lookup)
		lookup_rewrite_plan(stmt);
}

static pg_attribute_hot PlannedStmt *
plan_with_all_parts(Query *parse, const PlanRequest *request, Plainness plainness, bool active)
{
	uint64 holds = extension_holds;
	StatementSurvey survey = {.steadiness = UNSTEADY};
	PlannedStmt *stmt;
	List *labels;

	planning = NULL;
	active_survey = NULL;
	labels = typmod_before_planning(parse, request->query_string, active);
	if (active)
	{
		survey = survey_statement(parse);
		stmt = plan_with_new_paths(parse, request, plainness, &survey);
		speed_up_conditionals(stmt, request->cursor_options, &survey);
	}
	else
		stmt = plan_as_usual(parse, request);

	typmod_after_planning(stmt, labels);
	stmt->relationOids = list_concat(stmt->relationOids, survey.examined);
	extension_track_plan(stmt, extension_holds != holds);
	return stmt;
}

static PlannedStmt *
plan_as_if_active(Query *parse, const PlanRequest *request)
{
	return plan_with_all_parts(parse, request, query_plainness(parse), true);
}

static pg_attribute_hot PlannedStmt *
plan_and_report(Query *parse, const PlanRequest *request, Plainness plainness)
{
	bool exists = extension_exists();
	bool tracked = calls_are_counted() && parse->queryId != 0;
	Reason aside = reason_to_stand_aside(parse->queryId);
	Query *observed;
	PlannedStmt *stmt;

	decision_log =
		exists ? decision_log_open(request->query_string, aside, tracked ? index_needs_add : NULL)
			   : NULL;
	observed = decisions_wanted() && aside == REASON_OBSERVED ? copyObject(parse) : NULL;
	stmt = plan_with_all_parts(parse, request, plainness, exists && aside == REASON_NONE);
	if (!decisions_wanted())
		return stmt;

	if (observed != NULL)
		aside = observe_planning(plan_as_if_active, observed, request);
	if (tracked)
		plan_note_attach(stmt, decision_log, aside);
	decision_log_close(decision_log);
	return stmt;
}

static pg_attribute_hot void
caseopt_set_rel_pathlist(PlannerInfo *root, RelOptInfo *rel, Index relid, RangeTblEntry *rte)
{
	if (planning != NULL)
	{
		planning->has_neighbour = prev_set_rel_pathlist != NULL;
		ranges_before_paths(root, rel);
		order_add_paths(root, rel, rte);
	}
	if (prev_set_rel_pathlist)
		prev_set_rel_pathlist(root, rel, relid, rte);
	if (planning != NULL)
		ranges_after_paths(root, rel);
}

/*
 * That hook has to enclose all others, whichever library was loaded last:
 * pg_hint_plan builds a table's paths anew, and needs the ranges for that.  So
 * it is put on top for each planning.  Returns whether this call did so.
 */
static inline bool
push_pathlist_hook(void)
{
	if (pathlist_hook_is_chained)
		return false;
	prev_set_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = caseopt_set_rel_pathlist;
	pathlist_hook_is_chained = true;
	return true;
}

/* If a library was loaded meanwhile, its hook calls ours, which then stays for good. */
static inline void
pop_pathlist_hook(void)
{
	if (set_rel_pathlist_hook != caseopt_set_rel_pathlist)
		return;
	set_rel_pathlist_hook = prev_set_rel_pathlist;
	pathlist_hook_is_chained = false;
}

/* Planning can run SQL, which is planned in turn, with a state and a log of its own. */
static pg_attribute_hot PlannedStmt *
caseopt_planner(Query *parse, PLAN_REQUEST_PARAMETERS)
{
	const PlanRequest *request = &(PlanRequest) PLAN_REQUEST;
	Plainness plainness = query_plainness(parse);
	Planning *outer_planning = planning;
	DecisionLog *outer_log = decision_log;
	StatementSurvey *outer_survey = active_survey;
	PlannedStmt *volatile stmt = NULL;
	bool pushed;

	if (plainness == PLAIN_QUERY && outer_planning == NULL)
		return plan_as_usual(parse, request);

	pushed = push_pathlist_hook();
	PG_TRY();
	{
		stmt = plan_and_report(parse, request, plainness);
	}
	PG_FINALLY();
	{
		planning = outer_planning;
		decision_log = outer_log;
		active_survey = outer_survey;
		if (pushed)
			pop_pathlist_hook();
	}
	PG_END_TRY();
	return stmt;
}

static pg_attribute_hot void
caseopt_relation_opened(RELATION_HOOK_PARAMETERS)
{
	if (prev_relation_hook)
		prev_relation_hook(RELATION_HOOK_ARGUMENTS);
	if (rel->rtekind != RTE_RELATION)
		return;
	if (active_survey != NULL && caseopt_enable_preimage && root->parse->hasAggs &&
		rel->reloptkind == RELOPT_BASEREL)
		add_implied_filter(root, rel, active_survey, planning_runs_at_once());
	if (planning != NULL)
		ranges_relation_opened(root, rel);
}

static pg_attribute_hot void
caseopt_create_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
						   RelOptInfo *output, void *extra)
{
	if (planning != NULL && stage == UPPERREL_FINAL)
		ranges_level_planned(root);
	if (prev_create_upper_paths)
		prev_create_upper_paths(root, stage, input, output, extra);
	if (active_survey != NULL)
		agg_paths_add(root, stage, input, output, extra, active_survey);
}

static pg_attribute_hot void
caseopt_executor_start(QueryDesc *query, int eflags)
{
	audit_filter_calls();
	audit_start_executor(prev_executor_start ? prev_executor_start : standard_ExecutorStart, query,
						 eflags);
	bounds_after_executor_start(query);
	typmod_after_executor_start(query);
	if (calls_are_counted())
		count_call(query, eflags, ExecutorStart_hook != caseopt_executor_start);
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
		typmod_after_utility(&utility, labelled);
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
	RegisterCustomScanMethods(&choice_methods);
	order_init();
	case_nodes_init();
	explain_option_init();
	statement_table_init();

	prev_post_parse_analyze = post_parse_analyze_hook;
	post_parse_analyze_hook = caseopt_post_parse_analyze;
	prev_planner = planner_hook;
	planner_hook = caseopt_planner;
	prev_relation_hook = relation_hook;
	relation_hook = caseopt_relation_opened;
	prev_create_upper_paths = create_upper_paths_hook;
	create_upper_paths_hook = caseopt_create_upper_paths;
	prev_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = caseopt_executor_start;
	prev_process_utility = ProcessUtility_hook;
	ProcessUtility_hook = caseopt_process_utility;
}

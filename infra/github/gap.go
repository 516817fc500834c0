package github

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drover/drover/app/reconcile"
)

// GitHub answers a query in part: a field that the App may not see is null, beside
// all the rest. Such a gap is a refusal that names it, unless it is listed here.
// The patterns match paths such as repository/issue/labels/nodes/0/name.
var (
	// optionalFields can be missing without making any decision less safe.
	optionalFields = []string{
		// Another private App is hidden, and its checks still count.
		"**/checkSuite/app/**", "**/checkSuites/nodes/*/app/**",
		// Runs that cannot be told apart all count.
		"**/workflowRun/**",
		// A hidden reviewer is taken for a team that has yet to review.
		"**/requestedReviewer/**",
		// GitHub enforces its protection, whether or not Drover knows of it.
		"**/refUpdateRule/**",
		// These only improve the text of a pull request or a commit.
		"user/**", "**/pullRequestTemplates/**", "**/{actor,author}/{name,databaseId}",
		// These are items and Projects that are closed to the App.
		"**/projectItems/nodes/*", "**/projectsV2/nodes/*",
		// A summary counts these, so they show as unreadable.
		"**/subIssues/nodes/*", "**/blockedBy/nodes/*",
	}
	// checkFields can be missing only for a reader that takes the gap as a hidden check.
	checkFields = []string{"**/statusCheckRollup/**", "**/checkSuites/**"}
	// neverNull are the fields whose null means nothing, so it is a gap even without an error.
	neverNull = []string{
		"**/nodes", "**/nodes/*", "**/{labels,reviews,reviewRequests,checkSuites,userContentEdits,projectItems,verticalGroupByFields}",
		"**/{reactionGroups,databaseId,fullDatabaseId,target}",
	}
)

// gap is a part of an answer that GitHub has left out.
type gap struct {
	// path is what is missing, and cause the field at or below it that has failed.
	path, cause string
	reason      string
}

func (g gap) in(patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, g.path) })
}

// graphError is an entry of an answer's errors.
type graphError struct {
	Type, Message string
	Path          []json.RawMessage
}

func (e graphError) path() string {
	var steps []string
	for _, step := range e.Path {
		steps = append(steps, strings.Trim(string(step), `"`))
	}
	return strings.Join(steps, "/")
}

func dotted(path string) string { return strings.ReplaceAll(path, "/", ".") }

// gapLog gathers the gaps that one reader's queries went on without.
type gapLog struct {
	// accepted are the patterns that this reader can do without, besides optionalFields.
	accepted []string
	found    []gap
	outer    *gapLog
}

type gapLogKey struct{}

// acceptGaps lets the queries made with the context go on without these fields.
func acceptGaps(ctx context.Context, patterns ...string) (context.Context, *gapLog) {
	outer, _ := ctx.Value(gapLogKey{}).(*gapLog)
	log := &gapLog{accepted: patterns, outer: outer}
	return context.WithValue(ctx, gapLogKey{}, log), log
}

// gapsOf is an empty log for a context that has none.
func gapsOf(ctx context.Context) *gapLog {
	if log, ok := ctx.Value(gapLogKey{}).(*gapLog); ok {
		return log
	}
	return &gapLog{}
}

// judge refuses an answer that lacks something needed, and notes what else it lacks.
func (l *gapLog) judge(data json.RawMessage, failures []graphError) error {
	var tree any
	if err := json.Unmarshal(data, &tree); err != nil {
		return fmt.Errorf("read GitHub's answer: %w", err)
	}
	for _, missing := range gapsIn(tree, failures) {
		if !missing.in(optionalFields) && !missing.in(l.accepted) {
			return &reconcile.Refusal{Message: fmt.Sprintf("it hides `%s`: %s", dotted(missing.cause), missing.reason)}
		}
		for log := l; log != nil; log = log.outer {
			log.found = append(log.found, missing)
		}
	}
	return nil
}

func gapsIn(tree any, failures []graphError) (gaps []gap) {
	nulls := nullsIn(tree, "")
	for _, failure := range failures {
		missing := gap{path: failure.path(), cause: failure.path(), reason: failure.Message}
		// The failure of a field that cannot be null takes its parent with it.
		if at := slices.IndexFunc(nulls, func(null string) bool { return null == "" || strings.HasPrefix(missing.cause+"/", null+"/") }); at >= 0 {
			missing.path = nulls[at]
		}
		gaps = append(gaps, missing)
	}
	for _, null := range nulls {
		missing := gap{path: null, cause: null, reason: "it is null"}
		if missing.in(neverNull) && !slices.ContainsFunc(gaps[:len(failures)], func(g gap) bool { return g.path == null }) {
			gaps = append(gaps, missing)
		}
	}
	return gaps
}

// nullsIn lists the paths of the nulls in decoded JSON, in a fixed order.
func nullsIn(value any, path string) (nulls []string) {
	below := func(step string) string { return strings.TrimPrefix(path+"/"+step, "/") }
	switch value := value.(type) {
	case nil:
		return []string{path}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			nulls = append(nulls, nullsIn(value[name], below(name))...)
		}
	case []any:
		for i, entry := range value {
			nulls = append(nulls, nullsIn(entry, below(fmt.Sprint(i)))...)
		}
	}
	return nulls
}

package github

import "context"

// dependencySummary costs no points, since it is no connection.
type dependencySummary struct {
	Summary struct{ BlockedBy int } `graphql:"issueDependenciesSummary"`
}

// queryWithDependencies asks two queries in one call. The second is about issues' dependencies,
// and stays empty on an older Enterprise Server, which refuses any call that names those.
func queryWithDependencies[Query, Dependencies any](ctx context.Context, c client, query *Query, dependencies *Dependencies, variables variables) error {
	if c.lacksDependencies.Load() {
		return c.graph.Query(ctx, query, variables)
	}
	both := struct {
		Query        *Query        `graphql:"... on Query"`
		Dependencies *Dependencies `graphql:"... on Query"`
	}{query, dependencies}
	err := c.graph.Query(ctx, &both, variables)
	if !lacksField(err) {
		return err
	}
	c.lacksDependencies.Store(true)
	return c.graph.Query(ctx, query, variables)
}

// Package hub is a simulated GitHub on loopback: REST, GraphQL, git over real repositories, and signed webhooks. It
// is strict and keeps GitHub's awkward habits, so that a product which works against it has earned it.
//
// The methods of [Hub] do what GitHub's settings pages would, and inject faults. Everything else goes over HTTP; see
// [Person].
//
// # Paths
//
// It serves one App in Enterprise Server's layout. [Routes] lists the REST calls, and any other answers 404. No
// workflow is ever run: a test calls [Hub.StartRun] or [Hub.ReportCheck].
//   - /api/v3: REST, version 2022-11-28.
//   - /api/graphql: the part of GitHub's schema in infra/sim/hub/schema/.
//   - /OWNER/NAME.git: git, with any user name and a token as the password.
//   - /settings/apps/new, /organizations/ORG/settings/apps/new, /apps/SLUG/installations/new: the manifest and
//     install pages.
//   - /login/oauth/authorize, /login/oauth/access_token: signing in through the App, as anyone you choose.
//   - /user-attachments/…: what a test has stored with Upload; a private repository's images only by the signed
//     address in bodyHTML, for five minutes.
//   - /_sim/calls: {"reads": n, "writes": n}: the App's API calls, without git and 304s.
//
// # Habits
//
// Tokens, permissions, roles, size limits, rate limits, rulesets and classic branch protection are enforced. So are
// these:
//   - Times have whole seconds, and ids do not fit in 32 bits.
//   - Mergeability is unknown at the first ask after either branch moves. A pull request's base commit lags its base
//     branch.
//   - An App that may write checks gets a suite on every push, which stays queued while it is empty.
//   - A commit that says [skip ci] gets no Actions run, and one that says fixes #1 closes that issue on the default
//     branch.
//   - ETags change with the token. GraphQL errors come inside a 200, beside the rest of the data.
//   - Another private App, a team and a Project that the App may not see are null and FORBIDDEN. Asking for a team's
//     review takes the Members permission.
//   - A list of collaborators lacks those who read an internal repository as members of the enterprise. Without the
//     Members permission it lacks teams too, and does not say so.
//   - A workflow can run several times on one commit, and one that fails to start shows only its suite.
//   - A rule that restricts who can push shows as blocked, with no reason. A private repository on the free plan
//     refuses to list rules.
//   - Without the Workflows permission, a new ref is refused if one of its workflows is on no branch.
//   - reviewDecision is null unless a rule asks for reviews, and each reply in a thread leaves an empty review.
//   - A comment's hunk ends at its line. An outdated thread has only its original lines, and one on a whole file
//     claims line 1.
//   - A manifest's webhook cannot be on localhost or 127.0.0.1. Webhooks go only to loopback, so tests call
//     SetWebhookURL.
//
// # Faults
//
//   - Webhooks dropped, doubled or shuffled: SetDeliveryFaults.
//   - Webhooks late: HoldDeliveries, ReleaseDeliveries, AwaitDeliveries.
//   - An API call fails or hangs, before or after it takes effect; a read is stale: Inject.
//   - Rate limits: SetRateLimits, ExhaustRateLimit, Throttle.
//   - Any one field forbidden or null; throttling that looks like a failed validation; timeouts of mutations and of
//     pushes; an old Enterprise Server: SetQuirks.
//   - Tokens end early: ExpireTokens.
//
// # Guesses
//
// It has never been compared with live GitHub, and these are guesses:
//   - A Project value's creator is whoever set it last, and that of a Project made by the App is its bot.
//   - An item's updated_at in a webhook is the time of that edit.
//   - A blocker that the token cannot read is left out of lists but counted in the summary.
//   - A new dependency or sub-issue does not move an issue's updated_at.
//   - An App can read a branch's refUpdateRule, and a call with over 20 mutations times out.
//
// What GitHub does in the background, such as update-branch, closing keywords and Project workflows, happens here at
// once. There is no auto-merge, pending review, search, LFS or refresh token, and a fork allows no edits by
// maintainers.
package hub

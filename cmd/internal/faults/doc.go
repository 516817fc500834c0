// Package faults is a seeded simulation of the whole service under faults. It has only tests, and docs/testing.md
// says how to run them.
//
// The passes, the dispatcher and the store are the real ones. GitHub is in memory, runners and people are scripted,
// and the clock is virtual. One seed decides the policy, the cards, one or two replicas, the faults and the order of
// every step. Three minutes of faults are followed by calm, until all has come to rest. A failing seed prints its
// trace and the command that replays it.
//
// # What is injected
//
// Each fault is left out of half the histories, since one can hide another.
//   - Webhooks: dropped, doubled, delayed by up to a minute and so reordered; lost while a replica is down.
//   - GitHub: an error before a write, after it, or with the write landing up to 8 seconds later; slow answers; rate
//     limits; reads up to 3 seconds stale, also after a fresh one; CI that is red, never starts, or starts after a
//     quick check has passed; a merge queue that drops an entry.
//   - The service: a crash between any two steps; a freeze that outlasts a lease; a transaction that fails, or
//     commits without an answer.
//   - The store: in three histories of ten, a backup that is later restored, with no word to the service.
//   - Clocks: the service's is ten minutes ahead of GitHub's, or behind, and is measured to a second.
//   - Runners: vanish and return, and then renew, push and report as if nothing had happened; restart; lose answers;
//     fail; ask questions; weaken tests; bring no proof.
//   - People: a maintainer and a stranger edit, retitle, label, comment, command, review, close and reopen; the
//     maintainer also commands from the console, drags on the Project, changes their mind within seconds, pushes,
//     deletes the branch and merges; at any moment, also between a decision and its write. In histories of
//     their own (-run LastStop), the maintainer's last word is a stop that a restore loses, or that overtakes a retry.
//   - Authors: in histories of their own (-run Adopted), a maintainer, a stranger or a bot pushes to its adopted pull
//     request, also by force, and also just before Drover moves or merges it. In others (-run OneOff) nobody hands it
//     over, and people ask for fixes.
//   - The policy: in histories of their own (-run ThePolicyFiles), a routine's time comes in the middle of the faults,
//     or a check on the base fails and fails again.
//
// # What is checked
//
// The oracle keeps its own account of what people and runners did, and of what reached GitHub. It allows the races
// that docs/lifecycle.md lists, and what a restore loses.
//   - One job, and the fence: a card has one open job, and only its newest attempt renews, pushes or reports; no push
//     replaces a person's commit.
//   - One pull request: another is opened only after a maintainer has asked.
//   - Evidence: the head that was merged had green CI, the approval that the policy asks for, a clean review and a
//     passed gate on the very tree that its merge left on the base, for which a merge queue stands in; the issue was
//     open and approved, nothing held it, and the maintainer's last word, by any way, was not to stop; what is held
//     leaves the merge queue.
//   - Proof: the head that was merged had a proof of its own; if its old tests fail, the maintainer had approved that
//     head.
//   - Blame: a card is blocked for its merged state only if the gate has failed on just it and the base.
//   - Stack: nothing is merged into another card's branch, or with another card's change; at rest a stacked pull
//     request has the head of the one below. TestStacks plays chains of three, to which a maintainer pushes at any
//     moment.
//   - Untrusted text: no job carries a stranger's words, unless a maintainer approved them afterwards; a thread has
//     them only in a maintainer's quotation.
//   - Words: a note is given to an attempt once, and gets no round once it has steered delivered work; one that shows
//     as delivered was heard; at rest each was heard or shows as pending, and no question has a reply; only a
//     maintainer answers.
//   - Secrets: where CI has a secret, a commit from a job that carried a stranger's words reaches the branch only
//     after a later approve.
//   - Adoption: Drover's commit goes only on the head that it was made on, and the text and the branch stay; no job
//     runs a stranger's push before a later approval, or with grants; where CI has a secret, a bot's update is pushed
//     to or merged only after a person has approved it.
//   - Asks: a maintainer's /drover ask gets one reply, and a stranger's none; a stranger's text reaches that job only
//     as material.
//   - One-off fixes: a maintainer's /drover fix adds one commit at most, and is answered; its job runs no stranger's
//     push from after the command, and none with grants.
//   - Budgets: no job starts past the runs, the cost, the rounds, the questions or the daily cap, which leaves out
//     jobs that never reached a runner; each renewal answers one act of a maintainer's.
//   - Reviews: nothing is merged, or left to a person to merge, before a round has heard each of the maintainer's
//     reviews, comments on the diff and edits of them; none is heard twice.
//   - Once: no issue is filed twice, no comment gets a second round, no job id is used twice, and no answer, alert or
//     reply is posted twice.
//   - Routines and red bases: a time that has come gets its issue, unless a restore intervenes, and so does a base
//     that stays red; such an issue closes without a merge only if the coder has changed nothing, or someone has
//     pushed to that base.
//   - Rest: every card has one status comment and no job, and is done, cancelled, or names the person, the cards or
//     the daily cap that it waits for; one more look at every issue changes nothing.
//
// # What is not covered
//
//   - GitHub itself. The bounds on late writes and stale reads are assumed, and were never measured. So is this: a
//     change that the list of changes shows, every later read shows too.
//   - HTTP, the GitHub client, git, coders and PostgreSQL, which the other tests cover. The simulation makes hints
//     itself, and has its own loop where the worker waits for due work. Its runners poll, as on Lambda, so the waking
//     of a long poll gets no faults.
//   - Projects, links, remotes, notifications, lessons, the preflight and the solve ladder; more than one repository;
//     changes of policy, permissions or installation; calls that GitHub refuses for good; the budget of time.
//   - Disks and clocks. Only a restore loses a commit. Replicas agree on the time, and no clock jumps.
package faults

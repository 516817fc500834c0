package demo

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/cmd/internal/service"
)

// handout is what --json prints.
type handout struct {
	Service       string            `json:"service"`
	Console       string            `json:"console"`
	APIToken      string            `json:"api_token"`
	WebhookSecret string            `json:"webhook_secret"`
	GitHubAPI     string            `json:"github_api"`
	Users         map[string]string `json:"users"`
	Repos         []handoutRepo     `json:"repos"`
}

type handoutRepo struct {
	Name     string `json:"name"`
	CloneURL string `json:"clone_url"`
}

func (w *world) handout() handout {
	h := handout{
		Service: service.LocalURL(w.listener), Console: w.consoleLink, APIToken: w.apiToken,
		WebhookSecret: w.hub.App().WebhookSecret, GitHubAPI: w.hub.APIURL(), Users: map[string]string{},
	}
	for _, login := range []string{maintainer, triager, outsider} {
		h.Users[login] = w.hub.As(login).Token
	}
	for _, name := range w.repos {
		h.Repos = append(h.Repos, handoutRepo{Name: name, CloneURL: w.hub.As(maintainer).CloneURL(name)})
	}
	return h
}

func (w *world) introduce() error {
	if w.config.JSON {
		if err := json.NewEncoder(w.config.Out).Encode(w.handout()); err != nil {
			return err
		}
	}
	genuine, simulated := "the service, its store, the runner, git and the gate", "GitHub"
	if !w.config.Manual {
		simulated += " and the people on it"
	}
	if w.scripted {
		simulated += "; the coder is a script that speaks ACP"
	} else {
		genuine += "; your coder"
	}
	w.print("Drover demo on %s\n  Real:      %s\n  Simulated: %s\n", strings.Join(w.repos, ", "), genuine, simulated)
	return nil
}

// invite shows a user who stays how to take part.
func (w *world) invite() {
	h := w.handout()
	w.print(`
The demo stays up until you press Ctrl-C. To file an issue as the maintainer, and follow it, open
%[8]s/%[2]s or use the APIs:

  curl %[1]s/repos/%[2]s/issues -H 'Authorization: Bearer %[3]s' \
    -d '{"title": "Add notes", "labels": ["ready"], "body": "We have nowhere to keep them."}'
  curl %s/api/v1/cards/%[2]s/NUMBER -H 'Authorization: Bearer %[5]s'

To read and steer the boards, as with drover board, drover dispatch and drover portfolio plan:

  export DROVER_SERVER=%[4]s DROVER_TOKEN=%[5]s

Clone with: git clone %s
The log is in %s`, h.GitHubAPI, w.repos[0], h.Users[maintainer], h.Service, h.APIToken, h.Repos[0].CloneURL, w.path(logFile), w.hub.URL())
}

func (w *world) print(format string, args ...any) { fmt.Fprintf(w.config.Out, format+"\n", args...) }

// nameWidth is that of a column of cards.
func (w *world) nameWidth() int {
	return len(slices.MaxFunc(w.repos, func(a, b string) int { return len(a) - len(b) }) + "#10")
}

// tell narrates one thing that happened to a card.
func (w *world) tell(t *thread, who, format string, args ...any) {
	margin := fmt.Sprintf("%5.1fs  %-*s %-12s ", time.Since(w.started).Seconds(), w.nameWidth(), t.name(), who)
	w.print("%s%s", margin, strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n"+strings.Repeat(" ", len(margin))))
}

// Package a2a offers the operations as the skills of an agent, over the
// Agent2Agent protocol. Each message gets its answer at once, so there are no tasks.
package a2a

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"log/slog"
	"net/http"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/version"
	"github.com/drover/drover/handlers/internal/bearer"
)

const usage = `Send one part, as data or as JSON text: {"skill": ID, "input": {…}}. The input is that of the operation with this ID in ` + catalog.Prefix + `/openapi.json.`

type skill func(context.Context, access.Caller, json.RawMessage) (*sdk.Part, error)

// Agent is Drover as other agents see it.
type Agent struct {
	skills []sdk.AgentSkill
	run    map[string]skill
	cases  catalog.UseCases
	// publicURL is empty for a service that is wherever a request says.
	publicURL string
	log       *slog.Logger
}

// New adds the agent's card, which is public, and its endpoint behind guard.
func New(mux *http.ServeMux, guard func(http.Handler) http.Handler, cases catalog.UseCases, publicURL string, log *slog.Logger) *Agent {
	a := &Agent{run: map[string]skill{}, cases: cases, publicURL: publicURL, log: log}
	// The library would log each refusal of a caller's input as an error of the service's.
	handler := a2asrv.NewHandler(a2asrv.AgentExecutorFunc(a.execute), a2asrv.WithLogger(slog.New(slog.DiscardHandler)))
	mux.Handle("POST "+catalog.A2APath, guard(http.MaxBytesHandler(a2asrv.NewJSONRPCHandler(handler), catalog.MaxRequest)))
	mux.HandleFunc("GET "+a2asrv.WellKnownAgentCardPath, func(w http.ResponseWriter, r *http.Request) {
		a2asrv.NewStaticAgentCardHandler(a.card(r)).ServeHTTP(w, r)
	})
	return a
}

// Offer adds an operation's skill.
func Offer[In, Out any](a *Agent, op catalog.Operation[In, Out]) {
	a.skills = append(a.skills, sdk.AgentSkill{ID: op.Name, Name: op.Title, Description: op.Description(), Tags: []string{string(op.Needs())}})
	a.run[op.Name] = func(ctx context.Context, caller access.Caller, input json.RawMessage) (*sdk.Part, error) {
		out, err := op.Call(ctx, a.cases, caller, input)
		if text := catalog.TextOf(out); text != "" {
			return sdk.NewTextPart(text), err
		}
		return sdk.NewDataPart(out), err
	}
}

// card gives the public URL, or else the address under which it was asked for.
func (a *Agent) card(r *http.Request) *sdk.AgentCard {
	scheme := "http"
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https"
	}
	base := cmp.Or(a.publicURL, scheme+"://"+r.Host)
	modes := []string{"application/json", "text/plain"}
	return &sdk.AgentCard{
		Name: "Drover", Version: version.String(), Description: "Turns GitHub issues into merged pull requests, across many repositories. " + usage,
		SupportedInterfaces: []*sdk.AgentInterface{sdk.NewAgentInterface(base+catalog.A2APath, sdk.TransportProtocolJSONRPC)},
		DefaultInputModes:   modes, DefaultOutputModes: modes, Skills: a.skills,
		SecuritySchemes:      sdk.NamedSecuritySchemes{"token": sdk.HTTPAuthSecurityScheme{Scheme: "Bearer", Description: "From `drover token create`."}},
		SecurityRequirements: sdk.SecurityRequirementsOptions{{"token": {}}},
	}
}

func (a *Agent) execute(ctx context.Context, call *a2asrv.ExecutorContext) iter.Seq2[sdk.Event, error] {
	return func(yield func(sdk.Event, error) bool) {
		part, err := a.answer(ctx, call.Message)
		if err != nil {
			yield(nil, err)
			return
		}
		reply := sdk.NewMessage(sdk.MessageRoleAgent, part)
		reply.ContextID = call.ContextID
		yield(reply, nil)
	}
}

func (a *Agent) answer(ctx context.Context, message *sdk.Message) (*sdk.Part, error) {
	asked, err := requestOf(message)
	run, known := a.run[asked.Skill]
	if err != nil || !known {
		return nil, refusal(query.Invalid.Errorf("The message names no skill of the agent's card. %s", usage))
	}
	caller, err := asked.Caller(bearer.Caller(ctx))
	if err != nil {
		return nil, refusal(query.Invalid.Errorf("%v", err))
	}
	part, err := run(ctx, caller, asked.Input)
	switch {
	case err == nil:
		return part, nil
	case catalog.Tellable(err):
		return nil, refusal(err)
	}
	a.log.Error("cannot serve a skill", "skill", asked.Skill, "error", err)
	return nil, sdk.NewError(sdk.ErrInternalError, catalog.Unavailable)
}

func refusal(err error) error {
	return sdk.NewError(sdk.ErrInvalidParams, err.Error()).WithDetails(map[string]any{catalog.FaultDetail: catalog.FaultName(err)})
}

// requestOf prefers data to text, and takes a text that is only a skill's ID.
func requestOf(message *sdk.Message) (asked catalog.SkillCall, err error) {
	var text string
	for _, part := range message.Parts {
		if data := part.Data(); data != nil {
			encoded, err := json.Marshal(data)
			if err != nil {
				return asked, fmt.Errorf("read the data: %w", err)
			}
			text = string(encoded)
			break
		}
		text += part.Text()
	}
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") {
		return catalog.SkillCall{Skill: strings.ToLower(text)}, nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&asked)
	return asked, err
}

package drover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/federation"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/query"
)

// Remote is another Drover, called over A2A. Its agent card is never read, so
// the token goes only to the address that the operator gave.
type Remote struct{ client Client }

// Dial makes no call.
func Dial(remote query.Endpoint) Remote { return Remote{Client{URL: remote.URL, Token: remote.Token}} }

// ReadRemote is Dial for queries.
func ReadRemote(remote query.Endpoint) query.RemoteReader { return Dial(remote) }

const (
	// maxCardAnswer is the largest card that is read from a remote. A larger one is read on the remote itself.
	//
	//drover:limit portfolio bytes
	maxCardAnswer = 4 << 20
	maxPageAnswer = 40 << 20
)

// Rollup reads a page of the remote's boards.
func (r Remote) Rollup(ctx context.Context, in query.RollupQuery) (query.Rollup, error) {
	return ask(ctx, r.client, maxAnswer, catalog.Rollup, in, nil)
}

// Plan reads its plan.
func (r Remote) Plan(ctx context.Context, in query.PlanQuery) (query.Plan, error) {
	return ask(ctx, r.client, maxAnswer, catalog.Plan, in, nil)
}

// Diff reads its events.
func (r Remote) Diff(ctx context.Context, in query.DiffQuery) (query.Diff, error) {
	return ask(ctx, r.client, maxPageAnswer, catalog.Diff, in, nil)
}

// Cards reads a page of its cards.
func (r Remote) Cards(ctx context.Context, in query.CardsQuery) (query.CardPage, error) {
	return ask(ctx, r.client, maxPageAnswer, catalog.Cards, in, nil)
}

// Card reads one card.
func (r Remote) Card(ctx context.Context, in query.CardQuery) (query.Card, error) {
	return ask(ctx, r.client, maxCardAnswer, catalog.Card, in, nil)
}

// Transcript reads a part of a card's transcript.
func (r Remote) Transcript(ctx context.Context, in query.TranscriptQuery) (query.Transcript, error) {
	return ask(ctx, r.client, maxCardAnswer, catalog.Transcript, in, nil)
}

// Dispatch passes a dispatch on.
func (r Remote) Dispatch(ctx context.Context, relay access.Relay, in commands.Dispatch) (commands.Dispatched, error) {
	return ask(ctx, r.client, maxCardAnswer, catalog.Dispatch, in, &relay)
}

// Command passes a command on.
func (r Remote) Command(ctx context.Context, relay access.Relay, in commands.Command) (commands.Commanded, error) {
	return ask(ctx, r.client, maxCardAnswer, catalog.Command, in, &relay)
}

// ask runs one skill.
func ask[In, Out any](ctx context.Context, c Client, limit int64, op catalog.Operation[In, Out], in In, relay *access.Relay) (out Out, err error) {
	input, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	web := c.Authorized()
	web.Transport = checkedTransport{next: web.Transport, url: c.URL, limit: limit}
	endpoints := []*a2a.AgentInterface{a2a.NewAgentInterface(c.Address(catalog.A2APath), a2a.TransportProtocolJSONRPC)}
	agent, err := a2aclient.NewFromEndpoints(ctx, endpoints, a2aclient.WithDefaultsDisabled(), a2aclient.WithJSONRPCTransport(web))
	if err != nil {
		return out, err
	}
	message := a2a.NewMessage(a2a.MessageRoleUser, a2a.NewDataPart(catalog.SkillCall{Skill: op.Name, Input: input, Relay: relay}))
	result, err := agent.SendMessage(ctx, &a2a.SendMessageRequest{Message: message})
	if err != nil {
		return out, refusalOf(err, relay != nil)
	}
	reply, isMessage := result.(*a2a.Message)
	if !isMessage || len(reply.Parts) != 1 || reply.Parts[0] == nil || reply.Parts[0].Data() == nil {
		return out, fmt.Errorf("%s does not answer as Drover does", c.URL)
	}
	data, err := json.Marshal(reply.Parts[0].Data())
	if err != nil {
		return out, err
	}
	if err := json.Unmarshal(data, &out); err != nil {
		return out, fmt.Errorf("%s does not answer as Drover does: %w", c.URL, err)
	}
	return out, nil
}

// refusalOf tells what the remote has refused from what has gone wrong.
func refusalOf(err error, relayed bool) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return query.ErrTooLarge
	}
	if failure, unsent := errors.AsType[*url.Error](err); unsent {
		return failure.Err // The layers around it only repeat the address.
	}
	refusal, answered := errors.AsType[*a2a.Error](err)
	if !answered || !errors.Is(err, a2a.ErrInvalidParams) {
		return err
	}
	// The releases that name a refusal's fault are those that take relayed requests.
	name, named := refusal.Details[catalog.FaultDetail].(string)
	if relayed && !named {
		return federation.ErrOutdated
	}
	return catalog.FaultNamed(name).Errorf("%s", markdown.Cut(refusal.Message, query.MaxRemoteLine))
}

// checkedTransport bounds an answer, and words a status, of which the SDK keeps only the text.
type checkedTransport struct {
	next  http.RoundTripper
	url   string
	limit int64
}

func (t checkedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		response.Body = http.MaxBytesReader(nil, response.Body, t.limit)
		return response, nil
	}
	defer response.Body.Close()
	switch {
	// A runner's token gets 403. A proxy's own refusal is no problem document, and may pass.
	case (response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden) &&
		response.Header.Get("Content-Type") == "application/problem+json":
		return nil, access.ErrUnknownToken
	case response.Header.Get("Location") != "":
		return nil, fmt.Errorf("%s redirects, and the token is sent nowhere else; add the remote with its own address", t.url)
	}
	// It is never a query.Error, since no skill has run.
	return nil, errors.New(Client{URL: t.url}.problemOf(response).Error())
}

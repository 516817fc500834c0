package manual

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/handlers"
	"github.com/drover/drover/infra/testenv/reference"
)

// openAPI is what the page takes from the service's OpenAPI document.
type openAPI struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*jsonschema.Schema }
}

type operation struct {
	OperationID, Summary, Description string
	Parameters                        []struct {
		Name, In, Description string
		Required              bool
		Schema                *jsonschema.Schema
	}
	RequestBody body
	Responses   map[string]body

	route string
}

type body struct {
	Description string
	Content     map[string]struct{ Schema *jsonschema.Schema }
}

// schema is nil for a body that is absent.
func (b body) schema() *jsonschema.Schema {
	return cmp.Or(b.Content["application/json"].Schema, b.Content["text/event-stream"].Schema, b.Content["application/problem+json"].Schema)
}

// apiPage writes the operations, and then each object that they have named.
type apiPage struct {
	*reference.Page
	document openAPI
	named    []string
}

func TestReferenceOfTheAPI(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	service := handlers.New(handlers.Config{WebhookSecret: "on", Metrics: unmeasured{}, UseCases: catalog.UseCases{Queries: &query.Queries{}}, Log: log})
	page := &apiPage{Page: reference.NewPage(t, "API"), document: get[openAPI](t, service, catalog.Prefix+"/openapi.json")}
	page.Paragraph("An operation's name is also that of its MCP tool and its A2A skill. `GET " + catalog.Prefix + "/openapi.json` gives the same as OpenAPI, and needs no token.")

	operations := page.operations()
	page.Section("Operations")
	page.overview(operations, get[agentCard](t, service, "/.well-known/agent-card.json"))
	for _, op := range operations {
		page.operation(op)
	}
	page.Section("Errors")
	page.errors(operations)
	page.Section("Objects")
	page.objects()

	source := reference.NewSource(t)
	page.Section("Roles")
	listValues(page.Page, "Role", source.Values("app/access", "Role"))
	page.Section("Events")
	page.Paragraph("A card's history has these, and so does `diff` with `all`.")
	listValues(page.Page, "Type", source.Values("app/board", "EventType"))
	listRoutes(t, page.Page, source, service, handlers.WithSetup(nil, service, log))
	page.Check("api.md")
}

type agentCard struct{ Skills []skill }

type skill struct{ ID string }

type unmeasured struct{ http.Handler }

func (unmeasured) Webhooks(next http.Handler) http.Handler { return next }

func get[T any](t *testing.T, service http.Handler, path string) T {
	t.Helper()
	answer := httptest.NewRecorder()
	service.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
	var document T
	if err := json.NewDecoder(answer.Body).Decode(&document); err != nil {
		t.Fatalf("%s answers %d: %v", path, answer.Code, err)
	}
	return document
}

func (p *apiPage) operations() []operation {
	var all []operation
	for path, byMethod := range p.document.Paths {
		for method, op := range byMethod {
			op.route = strings.ToUpper(method) + " " + path
			all = append(all, op)
		}
	}
	slices.SortFunc(all, func(a, b operation) int { return strings.Compare(a.OperationID, b.OperationID) })
	return all
}

func (p *apiPage) overview(operations []operation, agent agentCard) {
	p.Table("Name", "Route", "Role", "Tool and skill", "What it does")
	for _, op := range operations {
		_, role, _ := strings.Cut(op.Description, "Role: ")
		isSkill := slices.Contains(agent.Skills, skill{op.OperationID})
		p.Row(fmt.Sprintf("[`%s`](#%[1]s)", op.OperationID), reference.Code(op.route), strings.TrimSuffix(role, "."), yesOrNo(isSkill), op.Summary)
	}
}

func (p *apiPage) operation(op operation) {
	p.Subsection(reference.Code(op.OperationID))
	p.Paragraph(reference.Code(op.route))
	p.Paragraph(reference.Text(op.Description))
	input := op.RequestBody.schema()
	if input != nil || op.Parameters != nil {
		p.Table("Input", "In", "Type", "Meaning")
	}
	for _, parameter := range op.Parameters {
		p.Row(inputName(parameter.Name, parameter.Required), parameter.In, p.typeOf(parameter.Schema), reference.Text(parameter.Description))
	}
	if input != nil {
		object := p.document.Components.Schemas[path.Base(input.Ref)]
		for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
			field := object.Properties[name]
			p.Row(inputName(name, slices.Contains(object.Required, name)), "body", p.typeOf(field), reference.Text(field.Description))
		}
	}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		if strings.HasPrefix(status, "2") {
			p.Paragraph("It answers " + status + " with " + p.typeOf(op.Responses[status].schema()) + ".")
		}
	}
}

func inputName(name string, required bool) string {
	if required {
		return reference.Code(name) + " (required)"
	}
	return reference.Code(name)
}

func (p *apiPage) errors(operations []operation) {
	responses := operations[0].Responses
	p.Paragraph("An error is `application/problem+json`, with the fields of " + p.typeOf(responses["default"].schema()) + ".")
	p.Table("Status", "Meaning")
	for _, status := range slices.Sorted(maps.Keys(responses)) {
		if strings.IndexAny(status, "45") == 0 {
			p.Row(status, responses[status].Description)
		}
	}
}

// objects goes on until the objects that it has written name no further one.
func (p *apiPage) objects() {
	for i := 0; i < len(p.named); i++ { //nolint:intrange // the list grows in the loop
		object := p.document.Components.Schemas[p.named[i]]
		p.Subsection(p.named[i] + " object")
		p.Table("Field", "Type", "Meaning")
		for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
			field := object.Properties[name]
			kind := p.typeOf(field)
			if !slices.Contains(object.Required, name) {
				kind += "; optional"
			}
			p.Row(reference.Code(name), kind, reference.Text(field.Description))
		}
	}
}

// typeOf puts a schema into words, with its bounds and its default.
func (p *apiPage) typeOf(schema *jsonschema.Schema) string {
	var words string
	switch {
	case schema.Ref != "":
		name := path.Base(schema.Ref)
		if !slices.Contains(p.named, name) {
			p.named = append(p.named, name)
		}
		words = fmt.Sprintf("[%s](#%s)", name, anchorOf(name+" object"))
	case schema.OneOf != nil:
		words = p.typeOf(schema.OneOf[0]) + " or " + p.typeOf(schema.OneOf[1])
	case schema.Items != nil:
		words = "list of " + p.typeOf(schema.Items)
	case schema.Type == "object" && schema.AdditionalProperties != nil:
		words = "map of " + p.typeOf(schema.AdditionalProperties)
	case schema.Enum != nil:
		var choices []string
		for _, choice := range schema.Enum {
			choices = append(choices, fmt.Sprint(choice))
		}
		words = "one of " + reference.Code(choices...)
	case schema.Format == "date-time":
		words = "time"
	default:
		words = cmp.Or(schema.Type, strings.Join(schema.Types, " or "), "any")
	}
	return words + bounds(schema)
}

func bounds(schema *jsonschema.Schema) string {
	var words string
	if schema.Minimum != nil {
		words += fmt.Sprintf(" from %.0f", *schema.Minimum)
	}
	if schema.Maximum != nil {
		words += fmt.Sprintf(" up to %.0f", *schema.Maximum)
	}
	if schema.MaxLength != nil {
		words += fmt.Sprintf(" of up to %d characters", *schema.MaxLength)
	}
	if schema.MaxItems != nil {
		words += fmt.Sprintf("; at most %d entries", *schema.MaxItems)
	}
	if schema.Default != nil {
		words += "; default " + reference.Code(string(schema.Default))
	}
	return words
}
